package dev.freshet.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg tables on disk, in a bucket and in a catalog, beside Spark. */
class IcebergIT extends LakeTest {
    private static final SparkServer SPARK = SparkServer.SHARED;

    @AfterEach
    void mendCatalog() {
        RestCatalog.SHARED.inject(RestCatalog.Fault.NONE);
    }

    private void copyFourAndThree(String engine) {
        db.execute("""
                CREATE TABLE source (id Int64) ORDER BY id; INSERT INTO source SELECT number FROM numbers(4);
                CREATE TABLE target (id Int64, name Nullable(String), amount Decimal(20, 2), at DateTime('UTC'), tags Array(String)) ENGINE = %s;
                CREATE MATERIALIZED VIEW copy REFRESH EVERY 10 YEAR SETTINGS refresh_retries = 0 APPEND INCREMENTAL TO target EMPTY AS
                    SELECT id, nullIf(toString(id), '0') AS name, toDecimal64(id, 2) / 4 AS amount, toDateTime(id) AS at, ['t'] AS tags FROM source;
                REFRESH MATERIALIZED VIEW copy""".formatted(engine));
        db.restart();
        db.execute(
                "INSERT INTO source VALUES (4), (5), (6); REFRESH MATERIALIZED VIEW copy; REFRESH MATERIALIZED VIEW copy");

        assertThat(db.rows("""
                SELECT operation, summary['added-records'], summary['total-records'], summary['clickhouse.refresh-cursor'] != ''
                FROM system.iceberg_history ORDER BY made_current_at""")).containsExactly("APPEND\t4\t4\t1", "APPEND\t3\t7\t1");
        assertThat(db.rows("SELECT count(), sum(id) FROM target")).containsExactly("7\t21");
    }

    private static void assertSparkReadsSeven(String table) {
        assertThat(SPARK.rows("SELECT count(*), count(name), sum(amount), sum(unix_seconds(at)), max(tags[0]) FROM "
                        + table + " WHERE id BETWEEN 0 AND 6"))
                .containsExactly("7\t6\t5.25\t21\tt");
    }

    @Test
    void onDisk() {
        copyFourAndThree("IcebergLocal('%s/copy', 'Parquet') PARTITION BY icebergBucket(3, id)"
                .formatted(SparkServer.WAREHOUSE));

        assertSparkReadsSeven("disk.copy");
        assertThat(SPARK.rows("SELECT name FROM disk.copy WHERE id = 5")).containsExactly("5");
        SPARK.execute(
                "INSERT INTO disk.copy VALUES (99, 'spark', 1, now(), array())",
                "CALL disk.system.rewrite_data_files(table => 'disk.copy', options => map('rewrite-all', 'true'))");
        db.execute("INSERT INTO source VALUES (7); REFRESH MATERIALIZED VIEW copy");
        assertThat(SPARK.rows("SELECT count(*), sum(id) FROM disk.copy")).containsExactly("9\t127");
    }

    @Test
    void aTargetThatIsAheadOfARestoredBackupIsNotWrittenTwice(@TempDir Path files) {
        copyFourAndThree("IcebergLocal('%s/restored', 'Parquet')".formatted(SparkServer.WAREHOUSE));
        db.execute(
                "BACKUP ALL TO File('%s/level'); INSERT INTO source VALUES (7); BACKUP ALL TO File('%1$s/unsent'); REFRESH MATERIALIZED VIEW copy"
                        .formatted(files));

        db.execute(
                "DROP TABLE copy, target, source; RESTORE ALL FROM File('%s/level'); INSERT INTO source VALUES (6); INSERT INTO source VALUES (7)"
                        .formatted(files));
        assertThat(db.failure("REFRESH MATERIALIZED VIEW copy"))
                .hasMessageContaining("has rows that this database lacks");

        db.execute(
                "DROP TABLE copy, target, source; RESTORE ALL FROM File('%s/unsent'); INSERT INTO source VALUES (8); REFRESH MATERIALIZED VIEW copy"
                        .formatted(files));
        assertThat(db.rows("SELECT count(), sum(id) FROM target")).containsExactly("9\t36");
    }

    @Test
    void inABucket() {
        String arguments = S3Server.SHARED.arguments("copy");
        copyFourAndThree("IcebergS3(" + arguments + ", 'Parquet')");

        RestCatalog.SHARED
                .tables()
                .registerTable(
                        TableIdentifier.of("registered", "copy"),
                        "s3://%s/copy/metadata/v3.metadata.json".formatted(S3Server.BUCKET));
        assertSparkReadsSeven("rest.registered.copy");
        db.execute("CREATE VIEW through AS SELECT count() FROM icebergS3(" + arguments + ")");
        db.restart();
        assertThat(db.rows("SELECT * FROM through")).containsExactly("7");
        assertThat(db.failure("SELECT * FROM icebergS3(" + arguments.replace(S3Server.SECRET, "wrong") + ")"))
                .hasMessageContaining("S3_ERROR");
        assertThat(db.failure("CREATE TABLE again (n Int8) ENGINE = IcebergS3(" + arguments + ")"))
                .hasMessageContaining("with other columns");
        assertNoSecrets("SELECT count() FROM icebergS3(" + arguments + ")");
    }

    @Test
    void inACatalog() {
        copyFourAndThree(RestCatalog.SHARED.engine("shop.copy"));

        assertSparkReadsSeven("rest.shop.copy");
        for (RestCatalog.Fault fault : List.of(RestCatalog.Fault.FAILS, RestCatalog.Fault.LOSES_ITS_ANSWER)) {
            db.execute("INSERT INTO source SELECT max(id) + 1 FROM source");
            RestCatalog.SHARED.inject(fault);
            assertThat(db.failure("REFRESH MATERIALIZED VIEW copy"))
                    .hasMessageContaining("may or may not have taken effect");
            RestCatalog.SHARED.inject(RestCatalog.Fault.NONE);
            db.execute("REFRESH MATERIALIZED VIEW copy");
        }
        assertThat(db.rows("SELECT count(), uniqExact(id) FROM target")).containsExactly("9\t9");
        assertThat(db.failure("CREATE TABLE bad ENGINE = "
                        + RestCatalog.SHARED.engine("shop.copy").replace(RestCatalog.TOKEN, "wrong")))
                .hasMessageContaining("shop.copy");
        assertNoSecrets("CREATE TABLE attached ENGINE = " + RestCatalog.SHARED.engine("shop.copy"));
        assertThat(db.rows("SELECT count() FROM attached")).containsExactly("9");
    }

    private void assertNoSecrets(String statement) {
        db.execute(statement);
        assertThat(Stream.of(
                                "SHOW CREATE target",
                                "SELECT * FROM system.tables",
                                "SELECT * FROM system.query_log",
                                "SELECT * FROM system.view_refresh_log")
                        .flatMap(query -> db.rows(query).stream())
                        .collect(joining()))
                .contains("[HIDDEN]")
                .doesNotContain(S3Server.SECRET, RestCatalog.TOKEN);
    }

    @Test
    void aManagedViewFollowsWhatSparkDoes() {
        String query = "SELECT k, count() AS n, sum(v) AS total, max(v) AS most FROM %s GROUP BY k ORDER BY k";
        SPARK.execute(
                "CREATE TABLE disk.events (id BIGINT, k INT, v BIGINT) USING iceberg",
                "INSERT INTO disk.events SELECT id, id % 3, id * 7 % 11 FROM range(0, 60, 1, 2)");
        db.execute("CREATE TABLE events ENGINE = IcebergLocal('%s/events')".formatted(SparkServer.WAREHOUSE));
        view("totals", "", query.formatted("events"));
        refresh("totals");

        Map<String, String> steps = new LinkedHashMap<>();
        steps.put("INSERT INTO disk.events VALUES (100, 3, 5), (101, 0, NULL)", "Incremental");
        steps.put("DELETE FROM disk.events WHERE id < 9", "Incremental");
        steps.put(
                "ALTER TABLE disk.events SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read')",
                "NoChange");
        steps.put("DELETE FROM disk.events WHERE v = 10", "Incremental");
        steps.put(
                "CALL disk.system.rewrite_data_files(table => 'disk.events', options => map('rewrite-all', 'true'))",
                "NoChange");
        steps.put("ALTER TABLE disk.events SET TBLPROPERTIES ('format-version' = '3')", "NoChange");
        steps.put("UPDATE disk.events SET v = 50 WHERE id = 20", "Incremental");
        steps.forEach((statement, strategy) -> {
            SPARK.execute(statement);
            List<String> expected =
                    SPARK.rows(query.replace("count()", "count(*)").formatted("disk.events"));
            assertThat(db.rows("SELECT * FROM totals")).as(statement).isEqualTo(expected);
            assertThat(refresh("totals")).as(statement).startsWith(strategy);
            assertThat(db.rows("SELECT * FROM totals SETTINGS view_read_mode = 'stored'"))
                    .as(statement)
                    .isEqualTo(expected);
        });
    }

    @Test
    void sparkCommitsToAFolderThatHasMovedOnFarSinceItLastLooked() {
        db.execute("CREATE TABLE busy (n Int64) ENGINE = IcebergLocal('%s/busy')".formatted(SparkServer.WAREHOUSE));
        // That catalog holds on to the table as it was loaded, as a long job does.
        SPARK.execute(
                "ALTER TABLE disk.busy SET TBLPROPERTIES ('write.metadata.previous-versions-max' = '2')",
                "INSERT INTO cached.busy VALUES (1)");
        for (int i = 0; i < 6; i++) {
            db.execute("INSERT INTO busy VALUES (10)");
        }

        SPARK.execute("INSERT INTO cached.busy VALUES (100)");

        assertThat(db.rows("SELECT sum(n) FROM busy")).containsExactly("161");
    }
}
