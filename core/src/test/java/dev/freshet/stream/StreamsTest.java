package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsTest {
    private static final String CHANGES = "SELECT change$action, change$is_update, id, v FROM ";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE t (id UInt32, v String) ORDER BY id",
                "CREATE TABLE sink (id UInt32, v String)",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')",
                "CREATE STREAM appends ON TABLE t",
                "CREATE STREAM changes ON TABLE t APPEND_ONLY = false COMMENT = 'all'");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private void assertRefused(String statement, ErrorCode code, String words) {
        QueryException failure = db.failure(statement);
        assertThat(failure).hasMessageContaining(words);
        assertThat(failure.code()).isEqualTo(code);
    }

    @Test
    void aStandardStreamGivesTheNetChange() {
        db.execute(
                "INSERT INTO t VALUES (4, 'd'), (5, 'e')",
                "UPDATE t SET v = 'x' WHERE id IN (1, 4)",
                "UPDATE t SET v = 'y' WHERE id = 2",
                "UPDATE t SET v = 'b' WHERE id = 2",
                "DELETE FROM t WHERE id IN (3, 5)",
                "OPTIMIZE TABLE t");

        assertThat(db.rows(CHANGES + "changes"))
                .containsExactly(
                        "DELETE\ttrue\t1\ta", "DELETE\tfalse\t3\tc", "INSERT\ttrue\t1\tx", "INSERT\tfalse\t4\tx");
        assertThat(db.rows("SELECT uniqExact(change$row_id) FROM changes GROUP BY id"))
                .containsOnly("1");
        assertThat(db.rows(CHANGES + "appends")).containsExactly("INSERT\tfalse\t4\tx");
        assertThat(db.rows("SELECT * FROM appends")).containsExactly("4\tx");
    }

    @Test
    void anUpdateThatChangesNothingGivesNoRowWhateverTheTypes() {
        db.execute(
                "CREATE TABLE odd (n Nullable(UInt8), f Float64, a Array(String), m Map(String, UInt8), s AggregateFunction(avg, UInt64))",
                "INSERT INTO odd SELECT NULL, nan, ['a'], map('k', 1), avgState(number) FROM numbers(3)",
                "CREATE STREAM s ON TABLE odd APPEND_ONLY = false",
                "UPDATE odd SET a = a WHERE 1");

        assertThat(db.rows("SELECT count() FROM s")).containsExactly("0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO sink SELECT * FROM appends WHERE id > 100",
                "INSERT INTO sink SELECT * FROM t WHERE id IN (SELECT id FROM appends)",
                "INSERT INTO sink WITH a AS (SELECT * FROM appends) SELECT * FROM a UNION ALL SELECT * FROM a",
                "INSERT INTO sink SELECT (SELECT count() FROM appends), ''",
                "INSERT INTO sink VALUES ((SELECT count() FROM appends), '')",
                "INSERT INTO sink SELECT * FROM appends SETTINGS join_use_nulls = 1",
                "CREATE TABLE copy AS SELECT * FROM appends",
                "SELECT * FROM appends WITH CONSUME",
                "SELECT a.id FROM appends WITH (consume = true) AS a",
                "SELECT count() FROM appends a WITH CONSUME, changes GROUP BY a.id WITH TOTALS"
            })
    void consumes(String statement) {
        db.execute("INSERT INTO t VALUES (4, 'd')", statement);

        assertThat(db.rows("SELECT id FROM appends")).isEmpty();
        assertThat(db.rows("SELECT id FROM changes")).containsExactly("4");
    }

    @Test
    void readsAndFailuresConsumeNothing() {
        db.execute(
                "INSERT INTO t VALUES (4, 'd')",
                "SELECT * FROM appends",
                "EXPLAIN SELECT * FROM appends WITH CONSUME",
                "CREATE TABLE IF NOT EXISTS sink AS SELECT * FROM appends");
        db.failure("INSERT INTO sink SELECT throwIf(id = 4), v FROM appends");
        db.failure("SELECT throwIf(id = 4) FROM appends WITH CONSUME");
        db.failure("WITH appends AS (SELECT 1) SELECT * FROM appends WITH CONSUME");
        try (Session session = db.newSession()) {
            assertThatThrownBy(() -> session.request("SELECT * FROM appends WITH CONSUME")
                            .readOnly()
                            .fetch())
                    .hasMessageContaining("READONLY");
        }

        assertThat(db.rows("SELECT id FROM appends")).containsExactly("4");
    }

    @Test
    void rowsThatAConsumerWritesToTheSourceStayPending() {
        db.execute("INSERT INTO t VALUES (4, 'd')", "INSERT INTO t SELECT id + 1, v FROM appends");

        assertThat(db.rows("SELECT id FROM appends")).containsExactly("5");
    }

    @Test
    void consumedRowsAreNeverDroppedAsARetry() {
        db.execute("ALTER TABLE sink MODIFY SETTING non_replicated_deduplication_window = 9");
        for (int i = 0; i < 2; i++) {
            db.execute(
                    "INSERT INTO t VALUES (4, 'd')",
                    "INSERT INTO sink SELECT * FROM appends SETTINGS insert_deduplication_token = 'same'");
        }

        assertThat(db.rows("SELECT id FROM sink")).containsExactly("4", "4");
    }

    @Test
    void racingConsumersGetEachChangeOnce() {
        db.execute("CREATE TABLE left_sum (n Int64)", "CREATE TABLE right_sum (n Int64)");
        String weighed = "if(change$action = 'INSERT', 1, -1) * id * length(v) FROM changes";
        AtomicLong selected = new AtomicLong();
        List<ObjIntConsumer<Session>> racers = List.of(
                (session, i) -> {
                    session.execute("INSERT INTO t VALUES (%d, 'n')".formatted(10 + i));
                    session.execute("UPDATE t SET v = concat(v, 'u') WHERE id % 5 = " + i % 5);
                    session.execute("DELETE FROM t WHERE id = " + i / 2);
                },
                (session, i) -> session.execute("INSERT INTO left_sum SELECT " + weighed),
                (session, i) -> session.execute("INSERT INTO right_sum SELECT " + weighed),
                (session, i) -> session.execute("SELECT " + weighed + " WITH CONSUME")
                        .toString()
                        .lines()
                        .forEach(line -> selected.addAndGet(Long.parseLong(line))));
        racers.stream()
                .map(racer -> CompletableFuture.runAsync(
                        () -> {
                            try (Session session = db.newSession()) {
                                IntStream.range(0, 40).forEach(i -> racer.accept(session, i));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        db.execute("INSERT INTO left_sum SELECT " + weighed);

        assertThat(db.rows("SELECT 6 + %d + (SELECT sum(n) FROM left_sum) + (SELECT sum(n) FROM right_sum)"
                        .formatted(selected.get())))
                .isEqualTo(db.rows("SELECT sum(id * length(v)) FROM t"));
    }

    @Test
    void offsetsAndRemovedRowsSurviveARestart() {
        db.execute(
                "INSERT INTO t VALUES (4, 'd')",
                "INSERT INTO sink SELECT * FROM appends",
                "CREATE STREAM twin ON TABLE t AT (STREAM => changes) APPEND_ONLY = false",
                "SELECT * FROM changes WITH CONSUME",
                "TRUNCATE TABLE t",
                "INSERT INTO t VALUES (5, 'e')");
        db.restart();

        assertThat(db.rows("SELECT id FROM appends")).containsExactly("5");
        assertThat(db.rows("SELECT id FROM changes WHERE change$action = 'DELETE'"))
                .containsExactly("1", "2", "3", "4");
        assertThat(db.rows("SELECT id FROM twin")).containsExactly("1", "2", "3", "5");
    }

    @Test
    void aStreamKeepsRemovedRowsUntilTheRetentionEnds() {
        db.stoppedView("total", "AS SELECT count() FROM t");
        db.execute(
                "DELETE FROM t WHERE id = 1",
                "REFRESH MATERIALIZED VIEW total",
                "CREATE TABLE brief (id UInt32) SETTINGS change_retention = 0",
                "INSERT INTO brief VALUES (1)",
                "CREATE STREAM s ON TABLE brief APPEND_ONLY = false",
                "DELETE FROM brief WHERE 1");
        TestDatabase.await(
                "the clean-up",
                () -> !db.rows("SELECT name FROM system.streams WHERE invalid_reason != ''")
                        .isEmpty());

        assertRefused("SELECT * FROM s", ErrorCode.INCORRECT_QUERY, "is stale");
        assertThat(db.rows("SELECT id FROM changes")).containsExactly("1");
    }

    @Test
    void onlyAnAppendOnlyStreamGoesOnWithANewTable() {
        db.execute("DROP TABLE t");
        assertRefused("SELECT * FROM appends", ErrorCode.UNKNOWN_TABLE, "the source of stream default.appends");
        db.execute("CREATE TABLE t (id UInt32)", "INSERT INTO t VALUES (7)");

        assertThat(db.rows("SELECT * FROM appends WITH CONSUME")).containsExactly("7");
        assertThat(db.rows("SELECT * FROM appends")).isEmpty();
        assertRefused("SELECT * FROM changes", ErrorCode.INCORRECT_QUERY, "another table has taken the name");
    }

    @Test
    void anAddedColumnIsHarmlessAndARetypedOneCutsTheHistory() {
        db.execute(
                "UPDATE t SET v = v WHERE id = 1",
                "DELETE FROM t WHERE id = 2",
                "ALTER TABLE t ADD COLUMN twice UInt64 DEFAULT id * 2");
        assertThat(db.rows("SELECT * FROM changes")).containsExactly("2\tb\t4");

        db.execute("ALTER TABLE t MODIFY COLUMN twice String");
        db.restart();
        assertRefused("SELECT * FROM changes", ErrorCode.INCORRECT_QUERY, "changed its type");
        db.execute("CREATE OR REPLACE STREAM changes ON TABLE t APPEND_ONLY = false");
        assertThat(db.rows("SELECT * FROM changes UNION ALL SELECT * FROM appends"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "VIEW v AS SELECT * FROM appends",
                "MATERIALIZED VIEW v AS SELECT * FROM appends",
                "MATERIALIZED VIEW v TO sink AS SELECT * FROM appends",
                "MATERIALIZED VIEW v TO sink AS SELECT * FROM t WHERE id IN (SELECT id FROM appends)"
            })
    void noViewReadsAStream(String view) {
        assertRefused(
                "CREATE " + view, ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW, "cannot read the stream");
    }

    @Test
    void streamsAreListedDescribedAndDropped() {
        assertThat(db.rows("SHOW STREAMS"))
                .containsExactly("appends\tdefault.t\tappend_only", "changes\tdefault.t\tstandard");
        assertThat(db.rows("SHOW FULL STREAMS FROM default LIKE 'c%'"))
                .containsExactly("default\tchanges\tdefault.t\tstandard\tall\t")
                .isEqualTo(db.rows("DESC STREAM changes"));
        assertThat(db.value("SHOW CREATE STREAM changes"))
                .isEqualTo("CREATE STREAM default.changes ON TABLE default.t APPEND_ONLY = false COMMENT = 'all'");
        assertThat(db.rows("SELECT name FROM system.columns WHERE table = 'changes'"))
                .containsExactly("id", "v");

        db.execute(
                "CREATE STREAM IF NOT EXISTS changes ON TABLE sink",
                "DROP STREAM appends",
                "DROP STREAM IF EXISTS appends");
        assertThat(db.rows("SELECT name, table_on FROM system.streams")).containsExactly("changes\tdefault.t");
    }

    @Test
    void misuseIsRefusedByName() {
        assertRefused("DROP STREAM t", ErrorCode.INCORRECT_QUERY, "not a stream");
        assertRefused("CREATE OR REPLACE STREAM sink ON TABLE t", ErrorCode.INCORRECT_QUERY, "not a stream");
        assertRefused("SELECT * FROM t WITH CONSUME", ErrorCode.INCORRECT_QUERY, "not a stream");
        assertRefused("INSERT INTO appends VALUES (1, '')", ErrorCode.NOT_IMPLEMENTED, "is a stream");
        assertRefused(
                "CREATE STREAM s ON TABLE sink AT (STREAM => appends)", ErrorCode.BAD_ARGUMENTS, "not on default.sink");
        assertRefused("CREATE STREAM s ON TABLE t AT (OFFSET => -1)", ErrorCode.NOT_IMPLEMENTED, "AT OFFSET");
        assertRefused("SELECT * FROM appends WITH (max_batch_size = 1)", ErrorCode.NOT_IMPLEMENTED, "max_batch_size");
    }
}
