package dev.freshet.storage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.plan.AggregateCall;
import dev.freshet.storage.commit.Journal;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.RemovedRows;
import dev.freshet.storage.table.Retention;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clean-up removes what nobody needs and nothing else. No statement shows it, so the tests look at the store itself. */
class CleanUpTest {
    private static final QualifiedName TABLE = new QualifiedName("default", "t");

    @TempDir
    Path folder;

    /** Opens the database for these statements alone, and returns their output. */
    private String run(String... statements) {
        try (Freshet freshet = Freshet.open(folder, Map.of("view_read_mode", "hybrid"));
                Session session = freshet.session()) {
            return Stream.of(statements)
                    .map(sql -> session.execute(sql).toString())
                    .collect(joining());
        }
    }

    private <T> T write(Function<Write, T> work) {
        try (Store store = new Store(folder, 1L << 30, 0, Clock.systemUTC(), transaction -> {});
                Write write = store.write(Schema::tables, new Cancellation())) {
            T result = work.apply(write);
            write.commit();
            return result;
        }
    }

    private Object removedRowsAfterCleanUp() {
        return write(write -> {
            TableDefinition table = (TableDefinition) write.schema().get(TABLE);
            Retention retention = new Retention(write.now(), Long.MAX_VALUE, false);
            if (RemovedRows.hasOutdated(write.state(), table, retention)) {
                RemovedRows.forget(write, table, retention);
            }
            return write.transaction().aggregate(RemovedRows.scan(table), AggregateCall.countRows());
        });
    }

    @BeforeEach
    void createATableWithTwoViews() {
        run(
                "CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(10)",
                "CREATE MATERIALIZED VIEW quick AS SELECT count() FROM t",
                "CREATE MATERIALIZED VIEW slow AS SELECT sum(n) FROM t",
                "SYSTEM STOP VIEWS",
                "REFRESH MATERIALIZED VIEW quick",
                "REFRESH MATERIALIZED VIEW slow");
    }

    @Test
    void removedRowsStayUntilEveryViewHasPassedThem() {
        run(
                "DELETE FROM t WHERE n < 3",
                "REFRESH MATERIALIZED VIEW slow",
                "DELETE FROM t WHERE n > 7",
                "REFRESH MATERIALIZED VIEW quick");
        assertThat(removedRowsAfterCleanUp()).isEqualTo(2L);
        assertThat(run("EXPLAIN SELECT * FROM slow")).startsWith("View default.slow: Hybrid");
        assertThat(run("SELECT * FROM slow", "REFRESH MATERIALIZED VIEW slow")).isEqualTo("25\n");

        assertThat(removedRowsAfterCleanUp()).isEqualTo(0L);
    }

    @Test
    void removedRowsGoWithTheLastView() {
        run("DELETE FROM t WHERE n < 3", "DROP VIEW quick");
        assertThat(removedRowsAfterCleanUp()).isEqualTo(3L);

        run("DROP VIEW slow");
        assertThat(removedRowsAfterCleanUp()).isEqualTo(0L);
    }

    @Test
    void aCompactedJournalLoadsTheSameState() {
        run("CREATE DATABASE gone", "CREATE TABLE gone.u (n UInt8)", "DROP DATABASE gone", "DROP VIEW quick");
        run("INSERT INTO t VALUES (10)", "DELETE FROM t WHERE n = 1");
        String everything = """
                SELECT create_table_query, total_rows, state, read_path, pending_rows, (SELECT * FROM slow), (SELECT count() FROM system.databases)
                FROM system.tables LEFT JOIN system.materialized_views ON name = view ORDER BY name""";
        String before = run(everything);

        long dropped = write(write -> Journal.compact(write.transaction()));

        assertThat(dropped).isPositive();
        assertThat(run(everything)).isEqualTo(before).contains("Stopped\tHybrid\t2\t54\t2\n");
    }
}
