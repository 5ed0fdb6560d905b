package dev.freshet.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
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

/** Dictionaries whose source is a mock on loopback. */
class HttpDictionariesTest {
    private static final String TOTALS =
            "SELECT dictGet('d', 'name', id) AS name, sum(amount) AS total FROM sales GROUP BY name";

    private final List<Headers> requests = new CopyOnWriteArrayList<>();
    private volatile int status = 200;
    private volatile String body = "id,name\n1,a\n2,b\n";
    private HttpServer server;
    private String host;
    private TestDatabase db;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(exchange.getRequestHeaders());
            byte[] bytes = body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
            exchange.close();
        });
        server.start();
        host = "127.0.0.1:" + server.getAddress().getPort();
        db = new TestDatabase(folder, Map.of("allowed_hosts", host));
        db.execute(
                "CREATE TABLE sales (id UInt64, amount UInt32) ORDER BY id",
                "INSERT INTO sales VALUES (1, 5), (2, 7), (3, 11)");
    }

    @AfterEach
    void stop() {
        db.close();
        server.stop(0);
    }

    private String create(String options, String clauses) {
        return "CREATE OR REPLACE DICTIONARY d (id UInt32, name String DEFAULT '?') PRIMARY KEY id SOURCE(HTTP(URL 'http://%s/d.csv' FORMAT 'CSVWithNames' %s)) %s"
                .formatted(host, options, clauses);
    }

    private String create() {
        return create("", "LAYOUT(HASHED()) LIFETIME(0)");
    }

    private List<String> names() {
        return db.rows("SELECT dictGet('d', 'name', id) FROM sales ORDER BY id");
    }

    @Test
    void loadsOnceAndKeepsItsRowsThroughARestartAndARename() {
        db.execute(create());
        body = "id,name\n1,new\n";
        db.restart();
        assertThat(names()).containsExactly("a", "b", "?");
        assertThat(requests).hasSize(1);
        assertThat(db.rows("SHOW TABLES")).containsExactly("d", "sales");

        db.execute("CREATE DATABASE other", "RENAME DICTIONARY d TO other.e", "SYSTEM RELOAD DICTIONARIES");
        assertThat(db.rows("SELECT * FROM other.e")).containsExactly("1\tnew");
        db.execute("DROP DATABASE other");
        assertThat(db.rows("SELECT name FROM system.dictionaries")).isEmpty();
    }

    @Test
    void itsTableIsNeitherChangedNorCountedPastTheDictionary() {
        db.execute(
                create(),
                "CREATE USER u IDENTIFIED BY 'p'",
                "GRANT ALL ON default.* TO u",
                "CREATE ROW POLICY few ON d USING id = 1 TO u");
        String parts = "SELECT table FROM system.parts WHERE table != 'sales'";
        String table = "`" + db.value(parts) + "`";

        for (String statement : List.of(
                "TRUNCATE %s",
                "DETACH TABLE %s", "CREATE MATERIALIZED VIEW v TO %s AS SELECT id AS `column 0` FROM sales")) {
            assertThat(db.failure(statement.formatted(table))).hasMessageContaining("only through that dictionary");
        }
        try (Session user = db.login("u", "p")) {
            assertThat(user.execute(parts).rows()).isEmpty();
        }
    }

    @Test
    void aManagedViewFollowsEachLoadByItsChange() {
        db.execute(create(), "SET view_refresh_mode = 'incremental'");
        db.stoppedView("v", "AS " + TOTALS);
        db.execute("SYSTEM RELOAD DICTIONARY d");
        assertThat(db.readPath("v")).startsWith("Fresh");

        body = "id,name\n3,a\n1,a\n";
        db.execute("SYSTEM RELOAD DICTIONARY d");
        assertThat(db.rows("SELECT * FROM v ORDER BY name SETTINGS view_read_mode = 'hybrid'"))
                .containsExactly("?\t7", "a\t16");
        assertThat(db.refresh("v")).startsWith("Incremental");
        db.assertEqualsQuery("v", TOTALS);

        body = "id,name\n2,z\n";
        db.execute(create());
        assertThat(db.rows("SELECT * FROM v ORDER BY name")).containsExactly("?\t16", "z\t7");
        status = 500;
        assertThat(db.failure(create()).getMessage()).contains("status 500");
        assertThat(db.failure("DROP DICTIONARY d").code()).isEqualTo(ErrorCode.HAVE_DEPENDENT_OBJECTS);
        db.assertEqualsQuery("v", TOTALS);
    }

    @Test
    void aBackupHoldsTheLoadedRows(@TempDir Path files, @TempDir Path other) {
        db.execute(create(), "BACKUP ALL TO File('%s')".formatted(files.resolve("backup")));
        status = 500;
        try (TestDatabase restored = new TestDatabase(other, Map.of("allowed_hosts", host))) {
            restored.execute(
                    "RESTORE ALL FROM File('%s')".formatted(files.resolve("backup")),
                    "RESTORE DICTIONARY d AS e FROM File('%s')".formatted(files.resolve("backup")),
                    "DROP DICTIONARY e",
                    "UNDROP TABLE e");
            assertThat(restored.rows("SELECT dictGet('d', 'name', 2), dictGet('e', 'name', 2)"))
                    .containsExactly("b\tb");
        }
    }

    @Test
    void loadsAgainAfterItsLifetime() {
        db.execute(create("", "LAYOUT(HASHED()) LIFETIME(MIN 0 MAX 1)"));
        body = "id,name\n3,c\n";
        TestDatabase.await("the next load", () -> names().equals(List.of("?", "?", "c")));
    }

    @Test
    void aFailedLoadKeepsTheOldRowsAndIsShown() {
        String shown = "SELECT status, error_count, last_exception != '' FROM system.dictionaries";
        db.execute(create());
        body = "id,name\n1,new\nbroken,x\n";
        assertThat(db.failure("SYSTEM RELOAD DICTIONARY d").getMessage()).contains("broken");
        assertThat(names()).containsExactly("a", "b", "?");
        assertThat(db.rows(shown)).containsExactly("LOADED\t1\t1");

        body = "id,name\n1,new\n";
        TestDatabase.await("the retry", () -> db.rows(shown).equals(List.of("LOADED\t0\t0")));
        assertThat(names()).containsExactly("new", "?", "?");
    }

    @Test
    void beforeItsFirstLoadALookupAsksTheSourceAndNeverGivesTheDefault() {
        status = 503;
        db.execute(create(), "ALTER TABLE sales ADD COLUMN name String ALIAS dictGet('d', 'name', id)");
        assertThat(db.rows("SELECT status FROM system.dictionaries")).containsExactly("FAILED");
        assertThat(db.rows("SELECT sum(amount) FROM sales")).containsExactly("23");
        assertThat(db.failure("SELECT name FROM sales").getMessage()).contains("status 503");
        assertThat(db.failure("SELECT count() FROM d").getMessage()).contains("status 503");
        db.execute("CREATE MATERIALIZED VIEW without AS SELECT sum(amount) FROM sales");
        assertThat(db.failure("CREATE MATERIALIZED VIEW v AS SELECT sum(dictHas('d', id)) FROM sales")
                        .getMessage())
                .contains("could not be loaded yet");

        status = 200;
        assertThat(names()).containsExactly("a", "b", "?");
    }

    @Test
    void theOrderOfTheSourceDecidesBetweenRowsOfOneKey() {
        body = "id,name\n1,m\n1,a\n1,z\n1,n\n";
        db.execute(create());
        assertThat(db.rows("SELECT * FROM d")).containsExactly("1\tm");
        db.execute(create("", "LAYOUT(FLAT()) LIFETIME(0)"));
        assertThat(db.rows("SELECT * FROM d")).containsExactly("1\tn");
    }

    @Test
    void itsOwnSettingsParseTheRowsAndTheSessionsDoNot() {
        body = "id;name\n1;a,b\n";
        db.execute(create("", "LAYOUT(HASHED()) LIFETIME(0) SETTINGS(format_csv_delimiter = ';')"));
        db.restart();
        body = "id;name\n1;c,d\n2;X\n";
        db.execute("SET format_csv_null_representation = 'X'", "SYSTEM RELOAD DICTIONARY d");
        assertThat(names()).containsExactly("c,d", "X", "?");
    }

    @Test
    void sendsItsSecretsAndShowsThemNowhere() {
        db.execute(create(
                        "HEADERS(HEADER(NAME 'X-Key' VALUE 'hush1')) CREDENTIALS(USER 'me' PASSWORD 'hush2')",
                        "LAYOUT(HASHED()) LIFETIME(0)")
                .replace("d.csv", "d.csv?key=hush3"));
        db.restart();
        status = 403;
        body = "hush4";
        assertThat(db.failure("SYSTEM RELOAD DICTIONARY d").getMessage()).doesNotContain("hush");
        assertThat(requests.get(1).getFirst("X-Key")).isEqualTo("hush1");
        assertThat(requests.get(1).getFirst("Authorization")).isEqualTo("Basic bWU6aHVzaDI=");
        db.execute(create("HEADERS(HEADER(NAME 'X-Key' VALUE 'hush1'))", "LAYOUT(HASHED())")
                .replace("DICTIONARY d", "DICTIONARY e"));
        for (String query : List.of(
                "SHOW CREATE DICTIONARY d",
                "SELECT * FROM system.tables",
                "SELECT * FROM system.dictionaries",
                "SELECT * FROM system.query_log")) {
            assertThat(String.join("\n", db.rows(query))).as(query).isNotEmpty().doesNotContain("hush", "bWU6");
        }
    }

    @Test
    void needsTheGrantOfItsCreatorButNotOfItsReader() {
        db.execute(
                "CREATE USER maker IDENTIFIED BY 'a secret'",
                "GRANT CREATE DICTIONARY, DROP DICTIONARY, dictGet ON default.* TO maker");
        try (Session maker = db.login("maker", "a secret")) {
            assertThatThrownBy(() -> maker.execute(create())).hasMessageContaining("URL");
            assertThat(requests).isEmpty();
            db.execute("GRANT URL ON *.* TO maker");
            maker.execute(create());
            assertThatThrownBy(() -> maker.execute("SYSTEM RELOAD DICTIONARY d"))
                    .hasMessageContaining("SYSTEM VIEWS");

            db.execute("REVOKE URL ON *.* FROM maker");
            assertThat(maker.execute("SELECT dictGet('d', 'name', 1)").get(0, 0))
                    .isEqualTo("a");
            assertThat(db.failure("SYSTEM RELOAD DICTIONARY d").code()).isEqualTo(ErrorCode.ACCESS_DENIED);
            assertThat(requests).hasSize(1);
        }
    }

    @Test
    void refusesAtCreateWhatNoLoadCouldGetPast(@TempDir Path folder) {
        try (TestDatabase closed = new TestDatabase(folder, Map.of("allowed_hosts", "127.0.0.1:1"))) {
            assertThat(closed.failure(create()).getMessage()).contains("is not in allowed_hosts");
        }
        assertThat(db.failure(create().replace("CSVWithNames", "CVS")).code()).isEqualTo(ErrorCode.UNKNOWN_FORMAT);
        assertThat(db.failure(create("", "LAYOUT(DIRECT())")).code()).isEqualTo(ErrorCode.NOT_IMPLEMENTED);
        assertThat(db.failure(create("UPDATE_FIELD 'at'", "LAYOUT(FLAT())")).getMessage())
                .contains("update_field");
        assertThat(db.failure(create("", "LAYOUT(FLAT()) SETTINGS(format_nonsense = 1)"))
                        .code())
                .isEqualTo(ErrorCode.UNKNOWN_SETTING);
        assertThat(requests).isEmpty();
    }
}
