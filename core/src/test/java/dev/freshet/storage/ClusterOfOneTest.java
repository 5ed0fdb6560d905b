package dev.freshet.storage;

import static dev.freshet.error.ErrorCode.CLUSTER_DOESNT_EXIST;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_ELEMENTS_IN_CONFIG;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ON CLUSTER, Replicated and Distributed tables, where the cluster is this server alone. */
class ClusterOfOneTest {
    private final FrozenClock clock = new FrozenClock("2026-01-01T00:00:00Z");
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("clusters", "main", "macros", "cluster=main,shard=07,replica=a"), clock);
        db.execute(
                "CREATE TABLE own ON CLUSTER '{cluster}' (k UInt8, n UInt32, twice UInt64 MATERIALIZED n * 2) ENGINE = ReplicatedSummingMergeTree('/t/{shard}/{table}', '{replica}', n) ORDER BY k SAMPLE BY k",
                "CREATE TABLE every ON CLUSTER main AS own ENGINE = Distributed(main, currentDatabase(), own, rand())",
                "SYSTEM STOP MERGES");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void onlyTheConfiguredNamesAreKnown() {
        for (String statement : List.of(
                "DROP TABLE own ON CLUSTER other",
                "CREATE TABLE d AS own ENGINE = Distributed(other, default, own)",
                "SELECT * FROM cluster(other, default.own)")) {
            assertThat(db.failure(statement).code()).as(statement).isEqualTo(CLUSTER_DOESNT_EXIST);
        }
        assertThat(db.failure("CREATE TABLE r (x UInt8) ENGINE = ReplicatedMergeTree('/{layer}', 'a') ORDER BY x")
                        .code())
                .isEqualTo(NO_ELEMENTS_IN_CONFIG);
        assertThat(db.rows("SELECT cluster, is_local FROM clusterAllReplicas(main, system.clusters)"))
                .containsExactly("main\t1");
        assertThat(db.rows("SELECT table, zookeeper_path, replica_name, total_replicas FROM system.replicas"))
                .containsExactly("own\t/t/07/own\ta\t1");
    }

    @Test
    void whatNeedsASecondCopyIsRefused() {
        assertThat(db.failure("CREATE TABLE r (k UInt8) ENGINE = ReplicatedMergeTree('/t/07/own', 'b') ORDER BY k"))
                .hasMessageContaining("second replica");
        assertThat(db.failure("INSERT INTO own SETTINGS insert_quorum = 2 VALUES (1, 1)")
                        .code())
                .isEqualTo(NOT_IMPLEMENTED);
    }

    @Test
    void aDistributedTableReadsAndWritesItsLocalOne() {
        db.execute("INSERT INTO every VALUES (1, 5), (200, 1)", "INSERT INTO own VALUES (1, 2)");
        db.restart();
        assertThat(db.rows("SELECT *, twice FROM every ORDER BY ALL"))
                .containsExactly("1\t2\t4", "1\t5\t10", "200\t1\t2");
        assertThat(db.rows("SELECT k, n, _sample_factor FROM every FINAL SAMPLE 0.5"))
                .containsExactly("1\t7\t2");
        for (String statement : List.of(
                "DELETE FROM every WHERE 1",
                "TRUNCATE every",
                "CREATE STREAM s ON TABLE every",
                "ALTER TABLE every MATERIALIZE TTL")) {
            assertThat(db.failure(statement)).as(statement).hasMessageContaining("Distributed");
        }
        db.execute("ALTER TABLE own ADD COLUMN note String", "ALTER TABLE every ADD COLUMN note String DEFAULT 'new'");
        db.execute("INSERT INTO every (k, n) VALUES (9, 9)");
        assertThat(db.rows("SELECT note FROM own WHERE k = 9")).containsExactly("new");
    }

    @Test
    void aRetryIsDroppedUntilItsBlockIsTooOld() {
        db.execute(
                "INSERT INTO every VALUES (1, 5)", "INSERT INTO every VALUES (1, 5)", "INSERT INTO own VALUES (1, 5)");
        assertThat(db.rows("SELECT sum(n) FROM own")).containsExactly("5");
        clock.advance(Duration.ofHours(2));
        db.execute("INSERT INTO own VALUES (2, 1)", "INSERT INTO own VALUES (1, 5)");
        assertThat(db.rows("SELECT sum(n) FROM own")).containsExactly("11");
        db.execute("ALTER TABLE own MODIFY SETTING replicated_deduplication_window = 1");
        db.execute(
                "INSERT INTO own VALUES (3, 100)", "INSERT INTO own VALUES (3, 100)", "INSERT INTO own VALUES (1, 5)");
        assertThat(db.rows("SELECT sum(n) FROM own")).containsExactly("116");
    }

    @Test
    void insertsThatDifferOnlyInAnEphemeralColumnAreNoRetry() {
        db.execute(
                "CREATE TABLE r (raw String EPHEMERAL, word String DEFAULT upper(raw)) ENGINE = ReplicatedMergeTree ORDER BY ()",
                "INSERT INTO r (raw) VALUES ('a')",
                "INSERT INTO r (raw) VALUES ('b')",
                "INSERT INTO r (raw) VALUES ('b')");
        assertThat(db.rows("SELECT * FROM r ORDER BY word")).containsExactly("A", "B");
    }

    @Test
    void triggeredViewsFireOnEitherSide() {
        db.execute(
                "CREATE TABLE seen (origin String, n UInt32) ORDER BY ()",
                "CREATE TABLE inbox (k UInt8, n UInt32) ENGINE = Null",
                "CREATE MATERIALIZED VIEW feed TO every AS SELECT * FROM inbox",
                "CREATE MATERIALIZED VIEW outer_view TO seen AS SELECT 'every' AS origin, n FROM every",
                "CREATE MATERIALIZED VIEW inner_view TO seen AS SELECT 'own' AS origin, n FROM own",
                "INSERT INTO own VALUES (1, 1)",
                "INSERT INTO inbox VALUES (2, 2)");
        assertThat(db.rows("SELECT * FROM seen ORDER BY ALL")).containsExactly("every\t2", "own\t1", "own\t2");
        assertThat(db.failure("CREATE MATERIALIZED VIEW back TO every AS SELECT k, n FROM own")
                        .code())
                .isEqualTo(TOO_DEEP_RECURSION);
    }

    @Test
    void aManagedViewFollowsWhicheverTableIsBehind() {
        String query = "SELECT k, sum(n) FROM every GROUP BY k";
        db.stoppedView("totals", "AS " + query);
        db.execute("INSERT INTO every VALUES (1, 5), (2, 3)", "DELETE FROM own WHERE k = 2");
        assertThat(db.rows("SELECT * FROM totals")).containsExactly("1\t5");
        db.execute(
                "CREATE TABLE next ORDER BY k AS SELECT toUInt8(number) AS k, toUInt32(1) AS n FROM numbers(99)",
                "CREATE OR REPLACE TABLE every AS next ENGINE = Distributed(main, default, next)");
        db.assertEqualsQuery("totals", query);
        db.refresh("totals");
        clock.advance(Duration.ofSeconds(1));
        db.execute("DELETE FROM next WHERE k = 4");
        db.assertEqualsQuery("totals", query);
        assertThat(db.refresh("totals")).startsWith("Incremental");
        assertThat(db.failure("DROP TABLE next").code()).isEqualTo(HAVE_DEPENDENT_OBJECTS);
    }

    @Test
    void aRefreshableViewReadsThroughItButCannotWriteToIt() {
        db.execute(
                "CREATE MATERIALIZED VIEW copy REFRESH EVERY 1 YEAR ORDER BY k AS SELECT k, n FROM every",
                "SYSTEM WAIT VIEW copy");
        db.execute("INSERT INTO own VALUES (1, 5)", "SYSTEM REFRESH VIEW copy", "SYSTEM WAIT VIEW copy");
        assertThat(db.rows("SELECT * FROM copy")).containsExactly("1\t5");
        assertThat(db.failure("CREATE MATERIALIZED VIEW r REFRESH EVERY 1 YEAR APPEND TO every AS SELECT 1 AS k"))
                .hasMessageContaining("Distributed");
    }

    @Test
    void aChainIsRefused() {
        db.execute("CREATE TABLE loop (k UInt8) ENGINE = Distributed(main, default, loop)");
        assertThat(db.failure("SELECT * FROM loop").code()).isEqualTo(NOT_IMPLEMENTED);
        assertThat(db.failure("INSERT INTO loop VALUES (1)").code()).isEqualTo(NOT_IMPLEMENTED);
    }

    @Test
    void itOpensNoWayAroundTheRightsOnTheLocalTable() {
        db.execute(
                "CREATE USER ann IDENTIFIED WITH no_password",
                "GRANT SELECT, INSERT ON every TO ann",
                "GRANT SHOW ON own TO ann",
                "GRANT ALL ON mine TO ann");
        try (Session ann = db.login("ann", "")) {
            for (String statement : List.of(
                    "SELECT * FROM every",
                    "INSERT INTO every VALUES (1, 1)",
                    "SELECT * FROM cluster(main, default, own)",
                    "CREATE TABLE mine ENGINE = Log CLONE AS own")) {
                assertThatThrownBy(() -> ann.execute(statement)).as(statement).hasMessageContaining("ACCESS_DENIED");
            }
            assertThat(
                            ann.execute(
                                    "SELECT table_name FROM information_schema.tables WHERE table_schema = 'default' ORDER BY 1"))
                    .hasToString("every\nown\n");
        }
    }

    @Test
    void insertsThatAgreeOnlyInOnePartitionAreNoRetry() {
        db.execute(
                "CREATE TABLE r (k UInt8) ENGINE = ReplicatedMergeTree PARTITION BY k ORDER BY ()",
                "INSERT INTO r VALUES (1), (2)",
                "INSERT INTO r VALUES (1), (3)",
                "INSERT INTO r VALUES (1), (3)");
        assertThat(db.rows("SELECT * FROM r ORDER BY k")).containsExactly("1", "1", "2", "3");
    }

    @Test
    void aRetryIsKnownByItsEphemeralValuesAndNotByWhatIsComputed() {
        db.execute(
                "CREATE TABLE r (raw String EPHEMERAL, size UInt8 DEFAULT length(raw)) ENGINE = ReplicatedMergeTree ORDER BY ()",
                "INSERT INTO r (raw) VALUES ('a')",
                "INSERT INTO r (raw) FORMAT TSV b");
        assertThat(db.rows("SELECT * FROM r")).containsExactly("1", "1");
        db.execute(
                "ALTER TABLE r ADD COLUMN id UUID DEFAULT generateUUIDv4()",
                "INSERT INTO r (raw) VALUES ('cc')",
                "INSERT INTO r (raw) VALUES ('cc')");
        assertThat(db.rows("SELECT size FROM r ORDER BY size")).containsExactly("1", "1", "2");
    }

    @Test
    void aValueThatTheLocalTableCannotGetFailsTheInsert() {
        db.execute(
                "CREATE TABLE wide (k UInt8, n UInt32, extra String) ENGINE = Distributed(main, default, own)",
                "CREATE TABLE r (raw String EPHEMERAL, k UInt8, word String MATERIALIZED upper(raw)) ORDER BY k",
                "CREATE TABLE d AS r ENGINE = Distributed(main, default, r)",
                "INSERT INTO wide (k, n) VALUES (1, 1)");
        assertThat(db.failure("INSERT INTO wide VALUES (2, 2, 'lost')")).hasMessageContaining("`extra`");
        assertThat(db.failure("INSERT INTO d (raw, k) VALUES ('lost', 1)")).hasMessageContaining("`raw`");
        assertThat(db.rows("SELECT k FROM own")).containsExactly("1");
    }

    @Test
    void aKeptViewDoesNotShowWhatAReplacedDistributedTableLeadsTo() {
        db.execute(
                "INSERT INTO own VALUES (1, 5)",
                "CREATE DATABASE home",
                "CREATE USER ann IDENTIFIED WITH no_password",
                "GRANT ALL ON home.* TO ann");
        try (Session ann = db.login("ann", "")) {
            Stream.of(
                            "CREATE TABLE home.t (n UInt32) ORDER BY n",
                            "CREATE TABLE home.inbox (n UInt32) ENGINE = Null",
                            "CREATE TABLE home.d (n UInt32) ENGINE = Distributed(main, home, t)",
                            "CREATE TABLE home.e (n UInt32) ENGINE = Distributed(main, home, t)",
                            "CREATE MATERIALIZED VIEW home.feed TO home.d AS SELECT n FROM home.inbox",
                            "CREATE VIEW home.plain AS SELECT n FROM home.d",
                            "CREATE MATERIALIZED VIEW home.by_target AS SELECT n FROM home.feed",
                            "CREATE MATERIALIZED VIEW home.by_view AS SELECT n FROM home.e",
                            "CREATE OR REPLACE TABLE home.e (n UInt32) ENGINE = Distributed(main, home, plain)")
                    .forEach(ann::execute);
            db.execute("CREATE OR REPLACE TABLE home.d (n UInt32) ENGINE = Distributed(main, default, own)");
            for (String view : List.of("home.by_target", "home.by_view")) {
                assertThat(db.failure("REFRESH MATERIALIZED VIEW " + view)).hasMessageContaining("ACCESS_DENIED");
                assertThatThrownBy(() -> ann.execute("SELECT * FROM " + view))
                        .as(view)
                        .hasMessageContaining("ACCESS_DENIED");
            }
        }
    }

    @Test
    void aViewThatWritesThroughItIsNeitherCheckedNorRebuiltNorOverlooked() {
        db.execute(
                "CREATE TABLE source (n UInt32) ORDER BY n",
                "CREATE TABLE kept (n UInt32) ORDER BY n",
                "CREATE TABLE d AS kept ENGINE = Distributed(main, default, kept)",
                "CREATE MATERIALIZED VIEW through TO d AS SELECT n + 100 AS n FROM source",
                "CREATE MATERIALIZED VIEW direct TO kept AS SELECT n FROM source",
                "INSERT INTO source VALUES (1)");
        assertThat(db.failure("REFRESH MATERIALIZED VIEW direct FULL")).hasMessageContaining("default.through");
        for (String statement :
                List.of("CHECK VIEW through", "CHECK VIEW direct", "REFRESH MATERIALIZED VIEW through FULL")) {
            assertThat(db.failure(statement)).as(statement).hasMessageContaining("Distributed");
        }
        assertThat(db.rows("SELECT * FROM kept ORDER BY n")).containsExactly("1", "101");
    }

    @Test
    void whatWouldAnswerDifferentlyThanClickHouseIsRefused() {
        assertThat(db.failure("SELECT * FROM own SAMPLE 0.5 OFFSET 2")).hasMessageContaining("OFFSET");
        assertThat(db.failure("SELECT * FROM own FINAL SETTINGS defer_partition_pruning_after_final = 0"))
                .hasMessageContaining("supported only");
        db.execute("SET limit = 1");
        for (String query : List.of("SELECT 1 UNION ALL SELECT 2", "SELECT k FROM own ORDER BY k LIMIT 2 WITH TIES")) {
            assertThat(db.failure(query).code()).as(query).isEqualTo(NOT_IMPLEMENTED);
        }
    }

    @Test
    void definitionsAndViewsOutliveARestart() {
        String query = "SELECT k, sum(size) FROM t SAMPLE 1/3 OFFSET 0.25 GROUP BY k";
        db.execute(
                "CREATE TABLE t (k UInt8, raw String EPHEMERAL COMMENT 'c', one UInt8 EPHEMERAL 1, size UInt64 DEFAULT length(raw) + one, d Date) ENGINE = ReplicatedMergeTree ORDER BY k SAMPLE BY k TTL d + INTERVAL 1 DAY TO DISK 'cold' SETTINGS storage_policy = 'tiers' COMMENT 'first'",
                "CREATE TABLE d AS t ENGINE = Distributed('{cluster}', '', t, cityHash64(k), 'policy') SETTINGS fsync_after_insert = 1",
                "INSERT INTO d (k, raw) SELECT number, 'ab' FROM numbers(256)");
        db.stoppedView("totals", "AS " + query);
        for (String command : List.of(
                "CLEAR COLUMN d",
                "ADD COLUMN other UInt8 EPHEMERAL",
                "MODIFY COLUMN size REMOVE DEFAULT",
                "ADD CONSTRAINT small CHECK k < 300, MODIFY COMMENT 'it''s'",
                "UPDATE size = 7 WHERE k < 100",
                "MODIFY COLUMN size UInt64 MATERIALIZED k, MATERIALIZE COLUMN size",
                "CLEAR COLUMN size, MATERIALIZE TTL")) {
            db.execute("ALTER TABLE t " + command);
            db.assertEqualsQuery("totals", query);
            List<String> before = db.rows("SELECT create_table_query FROM system.tables ORDER BY 1");
            db.restart();
            assertThat(db.rows("SELECT create_table_query FROM system.tables ORDER BY 1"))
                    .isEqualTo(before);
            db.assertEqualsQuery("totals", query);
        }
        assertThat(db.failure("ALTER TABLE t REMOVE SAMPLE BY")).hasMessageContaining("totals");
    }

    @Test
    void droppingAnEmptiedPartitionForgetsItsBlocks() {
        String insert = "INSERT INTO r VALUES ('2026-01-02', 'a', 1)";
        db.execute(
                "CREATE TABLE r (day Date, word String, k UInt8) ENGINE = ReplicatedMergeTree PARTITION BY (day, word, k) ORDER BY ()",
                insert,
                "ALTER TABLE r DROP PARTITION ('2026-01-02', 'a', 257)",
                insert);
        for (String partition : List.of("('2026-01-02', 'a', 1)", "ALL")) {
            assertThat(db.rows("SELECT count() FROM r")).containsExactly("1");
            db.execute("DELETE FROM r WHERE 1", "ALTER TABLE r DROP PARTITION " + partition, insert);
        }
        assertThat(db.rows("SELECT count() FROM r")).containsExactly("1");
    }

    @Test
    void rowsThatDifferOnlyInADefaultThatTheirDataGetsAreNoRetry() {
        db.execute(
                "CREATE TABLE r (k UInt8, id UUID DEFAULT generateUUIDv4()) ENGINE = ReplicatedMergeTree ORDER BY ()",
                "CREATE TABLE d AS r ENGINE = Distributed(main, default, r)");
        for (String insert : List.of(
                "INSERT INTO r FORMAT JSONEachRow {\"k\": 1}",
                "INSERT INTO d (k) VALUES (2)",
                "INSERT INTO r (k) VALUES (3)")) {
            db.execute(insert, insert);
        }
        assertThat(db.rows("SELECT k FROM r ORDER BY k")).containsExactly("1", "1", "2", "2", "3");
    }

    @Test
    void nobodyPointsADefinersViewAtATableThatIsNotTheirs() {
        db.execute(
                "INSERT INTO own VALUES (1, 5)",
                "CREATE TABLE mine (n UInt32) ORDER BY n",
                "CREATE VIEW report SQL SECURITY DEFINER AS SELECT n FROM mine",
                "CREATE USER ann IDENTIFIED WITH no_password",
                "GRANT ALL ON mine TO ann",
                "GRANT SELECT ON report TO ann");
        String replace = "CREATE OR REPLACE TABLE mine (n UInt32) ENGINE = Distributed(main, %s)";
        try (Session ann = db.login("ann", "")) {
            assertThatThrownBy(() -> {
                        ann.execute(replace.formatted("default, own"));
                        ann.execute("SELECT * FROM report");
                    })
                    .hasMessageContaining("SELECT ON default.own");
            assertThatThrownBy(() -> ann.execute(replace.formatted("system, users")))
                    .hasMessageContaining("ACCESS_DENIED");
            db.execute("GRANT SELECT ON own TO ann");
            assertThatThrownBy(() -> ann.execute(replace.formatted("default, own")))
                    .hasMessageContaining("INSERT ON default.own");
        }
    }
}
