package dev.freshet.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** url() and s3() against two mocks on loopback, of which allowed_hosts names only the first. */
class RemoteFilesTest {
    private static final class Mock {
        final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
        final String authority = "127.0.0.1:" + server.getAddress().getPort();

        Mock() throws IOException {
            server.start();
        }

        /** The headers are names and values in turn. */
        void answer(String path, int status, byte[] body, String... headers) {
            server.createContext(path, exchange -> {
                for (int i = 0; i < headers.length; i += 2) {
                    exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
                }
                reply(exchange, status, body);
            });
        }

        void answer(String path, String body) {
            answer(path, 200, body.getBytes(UTF_8));
        }

        void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
            requests.add(exchange);
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        }

        String header(int request, String name) {
            return requests.get(request).getRequestHeaders().getFirst(name);
        }
    }

    private Mock allowed;
    private Mock other;
    private TestDatabase db;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        allowed = new Mock();
        other = new Mock();
        db = new TestDatabase(folder, Map.of("allowed_hosts", allowed.authority));
    }

    @AfterEach
    void stop() {
        db.close();
        allowed.server.stop(0);
        other.server.stop(0);
    }

    /** Puts the allowed mock's address in the place of each HOST. */
    private String sql(String text) {
        return text.replace("HOST", allowed.authority);
    }

    private String failure(String statement) {
        return db.failure(sql(statement)).getMessage();
    }

    @Test
    void readsAFileByItsExtensionsAndFetchesItOnce() throws IOException {
        allowed.answer("/sales.csv.gz", 200, FormatTestBase.gzip("id,name\n1,a\n2,b\n"));
        assertThat(
                        db.rows(
                                sql(
                                        "SELECT name FROM url('http://HOST/sales.csv.gz?v=1') WHERE id IN (SELECT max(id) FROM url('http://HOST/sales.csv.gz?v=1'))")))
                .containsExactly("b");
        assertThat(allowed.requests).hasSize(1);
    }

    @Test
    void anInsertMatchesColumnsByNameAndSkipsWhatAPatternLacks() {
        allowed.answer("/1.jsonl", "{\"b\": \"x\", \"a\": 1}");
        allowed.answer("/3.jsonl", "{\"a\": 3}");
        db.execute(
                "CREATE TABLE t (a UInt8, b String DEFAULT 'none') ORDER BY a",
                sql("INSERT INTO t SELECT * FROM urlCluster('default', 'http://HOST/{1..3}.jsonl')"));
        assertThat(db.rows("SELECT * FROM t ORDER BY a")).containsExactly("1\tx", "3\tnone");
        assertThat(failure("SELECT * FROM url('http://HOST/2.jsonl')")).contains("status 404");
    }

    @Test
    void sendsTheLoginTheHeadersAndAnEncodedQuery() {
        allowed.answer("/", "1\n");
        db.rows(
                sql(
                        "SELECT * FROM url('http://me:p%40ss@HOST?query=SELECT \"é\" > 1', TSV, 'n UInt8', headers('X-Token' = 'abc'))"));
        assertThat(allowed.requests.get(0).getRequestURI().getQuery()).isEqualTo("query=SELECT \"é\" > 1");
        assertThat(allowed.header(0, "Authorization")).isEqualTo("Basic bWU6cEBzcw==");
        assertThat(allowed.header(0, "X-Token")).isEqualTo("abc");
        assertThat(failure("SELECT * FROM url('http://HOST/', TSV, headers('X' = 'a\\r\\nHost: b'))"))
                .contains("control character");
        assertThat(failure("SELECT * FROM url('file:///etc/hostname', TSV)")).contains("must start with http");
    }

    @Test
    void aHostThatIsNotAllowedGetsNoRequestEvenThroughARedirect() {
        other.answer("/", "1\n");
        allowed.answer("/moved", 302, new byte[0], "Location", "http://" + other.authority + "/b/a.csv");
        for (String function : List.of("url", "s3")) {
            assertThat(failure("SELECT * FROM " + function + "('http://" + other.authority + "/b/a.csv')"))
                    .contains("is not in allowed_hosts");
            assertThat(failure("SELECT * FROM " + function
                            + "('http://HOST/moved/a.csv') SETTINGS max_http_get_redirects = 5"))
                    .contains("is not in allowed_hosts");
        }
        assertThat(other.requests).isEmpty();
    }

    @Test
    void aRedirectNeedsItsSettingAndTakesNoSecretToAnotherOrigin(@TempDir Path folder) {
        other.answer("/a.csv", "7\n");
        allowed.answer("/first", 302, new byte[0], "Location", "second");
        allowed.answer("/second", 307, new byte[0], "Location", "http://" + other.authority + "/a.csv");
        String query = sql(
                "SELECT * FROM url('http://me:pass@HOST/first', CSV, headers('X-Token' = 'abc')) SETTINGS max_http_get_redirects = ");
        try (TestDatabase open = new TestDatabase(folder)) {
            assertThat(open.rows(query + 2)).containsExactly("7");
            assertThat(open.failure(query + 1).code()).isEqualTo(ErrorCode.TOO_MANY_REDIRECTS);
        }
        assertThat(allowed.header(1, "X-Token")).isEqualTo("abc");
        assertThat(other.header(0, "X-Token")).isNull();
        assertThat(other.header(0, "Authorization")).isNull();
    }

    @Test
    void aDownloadThatBreaksOffInsertsNothing() {
        allowed.server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().write("1\n2\n".getBytes(UTF_8));
            exchange.getResponseBody().flush();
            throw new IOException("The mock drops the connection");
        });
        db.execute("CREATE TABLE t (a UInt8) ORDER BY a");
        assertThat(failure("INSERT INTO t SELECT * FROM url('http://HOST/a.csv')"))
                .contains("Cannot fetch");
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void aSilentServerDoesNotHoldUpACancel() {
        try (Session session = db.newSession()) {
            allowed.server.createContext("/", exchange -> session.cancel());
            assertThatThrownBy(() -> session.execute(
                            sql("SELECT * FROM url('http://HOST/a.csv') SETTINGS http_receive_timeout = 3600")))
                    .hasMessageContaining("QUERY_WAS_CANCELLED");
        }
    }

    @Test
    void eachFunctionNeedsItsGrant() {
        allowed.answer("/", "1\n");
        db.execute("CREATE USER reader IDENTIFIED BY 'a long password'", "GRANT URL ON *.* TO reader");
        try (Session reader = db.login("reader", "a long password")) {
            assertThatThrownBy(() -> reader.execute(sql("SELECT * FROM s3('http://HOST/b/a.csv')")))
                    .hasMessageContaining("ACCESS_DENIED");
            assertThat(reader.execute(sql("SELECT * FROM url('http://HOST/a.csv')"))
                            .size())
                    .isOne();
            db.execute("REVOKE URL ON *.* FROM reader");
            assertThatThrownBy(() -> reader.execute(sql("DESCRIBE url('http://HOST/a.csv')")))
                    .hasMessageContaining("ACCESS_DENIED");
        }
        assertThat(allowed.requests).hasSize(1);
    }

    @Test
    void secretsStayOutOfErrorsTheLogAndDefinitions() {
        allowed.answer("/b/a.csv", "1\n");
        allowed.answer(
                "/b/denied.csv", 403, "<Error><Code>AccessDenied</Code><Token>hush5</Token></Error>".getBytes(UTF_8));
        db.execute(
                sql(
                        "CREATE VIEW a AS SELECT * FROM url('http://me:hush1@HOST/b/a.csv', CSV, headers('X-Token' = 'hush2'))"),
                sql(
                        "CREATE VIEW b AS SELECT * FROM s3Cluster('default', 'http://HOST/b/a.csv', 'key', 'hush3', 'hush4', 'CSV')"));
        assertThat(failure("SELECT * FROM s3('http://HOST/b/denied.csv', 'key', 'hush3', 'hush5')"))
                .contains("AccessDenied")
                .doesNotContain("hush");
        assertThat(failure("SELECT * FROM url('http://me:hush1@HOST/missing.csv?key=hush6')"))
                .doesNotContain("hush");
        db.restart();
        assertThat(db.rows("SELECT * FROM a UNION ALL SELECT * FROM b")).containsExactly("1", "1");
        db.rows(sql("SELECT * FROM url('http://HOST/b/a.csv?key=hush6', CSV, headers('X-Token' = 'hush2'))"));
        for (String query : List.of(
                "SHOW CREATE a",
                "SHOW CREATE b",
                "SELECT * FROM system.tables",
                "SELECT * FROM system.query_log",
                "EXPLAIN SELECT * FROM a")) {
            assertThat(db.rows(query)).isNotEmpty().noneMatch(row -> row.contains("hush"));
        }
    }

    @Test
    void listingAViewsColumnsFetchesNothing() {
        allowed.answer("/", "1\n");
        db.execute(
                "CREATE USER reader IDENTIFIED BY 'a long password'",
                "GRANT SHOW ON default.* TO reader",
                sql("CREATE VIEW inferred AS SELECT * FROM url('http://HOST/a.csv')"),
                sql("CREATE VIEW declared AS SELECT n, _file FROM s3('http://HOST/b/a.csv', CSV, 'n UInt8')"));
        allowed.requests.clear();

        try (Session reader = db.login("reader", "a long password")) {
            assertThat(reader.execute("SELECT table, name, type FROM system.columns WHERE database = 'default'")
                            .toString()
                            .lines())
                    .containsExactly("declared\tn\tUInt8", "declared\t_file\tLowCardinality(String)");
            assertThat(reader.execute("DESCRIBE declared").size()).isEqualTo(2);
            assertThatThrownBy(() -> reader.execute("DESCRIBE inferred")).hasMessageContaining("ACCESS_DENIED");
        }

        assertThat(allowed.requests).isEmpty();
        assertThat(db.rows("DESCRIBE inferred")).hasSize(1);
    }

    @Test
    void anErrorPageThatMayQuoteASecretIsLeftOut() {
        allowed.answer("/", 403, "hush is not valid".getBytes(UTF_8));

        for (String arguments : List.of(
                "'http://HOST/a.csv?key=hush'",
                "'http://me:hush@HOST/a.csv'",
                "'http://HOST/a.csv', headers('X-Token' = 'Bearer hush')")) {
            assertThat(failure("SELECT * FROM url(" + arguments + ")"))
                    .contains("status 403")
                    .doesNotContain("hush");
        }
        assertThat(failure("SELECT * FROM url('http://HOST/a.csv')")).contains("is not valid");
    }

    @Test
    void aTokenAfterANamedArgumentIsHidden() {
        allowed.answer("/", "1\n");

        db.execute(
                sql(
                        "CREATE VIEW v AS SELECT * FROM s3('http://HOST/b/a', format = 'CSV', headers('A' = 'b'), 'key', 'hush1', 'hush2')"));

        assertThat(db.rows("SHOW CREATE v")).singleElement().asString().doesNotContain("hush");
    }

    @Test
    void aTablesDefinitionIsNoWayPastTheGrant() {
        allowed.answer("/", "1\n");
        db.execute("CREATE USER author IDENTIFIED BY 'a long password'", "GRANT ALL ON default.* TO author");
        String fetch = sql("(SELECT count() FROM url('http://HOST/a.csv'))");

        try (Session author = db.login("author", "a long password")) {
            author.execute("CREATE TABLE t (a UInt8) ORDER BY a");
            for (String change : List.of(
                    "ADD PROJECTION p (SELECT a, count() + " + fetch + " GROUP BY a)",
                    "ADD PROJECTION p (SELECT a, sum(a IN " + fetch + ") GROUP BY a)",
                    "ADD COLUMN b UInt64 DEFAULT " + fetch,
                    "ADD CONSTRAINT c CHECK a > " + fetch)) {
                assertThatThrownBy(() -> author.execute("ALTER TABLE t " + change))
                        .as(change)
                        .isInstanceOf(QueryException.class);
                assertThat(allowed.requests).as(change).isEmpty();
            }
        }
    }

    @Test
    void aPartOfAFileIsTakenOnlyIfItWasAskedFor() {
        allowed.answer("/", 206, "1\n".getBytes(UTF_8), "Content-Range", "bytes 0-1/100");

        assertThat(failure("SELECT * FROM url('http://HOST/a.csv')")).contains("only a part");
        assertThat(db.rows(sql("SELECT * FROM url('http://HOST/a.csv', headers('range' = 'bytes=0-1'))")))
                .containsExactly("1");
    }

    @Test
    void whatIsHeldInMemoryHasALimit() {
        allowed.answer("/key/", "<ListBucketResult>" + object("a".repeat(5000), 1) + "</ListBucketResult>");
        allowed.answer("/page/", "<ListBucketResult><!--" + "a".repeat(17 << 20) + "--></ListBucketResult>");

        for (String bucket : List.of("key", "page")) {
            assertThat(failure("SELECT * FROM s3('http://HOST/" + bucket + "/*', CSV, 'n UInt8')"))
                    .contains("is not a list of objects");
        }
        assertThat(failure("SELECT * FROM url('http://HOST/{1..10000}" + "a".repeat(10_000) + "', CSV)"))
                .contains("is too long");
    }

    @Test
    void aPatternListsEveryPageAndSignsForTheBucketsRegion() {
        allowed.answer("/b/logs/a b/1.csv", "1\n");
        allowed.answer("/b/logs/2.csv", "2\n");
        allowed.server.createContext("/b/", exchange -> {
            boolean isFirst = !exchange.getRequestURI().getQuery().contains("continuation-token=a+b");
            String page = isFirst
                    ? "<IsTruncated>true</IsTruncated><NextContinuationToken>a+b</NextContinuationToken>"
                            + object("logs/a b/1.csv", 2) + object("logs/a.txt", 2)
                    : "<IsTruncated>false</IsTruncated>" + object("logs/2.csv", 2) + object("logs/empty.csv", 0);
            exchange.getResponseHeaders().add("x-amz-bucket-region", "eu-west-1");
            boolean isSigned =
                    exchange.getRequestHeaders().getFirst("Authorization").contains("/eu-west-1/s3/");
            allowed.reply(
                    exchange,
                    isSigned ? 200 : 400,
                    ("<ListBucketResult>" + page + "</ListBucketResult>").getBytes(UTF_8));
        });
        assertThat(db.rows(
                        sql("SELECT sum(n) FROM s3('http://HOST/b/logs/**/*.csv', 'key', 'secret', 'CSV', 'n UInt8')")))
                .containsExactly("3");
        assertThat(db.rows(sql("SELECT sum(n) FROM s3('http://HOST/b/logs/*.csv', 'key', 'secret', 'CSV', 'n UInt8')")))
                .containsExactly("2");
        assertThat(db.rows(
                        sql("SELECT count() FROM s3('http://HOST/b/logs/*.tsv', 'key', 'secret', 'TSV', 'n UInt8')")))
                .containsExactly("0");
    }

    private static String object(String key, int size) {
        return "<Contents><Key>%s</Key><Size>%d</Size></Contents>".formatted(key, size);
    }

    @Test
    void aRefreshableViewFetchesAgainAndAManagedOneIsRefused() {
        allowed.answer("/a.csv", "1\n");
        String query = sql(" AS SELECT * FROM url('http://HOST/a.csv', CSV, 'n UInt8')");
        assertThat(failure("CREATE MATERIALIZED VIEW managed" + query)).contains("Changes are not tracked for url()");
        db.execute("CREATE MATERIALIZED VIEW v REFRESH EVERY 1 YEAR ORDER BY n" + query, "SYSTEM WAIT VIEW v");
        allowed.server.removeContext("/a.csv");
        allowed.answer("/a.csv", "2\n");
        db.execute("SYSTEM REFRESH VIEW v", "SYSTEM WAIT VIEW v");
        assertThat(db.rows("SELECT * FROM v")).containsExactly("2");
    }
}
