package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A merge whose sum does not fit a Decimal column leaves several rows, which add up to it. */
class DecimalSumsTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Decimal(9, 2)|SummingMergeTree|9000000.01|27000000.03",
                "Decimal(9, 0)|SummingMergeTree|-999999999|-2999999997",
                "Nullable(Decimal(18, 18))|SummingMergeTree|0.999999999999999999|2.999999999999999997",
                "Decimal(18, 0)|SummingMergeTree|400000000000000001|1200000000000000003",
                "SimpleAggregateFunction(sumWithOverflow, Decimal(9, 2))|AggregatingMergeTree|4000000|12000000"
            })
    void nothingIsLostAndTheTableStaysReadable(String type, String engine, String value, String total) {
        String row = "(1, '%s', 1, 7)".formatted(value);
        db.execute(
                "CREATE TABLE t (k UInt8, d %s, n SimpleAggregateFunction(sum, UInt64), low SimpleAggregateFunction(min, UInt8)) ENGINE = %s ORDER BY k"
                        .formatted(type, engine));
        db.stoppedView("v", "AS SELECT * FROM t FINAL");
        db.execute("CREATE STREAM s ON TABLE t");
        db.execute("INSERT INTO t VALUES " + row + ", " + row + ", (2, 0, 1, 7)", "INSERT INTO t VALUES " + row);
        String sums = "SELECT sum(d), sum(n), min(low) FROM t %s WHERE k = 1";

        assertThat(db.rows(sums.formatted("FINAL"))).containsExactly(total + "\t3\t7");
        db.assertEqualsQuery("v", "SELECT * FROM t FINAL");
        db.execute("OPTIMIZE TABLE t FINAL", "REFRESH MATERIALIZED VIEW v");
        assertThat(db.rows(sums.formatted(""))).containsExactly(total + "\t3\t7");
        assertThat(db.rows("SELECT count() = uniqExact(_block_number, _block_offset) FROM t"))
                .containsExactly("1");

        assertThat(db.rows("SELECT sum(d) FROM s")).containsExactly(total);
        db.execute("INSERT INTO t SELECT k, -d, 0, low FROM t", "OPTIMIZE TABLE t FINAL");
        assertThat(db.rows("SELECT * FROM t ORDER BY k")).containsExactly("1\t0\t3\t7", "2\t0\t1\t7");
        db.assertEqualsQuery("v", "SELECT * FROM t FINAL");
    }

    @Test
    void soItIsWithSummedMapsAndBesideStates() {
        db.execute(
                "CREATE TABLE t (k UInt8, n UInt8, u AggregateFunction(avg, UInt8), costMap Nested(item UInt8, cost Decimal(9, 2), pieces Int32)) ENGINE = SummingMergeTree ORDER BY k");
        for (int i = 0; i < 3; i++) {
            db.execute("INSERT INTO t SELECT 1, 1, avgState(toUInt8(%d)), [7, 8], [6000000, 1], [1, 2]".formatted(i));
        }

        db.execute("OPTIMIZE TABLE t FINAL");

        assertThat(
                        db.rows(
                                "SELECT count(), sum(n), avgMerge(u), sumMap(costMap.item, costMap.cost, costMap.pieces) FROM t FINAL"))
                .containsExactly("2\t3\t1\t([7,8],[18000000,3],[3,6])");
    }

    @Test
    void suchAKeyHoldsUpNoBackgroundMerge() {
        db.execute(
                "CREATE TABLE t (k UInt8, d Decimal(9, 0)) ENGINE = SummingMergeTree ORDER BY k ",
                "INSERT INTO t SETTINGS optimize_on_insert = 0 VALUES (1, 600000000), (1, 600000000), (1, 600000000), (2, 1), (2, 1)");

        TestDatabase.await("the merge", () -> db.rows("SELECT * FROM t").size() == 3);

        assertThat(db.rows("SELECT * FROM t ORDER BY ALL")).containsExactly("1\t800000001", "1\t999999999", "2\t2");
    }
}
