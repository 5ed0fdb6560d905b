package dev.freshet.dialect;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Names and strings stay text all the way to storage and back, whatever they hold. */
class AwkwardTextTest {
    private static final List<String> TEXTS = List.of(
            "it's",
            "'); DROP TABLE t; --",
            "\"double\" `back`",
            "$1 ?1 ? $$",
            "%s %d 100%",
            "{x:String} /* open",
            "back\\slash\\",
            "nul\0byte",
            "line\nbreak\ttab",
            "a.b/c",
            "Größe 数据 🌊");

    private static String quoted(char quote, String text) {
        return quote + text.replace("\\", "\\\\").replace("" + quote, "\\" + quote) + quote;
    }

    private static String literal(String text) {
        return quoted('\'', text);
    }

    private static List<List<Object>> rows(TestDatabase db, String query) {
        try (Session session = db.newSession()) {
            return session.execute(query).rows();
        }
    }

    @Test
    void asNamesOfDatabasesTablesViewsAndColumns(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid"))) {
            for (String text : TEXTS) {
                String name = quoted('`', text);
                db.execute(Stream.of(
                                "CREATE DATABASE @",
                                "CREATE TABLE @.@ (@ String, d String DEFAULT #) ORDER BY @ COMMENT #",
                                "CREATE MATERIALIZED VIEW @.v AS SELECT @, max(d) AS m FROM @.@ WHERE d = # GROUP BY @",
                                "SYSTEM STOP VIEW @.v",
                                "REFRESH MATERIALIZED VIEW @.v",
                                "INSERT INTO @.@ (@) VALUES (#)")
                        .map(statement -> statement.replace("@", name).replace("#", literal(text)))
                        .toArray(String[]::new));
            }
            db.restart();

            for (String text : TEXTS) {
                String name = quoted('`', text);
                assertThat(rows(db, "SELECT " + name + ", m FROM " + name + ".v"))
                        .containsExactly(List.of(text, text));
                assertThat(rows(
                                db,
                                "SELECT name, comment FROM system.tables WHERE engine = 'MergeTree' AND database = "
                                        + literal(text)))
                        .containsExactly(List.of(text, text));
                assertThat(rows(db, "SHOW TABLES FROM " + name)).containsExactlyInAnyOrder(List.of(text), List.of("v"));
            }
        }
    }

    @Test
    void asValuesAndGroupKeys(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid"))) {
            db.execute(
                    "CREATE TABLE t (s String, n UInt8) ORDER BY s",
                    TEXTS.stream()
                            .map(text -> "(" + literal(text) + ", 1)")
                            .collect(joining(", ", "INSERT INTO t VALUES ", "")));
            TEXTS.forEach(text -> db.execute("INSERT INTO t VALUES (" + literal(text) + ", 2)"));
            db.stoppedView("v", "AS SELECT s, max(n) AS most FROM t GROUP BY s");

            for (String text : TEXTS) {
                // Losing the maximum sends the group's key back to the engine, as the bound of a scan.
                db.execute("DELETE FROM t WHERE n = 2 AND s = " + literal(text));
                assertThat(rows(db, "SELECT s || #, most FROM v WHERE s IN (#, '')".replace("#", literal(text))))
                        .containsExactly(List.of(text + text, 1L));
            }
        }
    }

    @Test
    void inTheMessageOfAnError(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (s String) ORDER BY ()");
            for (String text : TEXTS) {
                db.execute("TRUNCATE TABLE t", "INSERT INTO t VALUES (" + literal(text) + ")");
                assertThat(db.failure("SELECT toInt32(s) FROM t").code())
                        .as(text)
                        .isEqualTo(CANNOT_PARSE_TEXT);
            }
        }
    }
}
