package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.freshet.Freshet;
import dev.freshet.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two mocks on loopback. The one that is allowed redirects every request to the one that is not. */
class AllowedHostsTest {
    private final AtomicInteger reached = new AtomicInteger();
    private HttpServer allowed;
    private HttpServer other;

    @BeforeEach
    void start() throws IOException {
        allowed = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        allowed.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Location", "http://" + authority(other) + "/");
            exchange.sendResponseHeaders(307, -1);
            exchange.close();
        });
        other.createContext("/", exchange -> {
            reached.incrementAndGet();
            exchange.close();
        });
        allowed.start();
        other.start();
    }

    @AfterEach
    void stop() {
        allowed.stop(0);
        other.stop(0);
    }

    @Test
    void aViewCannotNameAClusterThatIsNotAllowed() {
        try (Freshet freshet = Freshet.temporary(Map.of("allowed_hosts", authority(allowed)));
                Session session = freshet.session()) {
            session.execute("CREATE TABLE t (n UInt8) ORDER BY n");
            assertThatThrownBy(() -> session.execute(
                            "CREATE MATERIALIZED VIEW v SETTINGS executor = 'spark', spark_remote = 'sc://%s/;token=hush' AS SELECT count() FROM t"
                                    .formatted(authority(other))))
                    .hasMessageContaining(authority(other) + " is not in allowed_hosts")
                    .hasMessageNotContaining("hush");
        }
    }

    private static String authority(HttpServer server) {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "IcebergS3('http://OTHER/bucket/table', NOSIGN)",
                "IcebergREST('http://OTHER', 'space.table')",
                "IcebergREST('http://ALLOWED', 'space.table')",
                "IcebergREST('http://ALLOWED', 'space.table') SETTINGS catalog_credential = 'id:secret', oauth_server_uri = 'http://OTHER/token'"
            })
    void noRequestReachesAHostThatIsNotAllowed(String engine) {
        try (Freshet freshet = Freshet.temporary(Map.of("allowed_hosts", authority(allowed)));
                Session session = freshet.session()) {
            assertThatThrownBy(() -> session.execute("CREATE TABLE t ENGINE = "
                            + engine.replace("OTHER", authority(other)).replace("ALLOWED", authority(allowed))))
                    .hasMessageContaining(authority(other) + " is not in allowed_hosts");
        }
        assertThat(reached).hasValue(0);
    }
}
