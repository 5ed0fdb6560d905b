package dev.freshet.type;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fields that are read as numbers on the way in must give what the exact parsers give, which CAST also uses. */
class FastFieldParserTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            Int8; 0|-128|127|-0|007|+5
            UInt64; 0|999999999999999999|1000000000000000000|18446744073709551615
            Int128; -999999999999999999|-170141183460469231731687303715884105728
            Decimal(9, 2); 0|-0.01|9999999.99|1.5|1.239|.5|5.|-0.00
            Decimal(38, 17); 9.99999999999999999|-12.5|1e2
            Decimal(4, 4); 0.1234|-0.5
            Float64; 0.1|-0|-0.0|123456789012.345|0.30000000000000004|1e300|nan|0.00000000000001
            Date; 1970-01-01|2024-02-29|2099-12-31|2149-06-06|2025-1-2
            Date32; 1969-12-31|2000-02-29
            DateTime; 1970-01-01 00:00:00|2025-06-30T23:59:59|2025-06-30T23:59:59Z|1735689600|2105-01-01 00:00:00
            DateTime('Europe/Berlin'); 2025-03-30 02:30:00|2025-10-26 02:30:00|2025-07-01 12:00:00
            DateTime64(3); 2025-01-01 00:00:00.1|2025-01-01 00:00:00.123|2025-01-01 00:00:00.1239|1960-01-01 00:00:00
            DateTime64(9, 'Asia/Tokyo'); 2025-01-01 00:00:00.000001|2025-01-01 00:00:00.123456789
            """)
    void agreesWithCast(String type, String texts) {
        List<String> values = List.of(texts.split("\\|", -1));
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (text String, x %s) ENGINE = Memory".formatted(type));
            db.execute(values.stream()
                    .map(text -> text + "," + text)
                    .collect(joining("\n", "INSERT INTO t FORMAT CSV\n", "\n")));
            db.execute(values.stream()
                    .map(text -> "{\"text\":\"%s\", \"x\":\"%s\"}".formatted(text, text))
                    .collect(joining("\n", "INSERT INTO t FORMAT JSONEachRow\n", "\n")));

            assertThat(db.rows("SELECT text, x FROM t"))
                    .hasSize(2 * values.size())
                    .isEqualTo(db.rows("SELECT text, CAST(text AS %s) FROM t".formatted(type)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Int8; 128
            UInt32; -1
            UInt32; 1.5
            Decimal(4, 2); 100.00
            Decimal(4, 2); 1.2.3
            Date; 2025-02-29
            Date; 2025-13-01
            DateTime; 2025-01-01 25:00:00
            """)
    void aValueThatOnlyLooksUsualFailsWithItsLine(String type, String text) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (k UInt8, x %s)".formatted(type));

            assertThat(db.failure("INSERT INTO t FORMAT CSV\n1,\n2," + text).getMessage())
                    .contains("line 2", "`x`");
            assertThat(db.rows("SELECT * FROM t")).isEmpty();
        }
    }

    @Test
    void aBlockIsStoredInTheOrderOfItsKeysAndThenOfItsRows() {
        Random random = new Random(3);
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (n UInt32, a Nullable(Int8), b Decimal(18, 2)) ENGINE = MergeTree ORDER BY (a, b) SETTINGS allow_nullable_key = 1");
            db.execute(IntStream.range(0, 5000)
                    .mapToObj(n -> n + "," + (n % 9 == 0 ? "\\N" : random.nextInt(5) - 2) + ","
                            + (random.nextInt(99) - 49) * 123_456_789_012L)
                    .collect(joining("\n", "INSERT INTO t FORMAT CSV\n", "\n")));

            assertThat(db.rows("SELECT a, b, n, _block_offset FROM t"))
                    .hasSize(5000)
                    .isEqualTo(db.rows("SELECT a, b, n, n FROM t ORDER BY a, b, n"));
        }
    }

    @Test
    void rowsKeepTheirOrderAndTheirNullsAcrossBatches() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (k UInt32, s Nullable(String), x Nullable(Int32), d UInt8 DEFAULT 7) ENGINE = Memory");
            db.execute(IntStream.range(0, 150_000)
                    .mapToObj(k -> "%d,%s,%s,%s"
                            .formatted(
                                    k,
                                    k < 135_000 || k % 3 == 0 ? "\\N" : "é" + k,
                                    k > 20_000 ? "\\N" : k % 1000 == 0 ? "+" + k : k,
                                    k % 2 == 0 ? "" : 1))
                    .collect(joining("\n", "INSERT INTO t FORMAT CSV\n", "\n")));

            assertThat(db.rows("SELECT * FROM t"))
                    .isEqualTo(
                            db.rows(
                                    "SELECT number AS k, if(k < 135000 OR k % 3 = 0, NULL, concat('é', toString(k))), if(k > 20000, NULL, k), if(k % 2 = 0, 7, 1) FROM numbers(150000)"));
        }
    }
}
