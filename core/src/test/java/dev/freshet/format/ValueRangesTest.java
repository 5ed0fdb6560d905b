package dev.freshet.format;

import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.block.Block;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that its type does not have neither gets in from a typed file, nor goes out as another value. */
class ValueRangesTest extends FormatTestBase {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UInt8                  | toInt64(255)                    | 255                   | toInt64(300)
            Nullable(UInt64)       | toNullable(toInt8(1))           | 1                     | toNullable(toInt8(-1))
            Int64                  | toUInt64(7)                     | 7                     | toUInt64(9223372036854775808)
            Int8                   | -128.0                          | -128                  | 1.5
            Int64                  | 1e18                            | 1000000000000000000   | 9223372036854775808.0
            Int8                   | toFloat32(1)                    | 1                     | nan
            UInt8                  | toDecimal32(2, 1)               | 2                     | toDecimal32(256, 1)
            UInt8                  | '255'                           | 255                   | '256'
            UInt8                  | toDate('1970-01-03')            | 2                     | toDate('2024-01-01')
            Bool                   | 1                               | true                  | 2
            IPv4                   | toInt64(1)                      | '0.0.0.1'             | toInt64(-1)
            Float32                | inf                             | inf                   | 1e300
            Decimal(4, 2)          | toDecimal64('99.999', 3)        | 99.99                 | toDecimal64(100, 3)
            Decimal(4, 2)          | -99                             | -99                   | toInt8(-100)
            Date                   | toDate32('2149-06-06')          | '2149-06-06'          | toDate32('1969-12-31')
            Date                   | toDateTime64('1970-01-01', 3)   | '1970-01-01'          | toDateTime64('2200-01-01', 3)
            Date                   | '2024-01-01'                    | '2024-01-01'          | '1950-01-01'
            Date                   | toInt32(1)                      | '1970-01-02'          | toInt32(-1)
            DateTime               | toDateTime64('2106-01-01', 9)   | '2106-01-01 00:00:00' | toDateTime64('2107-01-01', 9)
            DateTime('Asia/Tokyo') | toDate('1970-01-02')            | '1970-01-02 00:00:00' | toDate('1970-01-01')
            DateTime               | toInt64(60)                     | '1970-01-01 00:01:00' | toInt64(1700000000000)
            DateTime64(7)          | toDate32('2262-01-01')          | '2262-01-01 00:00:00.0000000' | toDate32('2263-01-01')
            Array(Array(UInt8))    | [[toNullable(toInt16(1)), NULL]] | [[1,0]]              | [[toNullable(toInt16(256))]]
            Map(UInt8, Date)       | map(1, toDate32('2024-01-01'))  | {1:'2024-01-01'}      | map(1, toDate32('1950-01-01'))
            Tuple(a Int8, b Int16) | (300, 1)::Tuple(b Int32, a Int32) | (1,300)             | (1, 300)::Tuple(b Int32, a Int32)
            """)
    void aTypedFileGivesTheSameValueOrFails(String type, String good, String stored, String bad) {
        for (String extension : List.of("parquet", "native")) {
            table("v " + type);
            session.execute("SELECT " + good + " AS v INTO OUTFILE 'good." + extension + "' TRUNCATE");
            session.execute("SELECT " + bad + " AS v INTO OUTFILE 'bad." + extension + "' TRUNCATE");

            for (String source : List.of("FROM INFILE '%s'", "SELECT * FROM file('%s')", "SELECT v FROM file('%s')")) {
                assertFails(
                        () -> insert(source.formatted("bad." + extension), ""),
                        VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                        "`v`");
                assertThat(insert(source.formatted("good." + extension), "")).isEqualTo("(" + stored + ")");
                session.execute("TRUNCATE TABLE t");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DATE '0001-01-01'",
                "[DATE '9999-12-31']",
                "DATE 'infinity'",
                "TIMESTAMP '20000-01-01'",
                "TIMESTAMP '-infinity'"
            })
    void parquetHasValuesThatNoTypeOfOursHas(String value) throws SQLException {
        parquet("far.parquet", "SELECT " + value + " AS v");

        assertFails(() -> query("SELECT * FROM file('far.parquet')"), VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "type");
    }

    @Test
    void binaryFormatsRefuseAValueBeyondItsType() {
        List<Field> columns = List.of(
                new Field("v", Types.DATE),
                new Field("v", Types.DATE_TIME),
                new Field("v", new Type.DateTime64(9, null)),
                new Field("v", new Type.Decimal(9, 2)));
        List<Object> values = List.of(
                LocalDate.of(1950, 5, 5),
                Instant.ofEpochSecond(-1),
                Instant.parse("2290-01-01T00:00:00Z"),
                new BigDecimal("30000000.00"));

        for (String format : List.of("RowBinary", "Native")) {
            for (int i = 0; i < columns.size(); i++) {
                ResultSink writer = Formats.writer(format, new ByteArrayOutputStream(), QuerySettings.DEFAULTS);
                Block row = Block.of(List.of(columns.get(i).type()), List.of(List.of(values.get(i))));
                writer.start(List.of(columns.get(i)));
                assertFails(
                        () -> writer.write(row),
                        VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                        columns.get(i).type().toString());
            }
        }
    }
}
