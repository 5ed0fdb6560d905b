package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.serving.ServerOptions;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** External tables and parameters in multipart/form-data. */
class FormTest {
    private static final String END = "--edge--\r\n";

    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(Map.of(), new ServerOptions(TestServer.ANY_PORT, null, 1 << 20, 0));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static String field(String name, String value) {
        return "--edge\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n";
    }

    private static String file(String name, String content) {
        return field(name + "\"; filename=\"data", content);
    }

    private static String post(String parameters, String body) throws Exception {
        return server.post(parameters, body, "Content-Type", "multipart/form-data; boundary=edge")
                .body();
    }

    @Test
    void filesAreTablesAndFieldsAreParameters() throws Exception {
        String query = "SELECT name, count() FROM ids JOIN names ON _1 = id WHERE name != {skip:String} GROUP BY name";
        assertThat(post(
                        "ids_types=UInt8&names_format=CSV&names_structure=id+UInt8,name+String",
                        file("ids", "1\n2\n".repeat(40_000))
                                + file("names", "1,a\n2,b")
                                + field("query", query)
                                + field("param_skip", "a")
                                + END))
                .isEqualTo("b\t40000\n");
    }

    @Test
    void aBadFormIsRefusedWithItsCause() throws Exception {
        String url = "query=SELECT+*+FROM+ids&ids_types=UInt8";
        assertThat(post(url, file("ids", "1\n"))).contains("CANNOT_READ_ALL_DATA");
        assertThat(post(url, file("ids", "1\nx\n") + END)).contains("line 2 of 'ids'");
        assertThat(post(url, file("ids", "1\n".repeat(600_000)) + END)).contains("max_decompressed_body_size");
        assertThat(post(url, field("user", "other") + END)).contains("belong in the URL");
        assertThat(post("query=SELECT+1", file("ids", "1\n") + END)).contains("ids_structure");
    }
}
