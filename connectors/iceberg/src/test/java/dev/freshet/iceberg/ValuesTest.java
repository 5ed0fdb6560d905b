package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value is stored whole or refused, and reads as it was stored. */
class ValuesTest extends LakeFixture {
    @BeforeEach
    void allowWriting() {
        execute("SET allow_insert_into_iceberg = 1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t (n) VALUES (9223372036854775808)",
                "INSERT INTO t (n) VALUES (toUInt64(-1))",
                "INSERT INTO t (a) VALUES ([1, 18446744073709551615])",
                "INSERT INTO t (n) FORMAT Values (9223372036854775808)",
                "INSERT INTO t (n) SELECT 18446744073709551615",
                "INSERT INTO t (a) SELECT [toUInt64(-1 - number)] FROM numbers(2)",
                "CREATE TABLE u ENGINE = IcebergLocal('u') AS SELECT toUInt64(-1) AS n",
                "REFRESH MATERIALIZED VIEW v"
            })
    void aUInt64ThatIcebergCannotHoldIsRefused(String statement) {
        execute("""
                CREATE TABLE t (n UInt64, a Array(UInt64)) ENGINE = IcebergLocal('t');
                CREATE MATERIALIZED VIEW v REFRESH EVERY 10 YEAR SETTINGS refresh_retries = 0 APPEND TO t EMPTY AS SELECT toUInt64(-1) AS n;
                INSERT INTO t VALUES (9223372036854775807, [9223372036854775807])""");

        assertThat(failure(statement)).contains("VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE");
        assertThat(rows("SELECT * FROM t")).containsExactly("9223372036854775807\t[9223372036854775807]");
    }

    private OtherEngine attach(NestedField... fields) {
        OtherEngine other = new OtherEngine(lake("t")).create(new Schema(fields), PartitionSpec.unpartitioned(), 2);
        execute("CREATE TABLE t ENGINE = IcebergLocal('t')");
        return other;
    }

    private static void append(OtherEngine other, String query, String ids, int rows) {
        other.table()
                .newAppend()
                .appendFile(other.describe(other.parquet(query, ids), rows).build())
                .commit();
    }

    @Test
    void aNullStructHasNullFields() {
        OtherEngine other = attach(NestedField.optional(
                1,
                "s",
                StructType.of(
                        NestedField.required(2, "x", IntegerType.get()),
                        NestedField.optional(3, "y", IntegerType.get()))));
        append(other, "SELECT unnest([{'x': 4, 'y': 1}, NULL]) AS s", "s: {__duckdb_field_id: 1, x: 2, y: 3}", 2);
        execute("INSERT INTO t SELECT * FROM t");

        assertThat(rows("SELECT s FROM t")).containsExactly("(4,1)", "(NULL,NULL)", "(4,1)", "(NULL,NULL)");
        assertThat(rows("SELECT avg(s.x) FROM t")).containsExactly("4");
        assertThat(failure("INSERT INTO t VALUES ((NULL, 1))")).contains("required field of `s`");
    }

    @Test
    void binaryColumnsHoldAnyBytesAndStringsOnlyText() {
        attach(NestedField.required(1, "b", BinaryType.get()), NestedField.required(2, "s", StringType.get()));
        execute("INSERT INTO t VALUES ('a\\xFF', 'a\\xF4\\x8F\\xBF\\xBF')");

        assertThat(failure("INSERT INTO t VALUES ('', 'a\\xFF')")).contains("`s` is not UTF-8");
        assertThat(
                        rows(
                                "SELECT hex(b), hex(s) FROM t WHERE b = 'a\\xFF' AND s = 'a\\xF4\\x8F\\xBF\\xBF' AND s < 'a\\xFF'"))
                .containsExactly("61FF\t61F48FBFBF");
        assertThat(rows("SELECT hex(b), hex(s) FROM file('t/data/*.parquet')")).containsExactly("61FF\t61F48FBFBF");
    }

    @Test
    void aFixedColumnReadsAsItsBytes() {
        append(
                attach(NestedField.required(1, "f", FixedType.ofLength(2))),
                "SELECT '\\x80\\x00'::BLOB AS f",
                "f: 1",
                1);

        assertThat(rows("SELECT hex(f), length(f) FROM t")).containsExactly("8000\t2");
    }
}
