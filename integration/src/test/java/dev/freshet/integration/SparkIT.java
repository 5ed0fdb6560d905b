package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Views that Spark refreshes. */
class SparkIT extends LakeTest {
    private static final SparkServer SPARK = SparkServer.SHARED;
    private static final String ON_SPARK = "SETTINGS executor = 'spark', spark_remote = '" + SPARK.remote() + "'";

    private static String onDisk(String table) {
        return "IcebergLocal('%s/%s')".formatted(SparkServer.WAREHOUSE, table);
    }

    private void assertEqualsEmbedded(String view, String query) {
        List<String> expected = db.rows(query + " SETTINGS view_read_mode = 'live'");
        assertThat(expected).isNotEmpty();
        assertThat(db.rows("SELECT * FROM " + view)).as(view).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aRollupAndAWindowFollowInsertsAndDeletes() throws IOException {
        db.execute("""
                CREATE TABLE sales ENGINE = %s AS SELECT number AS id, number %% 7 AS buyer, toDate('2026-01-25') + number %% 14 AS day, toDecimal64(number * 13 %% 101, 2) AS price FROM numbers(200);
                CREATE TABLE buyers ENGINE = %s AS SELECT number AS id, ['north', 'south'][number %% 2 + 1] AS region FROM numbers(6)""".formatted(onDisk("shop/sales"), onDisk("shop/buyers")));
        Map<String, String> views = new TreeMap<>(
                Map.of(
                        "rollup",
                                "SELECT toStartOfMonth(day) AS month, region, count() AS n, sum(price) AS revenue, avg(price) AS mean FROM sales JOIN buyers ON buyer = buyers.id GROUP BY month, region",
                        "running",
                                "SELECT id, sum(price) OVER (PARTITION BY buyer ORDER BY id) AS spent, row_number() OVER (PARTITION BY buyer ORDER BY id) AS place FROM sales"));
        views.forEach((name, query) -> {
            view(name, ON_SPARK, query);
            assertThat(refresh(name)).startsWith("Full");
            assertEqualsEmbedded(name, query);
        });
        view("above", "", "SELECT sum(n) AS n FROM rollup");
        refresh("above");
        List<Runnable> steps = List.of(
                () -> db.execute(
                        "INSERT INTO sales VALUES (500, 1, '2026-03-01', 9.99), (501, 6, '2026-01-26', 1); INSERT INTO buyers VALUES (6, 'west')"),
                () -> SPARK.execute(
                        "DELETE FROM disk.shop.sales WHERE id = 500",
                        "ALTER TABLE disk.shop.sales SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')",
                        "DELETE FROM disk.shop.sales WHERE id < 30 AND buyer = 2"));
        for (Runnable step : steps) {
            step.run();
            views.forEach((name, query) -> {
                assertEqualsEmbedded(name, query);
                assertThat(refresh(name)).startsWith("Incremental");
                assertThat(db.rows("EXPLAIN SELECT * FROM " + name).get(0)).contains("Fresh");
                assertEqualsEmbedded(name, query);
            });
            assertEqualsEmbedded("above", "SELECT count() FROM sales JOIN buyers ON buyer = buyers.id");
            db.restart();
        }

        assertThat(stageTables()).hasSize(2);
        db.execute(
                "DROP VIEW above; DROP VIEW rollup; ALTER MATERIALIZED VIEW running MODIFY SETTING executor = 'local'; REFRESH MATERIALIZED VIEW running");
        assertEqualsEmbedded("running", views.get("running"));
        assertThat(stageTables()).isEmpty();
    }

    private static List<Path> stageTables() throws IOException {
        try (Stream<Path> tables = Files.list(SparkServer.WAREHOUSE.resolve("shop"))) {
            return tables.filter(table -> table.getFileName().toString().startsWith("freshet_"))
                    .toList();
        }
    }

    /** Rows are known by their files, which both engines must name alike. The view has two stages, in a catalog. */
    @Test
    void aLostClusterLeavesTheLastGoodResult() throws IOException {
        db.execute(
                "CREATE TABLE t (id Int64, k Int32) ENGINE = %s; INSERT INTO t SELECT number, number %% 3 FROM numbers(9)"
                        .formatted(RestCatalog.SHARED.engine("lost.t")));
        String query = "SELECT id, most FROM t JOIN (SELECT k, max(id) AS most FROM t GROUP BY k) AS best USING k";
        view("v", ON_SPARK, query);
        refresh("v");
        List<String> good = db.rows("SELECT * FROM v ORDER BY id");
        SPARK.execute("DELETE FROM rest.lost.t WHERE id IN (1, 8)");

        db.execute("ALTER MATERIALIZED VIEW v MODIFY SETTING spark_remote = 'sc://%s:%d/;user_id=hidden'"
                .formatted(Program.HOST, Program.freePort()));
        assertThat(db.failure("REFRESH MATERIALIZED VIEW v"))
                .hasMessageContaining("Cannot reach Spark")
                .hasMessageNotContaining("hidden");
        assertThat(db.rows("SHOW CREATE v").get(0)).doesNotContain("hidden");
        assertThat(db.rows("SELECT * FROM v ORDER BY id SETTINGS view_read_mode = 'stored'"))
                .isEqualTo(good);
        assertEqualsEmbedded("v", query);

        db.execute("ALTER MATERIALIZED VIEW v MODIFY SETTING spark_remote = '" + SPARK.remote() + "'");
        assertThat(refresh("v")).startsWith("Incremental");
        assertEqualsEmbedded("v", query);
    }

    @Test
    void functionsGiveWhatTheyGiveEmbedded() {
        db.execute("""
                CREATE TABLE t (i Int32, l Int64, n Nullable(Int64), f Float64, d Decimal(10, 2), s String, day Date, at DateTime64(6), b Bool) ENGINE = %s;
                INSERT INTO t VALUES (0, 0, NULL, 0, 0, '', '1970-01-01', '1970-01-01 00:00:00', false),
                    (-7, -2147483649, -1, -2.5, -19.95, ' É''\\\\_%% ', '2024-02-29', '2024-02-29 23:59:59.999999', true),
                    (2147483647, 3000000000, 5, nan, 99999.99, 'ab${x}', '2026-12-27', '2026-03-29 02:30:00', true),
                    (3, 17, 2, inf, 0.05, 'Ab\\nb', '2001-01-31', '2001-01-31 12:07:01.5', false)""".formatted(onDisk("functions")));
        String scalars = """
                i + 1, l * l, l - i, -l, l / i, f / i, f * 2, l % 3, intDiv(l, 3), d * 2, d + d, d * d, d / 3, d * i, abs(l), abs(f), round(f), round(d, 1), floor(f),
                greatest(l, i), least(n, i), l > 1, f > 1, f = f, f != f, d > 1.5, s = '', s < 'a', s IN ('', 'b'), n NOT IN (1, 2), s LIKE '%b_b', s LIKE '%\\\\_\\\\% ', n IS NULL,
                b AND l > 1, b OR n > 1, NOT b, if(b, l, i), CASE WHEN l > 1 THEN 'a\\\\''${x}' WHEN n > 2 THEN 'b' ELSE 'c' END, coalesce(n, 0), nullIf(l, 17), day >= '2024-02-29',
                toDate(at), toStartOfMonth(at), toStartOfDay(at), toStartOfHour(at), toStartOfMinute(at), toStartOfYear(day), toStartOfQuarter(day), toMonday(day), toYear(day),
                toDayOfWeek(day), toHour(at), toYYYYMMDD(day), day + 1, day + INTERVAL 1 MONTH, dateDiff('day', day, toDate('2025-01-01')), toDateTime(at), date_trunc('month', at),
                toStartOfInterval(at, INTERVAL 5 MINUTE), length(s), lower(s), upper(s), concat(s, 'a'), startsWith(s, 'a'), empty(s), trim(s), toString(l), toString(day),
                toInt32(l), toUInt8(i), toUInt64(l), toInt64(toUInt64(l)), toFloat64(d), toDecimal64(i, 2), ceil(f), toInt64(d), replaceAll(s, 'b', ''), at - INTERVAL 1 HOUR""";
        String query = """
                SELECT DISTINCT *, lag(total) OVER (ORDER BY total, c) AS before, rank() OVER (ORDER BY c DESC) AS place FROM (
                    SELECT %s, count(n) AS c, sum(l) AS total, sum(f), avg(d), min(s), any(n), argMax(s, l), sumIf(l, b), uniqExact(n) FROM t GROUP BY ALL)""".formatted(scalars);
        view("v", ON_SPARK, query);
        refresh("v");

        assertEqualsEmbedded("v", query);
    }

    @Test
    void whatSparkCannotDoExactlyIsRefusedAtCreate() {
        db.execute(
                "CREATE TABLE t (n Int64, s String, list Array(Int64)) ENGINE = %s; CREATE TABLE own (n Int64) ORDER BY n"
                        .formatted(onDisk("refused")));

        Map.of(
                        "SELECT groupArray(n) FROM t", "groupArray",
                        "SELECT quantile(0.5)(n) FROM t", "quantile",
                        "SELECT upperUTF8(s), count() FROM t GROUP BY 1", "upperUTF8",
                        "SELECT n FROM t WHERE match(s, 'a+')", "match",
                        "SELECT list FROM t", "Array(Int64)",
                        "SELECT count() FROM t JOIN own USING n", "default.own")
                .forEach((query, name) -> assertThat(
                                db.failure("CREATE MATERIALIZED VIEW v " + ON_SPARK + " AS " + query))
                        .hasMessageContaining(name)
                        .hasMessageContaining("NOT_IMPLEMENTED"));
        assertThat(db.failure("CREATE MATERIALIZED VIEW v SETTINGS executor = 'spark' AS SELECT count() FROM t"))
                .hasMessageContaining("spark_remote");
        db.execute("CREATE USER u; GRANT SELECT, CREATE VIEW ON *.* TO u");
        try (Session session = db.freshet().session(db.freshet().login("u", "", InetAddress.getLoopbackAddress()))) {
            assertThatThrownBy(() ->
                            session.execute("CREATE MATERIALIZED VIEW v " + ON_SPARK + " AS SELECT count() FROM t"))
                    .hasMessageContaining("SPARK");
        }
    }

    @Test
    void aWideQuotientIsExactAndADivisorOfZeroFails() {
        db.execute("CREATE TABLE t (l Int64, d Decimal(38, 18)) ENGINE = %s; INSERT INTO t VALUES (-1, 70), (3, -50.5)"
                .formatted(onDisk("quotients")));
        String query =
                "SELECT d / l AS a, intDiv(toUInt64(l), 1) AS b, toUInt64(l) % 7 AS c, intDiv(7, l) AS e, 7 % l AS f, intDivOrZero(7, l - 3) AS g FROM t";
        view("v", ON_SPARK, query);
        refresh("v");
        assertEqualsEmbedded("v", query);
        view("zero", ON_SPARK, "SELECT sum(intDiv(7, l - 3)) FROM t");
        assertThat(db.failure("REFRESH MATERIALIZED VIEW zero")).hasMessageContaining("DIVIDE_BY_ZERO");
    }

    @Test
    void aViewThatLeavesSparkIsBuiltFromNoneOfItsOldStages() {
        db.execute(
                "CREATE TABLE t ENGINE = %s AS SELECT number %% 3 AS k FROM numbers(6)".formatted(onDisk("leaving")));
        String query = "SELECT n, count() AS groups FROM (SELECT k, count() AS n FROM t GROUP BY k) GROUP BY n";
        view("v", ON_SPARK, query);
        refresh("v");
        db.execute("INSERT INTO t VALUES (0); ALTER MATERIALIZED VIEW v MODIFY SETTING executor = 'local'");
        refresh("v");
        assertEqualsEmbedded("v", query);
    }
}
