package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SELECT .. WITH CONSUME commits only for a client that is still there when its rows have gone out. */
class ConsumingTest {
    private static final String CONSUME = "SELECT * FROM s WITH CONSUME";

    private final TestServer server = new TestServer();

    @AfterEach
    void close() {
        server.close();
    }

    private void fill(int rows) {
        server.sql("CREATE TABLE t (n UInt64, text String); CREATE STREAM s ON TABLE t;"
                + "INSERT INTO t SELECT number, repeat('x', 100) FROM numbers(" + rows + ")");
    }

    private Socket send(String parameters) throws IOException {
        return server.connect("POST /?%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(parameters, CONSUME.length(), CONSUME));
    }

    private void assertStillPending(int rows) {
        server.await("SELECT count() FROM system.query_log WHERE query = '" + CONSUME + "'", "1");
        assertThat(server.sql("SELECT count() FROM s")).isEqualTo(Integer.toString(rows));
    }

    @Test
    void aClientThatClosesAtOnceConsumesNothing() throws IOException {
        fill(1000);

        send("").close();

        assertStillPending(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "wait_end_of_query=1"})
    void norDoesOneThatStopsReading(String parameters) throws IOException {
        fill(500_000);

        try (Socket client = send(parameters)) {
            assertThat(client.getInputStream().readNBytes(1000)).hasSize(1000);
        }

        assertStillPending(500_000);
    }

    @ParameterizedTest
    @CsvSource({"0, ''", "1000, ''", "30000, ''", "30000, wait_end_of_query=1"})
    void oneThatReadsToTheEndHasConsumedByThen(int rows, String parameters) throws Exception {
        fill(rows);

        HttpResponse<String> response = server.post(parameters, CONSUME);

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.body().lines()).hasSize(rows);
        assertThat(server.sql("SELECT count() FROM s")).isEqualTo("0");
    }
}
