package dev.freshet.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What RoundTripTest leaves out: inferred types, many batches, codecs and damage. */
class ArrowAndAvroTest extends FormatTestBase {
    private static final String ROW = """
            SELECT toUInt32(4294967295) AS u, toNullable('a') AS s, toDate('2024-02-29') AS d, toDateTime64(1.5, 2, 'Asia/Tokyo') AS t,
            CAST('b' AS Enum8('a' = 5, 'b' = 9)) AS e, map('k', [1.5]) AS m, toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0') AS id""";

    @Test
    void arrowDeclaresItsTypes() {
        session.execute(ROW + " INTO OUTFILE 'row.arrow'");
        assertThat(columns("file('row.arrow')"))
                .isEqualTo(
                        "u UInt32, s Nullable(String), d Date32, t DateTime64(3, 'Asia/Tokyo'), e Int8, m Map(String, Array(Float64)), id UUID");
        assertThat(query("SELECT * FROM file('row.arrow')"))
                .isEqualTo(
                        "(4294967295,'a','2024-02-29','1970-01-01 09:00:01.500',9,{'k':[1.5]},'61f0c404-5cb3-11e7-907b-a6006ad3dba0')");
    }

    @Test
    void avroDeclaresItsTypesAndGivesASymbolByName() {
        session.execute(ROW + " INTO OUTFILE 'row.avro'");
        assertThat(columns("file('row.avro')"))
                .isEqualTo(
                        "u Int64, s Nullable(String), d Date32, t DateTime64(3), e Enum8('a' = 0, 'b' = 1), m Map(String, Array(Float64)), id UUID");
        table("e Enum8('b' = 0, 'a' = 1), u UInt32, absent UInt8 DEFAULT 7");
        assertThat(insert("FORMAT Avro", output(ROW + " FORMAT Avro"))).isEqualTo("('b',4294967295,7)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arrow", "Avro"})
    void addressesAndDocumentsComeBack(String format) {
        table("a Array(IPv6), j JSON(n UInt8)");
        String row = "SELECT [toIPv6('2001:db8::1')] AS a, CAST('{\"n\": 1, \"s\": \"x\"}' AS JSON(n UInt8)) AS j";
        assertThat(insert("FORMAT " + format, output(row + " FORMAT " + format)))
                .isEqualTo(query(row));
    }

    @Test
    void aValueThatDoesNotFitFailsOnEitherWay() {
        assertFails(
                () -> output("SELECT 18446744073709551615 AS n FORMAT Avro"),
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "Decimal(20, 0)");
        table("u UInt8");
        assertThatThrownBy(() -> insert("FORMAT Arrow", output(ROW + " FORMAT Arrow")))
                .hasMessageContainingAll("4294967295", "`u`");
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @ParameterizedTest
    @CsvSource({
        "Arrow, arrow_compression_method, none",
        "ArrowStream, arrow_compression_method, lz4_frame",
        "Arrow, arrow_compression_method, zstd",
        "Avro, avro_codec, null",
        "Avro, avro_codec, deflate",
        "Avro, avro_codec, snappy",
        "Avro, avro_codec, zstd"
    })
    void manyBatchesAndNoneComeBackUnderEachCodec(String format, String setting, String codec) {
        table("n UInt64, s Nullable(String), a Array(UInt8)");
        for (int count : new int[] {0, 20_000}) {
            String rows = "SELECT number AS n, if(n % 3 = 0, NULL, toString(n)) AS s, range(n % 4) AS a FROM numbers("
                    + count + ")";
            byte[] data =
                    output("%s SETTINGS output_format_%s = '%s' FORMAT %s".formatted(rows, setting, codec, format));
            assertThat(insert("FORMAT " + format, data)).isEqualTo(query(rows));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arrow", "ArrowStream", "Avro"})
    void dataThatIsCutShortOrInAnotherFormatInsertsNothing(String format) {
        table("n UInt64");
        byte[] data = output("SELECT number AS n FROM numbers(30000) FORMAT " + format);
        for (int length : new int[] {3, 50, data.length / 2, data.length - 20, data.length - 1}) {
            assertFails(
                    () -> insert("FORMAT " + format, Arrays.copyOf(data, length)),
                    ErrorCode.INCORRECT_DATA,
                    "cut short");
        }
        assertFails(
                () -> insert("FORMAT " + format, "id,name\n1,first\n2,second\n"), ErrorCode.INCORRECT_DATA, "is not A");
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arrow", "ArrowStream", "Avro", "Parquet"})
    void anEmptyFileIsRefusedAndNamed(String format) throws IOException {
        table("n UInt64");
        assertFails(() -> insert("FORMAT " + format, ""), ErrorCode.INCORRECT_DATA, "The data is empty");
        Files.write(folder.resolve("part-1"), output("SELECT 1 AS n FORMAT " + format));
        Files.write(folder.resolve("part-2"), new byte[0]);
        assertFails(
                () -> insert("FROM INFILE 'part-?' FORMAT " + format, ""),
                ErrorCode.INCORRECT_DATA,
                "part-2' is empty");
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @Test
    void avroThatEndsInTheNameOfItsCodecIsCutShort() {
        table("n UInt64");
        byte[] data = output("SELECT 1 AS n FORMAT Avro");
        byte[] cut = Arrays.copyOf(data, new String(data, ISO_8859_1).indexOf("snappy") + 3);
        assertFails(() -> insert("FORMAT Avro", cut), ErrorCode.INCORRECT_DATA, "cut short");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv.zst", "csv.lz4", "csv.bz2", "native.zst", "parquet.zst", "arrow.gz"})
    void aCompressedFileIsWrittenAndReadByItsName(String extensions) throws IOException {
        session.execute("SELECT number + 1 AS n FROM numbers(1000) INTO OUTFILE 'whole." + extensions + "'");
        assertThat(query("SELECT sum(n) FROM file('whole." + extensions + "', auto, 'n UInt64')"))
                .isEqualTo("(500500)");
        byte[] bytes = Files.readAllBytes(folder.resolve("whole." + extensions));
        Files.write(folder.resolve("cut." + extensions), Arrays.copyOf(bytes, bytes.length - 6));
        assertFails(
                () -> query("SELECT * FROM file('cut." + extensions + "')"),
                ErrorCode.CANNOT_READ_ALL_DATA,
                "cut." + extensions);
    }
}
