package dev.freshet.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.server.http.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** /metrics, and the console's files. */
class MetricsTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private Freshet database;
    private HttpServer server;

    @BeforeEach
    void start() {
        database = Freshet.temporary();
        server = new HttpServer(database, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    @AfterEach
    void stop() {
        server.close();
        database.close();
    }

    private HttpResponse<String> get(String path, String login) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.uri() + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                .build();
        return client.send(request, HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void metricsFollowWhatHappens() throws IOException, InterruptedException {
        database.session().script("""
                CREATE TABLE `a"b` (k UInt8) ORDER BY k; INSERT INTO `a"b` VALUES (1), (2);
                CREATE MATERIALIZED VIEW v AS SELECT count() AS n FROM `a"b`; SYSTEM STOP VIEW v; REFRESH MATERIALIZED VIEW v;
                SELECT * FROM v; INSERT INTO `a"b` VALUES (3); SELECT * FROM v SETTINGS view_read_mode = 'hybrid';
                CREATE MATERIALIZED VIEW orphan REFRESH DEPENDS ON missing ENGINE = Memory AS SELECT 1 AS x;
                CREATE USER scraper; GRANT SHOW ON *.*, SELECT ON system.* TO scraper; CREATE USER guest""").forEach(Session.Request::fetch);

        HttpResponse<String> metrics = get("metrics", "scraper:");

        assertThat(metrics.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/plain");
        assertThat(metrics.body().lines())
                .contains(
                        "# TYPE freshet_inserted_rows_total counter",
                        "freshet_inserted_rows_total 3.0",
                        "freshet_merges_total 0.0",
                        "freshet_table_rows{database=\"default\",table=\"a\\\"b\"} 3.0",
                        "freshet_view_pending_rows{database=\"default\",view=\"v\"} 1.0",
                        "freshet_view_reads_total{database=\"default\",mode=\"Fresh\",view=\"v\"} 1.0",
                        "freshet_view_reads_total{database=\"default\",mode=\"Hybrid\",view=\"v\"} 1.0",
                        "freshet_view_refreshes_total{database=\"default\",strategy=\"Full\",view=\"v\"} 1.0",
                        "freshet_view_alert{alert=\"blocked_dependency\",database=\"default\",view=\"orphan\"} 1.0");
        assertThat(get("metrics", "guest:").body()).contains("ACCESS_DENIED");
        assertThat(get("metrics", "scraper:wrong").body()).contains("AUTHENTICATION_FAILED");
    }

    @Test
    void theServerHasEveryFileThatThePageNames() throws IOException, InterruptedException {
        HttpResponse<String> page = get("console", "default:");

        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'");
        assertThat(Pattern.compile("(?:src|href)=\"([^#\"]+)\"")
                        .matcher(page.body())
                        .results()
                        .map(link -> link.group(1)))
                .isNotEmpty()
                .allSatisfy(link ->
                        assertThat(get(link, "default:").statusCode()).as(link).isEqualTo(200));
        assertThat(get("console/missing.js", "default:").statusCode()).isEqualTo(404);
    }
}
