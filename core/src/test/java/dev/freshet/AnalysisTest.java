package dev.freshet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.access.Login;
import dev.freshet.session.Instance;
import dev.freshet.system.Rows;
import dev.freshet.system.Visibility;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A SELECT is analyzed once, however its views are read. A system table that counts its uses shows it. */
class AnalysisTest {
    private final AtomicInteger analyses = new AtomicInteger();
    private Instance instance;
    private Session session;

    @BeforeEach
    void createALaggingView(@TempDir Path folder) {
        instance = Instance.open(folder, Map.of("view_read_mode", "hybrid"), Clock.systemUTC());
        instance.queries().systemTables().add("probe", Visibility.OPEN, read -> {
            analyses.incrementAndGet();
            return Rows.table("k UInt8", Stream.of(Rows.row(1L), Rows.row(2L)));
        });
        session = new Session(instance, Login.OWNER);
        Stream.of(
                        "CREATE TABLE t (k UInt8, n UInt8) ORDER BY k",
                        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)",
                        "CREATE MATERIALIZED VIEW v AS SELECT k, sum(n) AS total FROM t GROUP BY k",
                        "SYSTEM STOP VIEW v",
                        "REFRESH MATERIALIZED VIEW v",
                        "INSERT INTO t VALUES (1, 10)")
                .forEach(session::execute);
    }

    @AfterEach
    void close() {
        instance.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT sum(total) FROM v WHERE k IN system.probe                                       | 13
            SELECT sum(total) FROM v WHERE k IN system.probe GROUP BY k WITH TOTALS ORDER BY k     | 11 2 13
            SELECT sum(n) FROM t WHERE k IN system.probe                                           | 13
            SELECT k FROM system.probe ORDER BY k LIMIT (SELECT max(total) - 10 FROM v)            | 1
            """)
    void once(String query, String rows) {
        assertThat(session.execute(query).toString().lines()).containsExactly(rows.split(" ", -1));
        assertThat(analyses).hasValue(1);
    }

    @Test
    void aTypeThatDependsOnAViewIsDescribedFromItsPresentRows() {
        String describe = "DESCRIBE (SELECT toDecimal64(1, (SELECT max(total) FROM v)) AS x)";
        assertThat(session.execute(describe).toString()).startsWith("x\tNullable(Decimal(18, 11))");

        // The view's stored rows now stand for nothing.
        session.execute("CREATE OR REPLACE TABLE t ORDER BY k AS SELECT k, toUInt8(2) AS n FROM t");
        assertThat(session.execute(describe).toString()).startsWith("x\tNullable(Decimal(18, 4))");
    }

    @Test
    void aWriteWorksOutThePendingChangeWhenItRuns() {
        session.execute("INSERT INTO t SELECT k, total FROM v WHERE k IN system.probe");
        session.execute("DELETE FROM t WHERE k IN (SELECT k FROM v WHERE total = 4)");

        assertThat(session.execute("SELECT * FROM v ORDER BY k")).hasToString("1\t22\n3\t3\n");
        assertThat(analyses).hasValue(1);
    }
}
