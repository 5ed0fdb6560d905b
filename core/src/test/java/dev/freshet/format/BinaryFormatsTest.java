package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.freshet.error.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static dev.freshet.error.ErrorCode.UNKNOWN_TYPE;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class BinaryFormatsTest extends FormatTestBase {
    private static final String DICTIONARY_COLUMN = "01 01 's' 'LowCardinality(String)' 0100000000000000";

    @Test
    void aRevisionAddsBlockInfoAndThenASerializationByte() {
        String select = "SELECT toDateTime(1, 'UTC') AS t SETTINGS client_protocol_version = %d FORMAT Native";
        String head = "01 00 02 ffffffff 00 01 01 't' 0f" + HexFormat.of().formatHex("DateTime('UTC')".getBytes(UTF_8));

        assertThat(output(select.formatted(54405))).isEqualTo(bytes(head + "01000000"));
        assertThat(output(select.formatted(54460))).isEqualTo(bytes(head + "00 01000000"));
        assertFails(() -> output(select.formatted(1)), NOT_IMPLEMENTED, "client_protocol_version");
    }

    @Test
    void eachBlockOfALongResultHasItsOwnDictionary() {
        byte[] data = output(
                "SELECT number AS n, [toLowCardinality(toString(n)), toLowCardinality(toString(n + 500000))] AS s FROM numbers(70000) FORMAT Native");
        table("n UInt64, s Array(String)");
        session.request("INSERT INTO t FORMAT Native")
                .data(new ByteArrayInputStream(data))
                .fetch();

        assertThat(data).startsWith(bytes("02 81ff03"));
        assertThat(query("SELECT count(), countIf(s = [toString(n), toString(n + 500000)]) FROM t"))
                .isEqualTo("(70000,70000)");
    }

    @Test
    void aMarkedFieldTakesItsDefault() {
        table("a UInt8 DEFAULT 7, b Nullable(UInt8) DEFAULT 8, c Array(UInt8) DEFAULT [9]");

        assertThat(insert("FORMAT RowBinaryWithDefaults", bytes("01 01 01  0001 0001 0000")))
                .isEqualTo("(7,8,[9]),(1,NULL,[])");
        assertThat(insert("FORMAT RowBinaryWithNamesAndTypesAndDefaults", bytes("01 'a' 'UInt8' 0002")))
                .endsWith("(2,8,[9])");
    }

    @Test
    void aHeaderIsMatchedByName() {
        table("a UInt8, b String, c UInt8 DEFAULT 5");

        assertThat(insert(
                        "FORMAT RowBinaryWithNamesAndTypes",
                        bytes("03 'b' 'z' 'a' 'String' 'UInt16' 'UInt8' 'x' ffff 01")))
                .isEqualTo("(1,'x',5)");
        refused("RowBinaryWithNames", "02 'a' 'z' 01 01", INCORRECT_DATA, "'z' matches none");
        refused("RowBinaryWithNames", "02 'a' 'a' 01 01", INCORRECT_DATA, "twice");
        refused("RowBinaryWithNamesAndTypes", "01 'a' 'UInt16' 0100", INCORRECT_DATA, "`a` must be UInt8, not UInt16");
    }

    @Test
    void nativeIsConvertedToTheColumnsTypes() {
        table("a UInt32 DEFAULT 7, s LowCardinality(Nullable(String))");

        assertThat(insert(
                        "FORMAT Native",
                        bytes("03 02 's' 'String' 'x' '' 'z' 'UInt8' 0000 'a' 'Nullable(UInt8)' 0001 0500")))
                .isEqualTo("(5,'x'),(7,'')");
    }

    @Test
    void dataMayStartAsGzipDoes() {
        table("a UInt16");

        assertThat(insert("FORMAT RowBinary", bytes("1f8b"))).isEqualTo("(35615)");
    }

    @Test
    void filesMayBeCompressedAndDifferInTheirTypes() {
        output("SELECT 1 AS a INTO OUTFILE 'one.native.gz'");
        output("SELECT '2' AS a INTO OUTFILE 'two.native.gz'");
        table("a UInt16");

        assertThat(insert("FROM INFILE '*.native.gz'", "")).isEqualTo("(1),(2)");
    }

    @Test
    void badRowBinaryNamesItsRowAndInsertsNothing() {
        table("s String, e Enum8('a' = 1), n Array(Nullable(Date32))");
        String good = "'x' 01 00 ";

        refused("RowBinary", good + "05 6162", CANNOT_READ_ALL_DATA, "row 2, column `s`", "byte 7");
        refused("RowBinary", good + "ffffffffffff7f", TOO_LARGE_STRING_SIZE, "row 2");
        refused("RowBinary", good + "ffffffffffffffffff01", INCORRECT_DATA, "63 bits");
        refused("RowBinary", good + "00 02 00", UNKNOWN_ELEMENT_OF_ENUM, "row 2, column `e`");
        refused("RowBinary", good + "00 01 ffffffff7f", TOO_LARGE_ARRAY_SIZE, "column `n`");
        refused("RowBinary", good + "00 01 01 02", INCORRECT_DATA, "marks NULL");
        refused("RowBinary", good + "00 01 01 00 ffffff7f", VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "Date32");
        refused("RowBinaryWithNames", "ffffff7f", TOO_LARGE_ARRAY_SIZE, "header", "columns");
        refused("RowBinaryWithNames", "00 01", INCORRECT_DATA, "no column");
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @Test
    void badNativeNamesItsPlaceAndInsertsNothing() {
        table("s String");
        String keys = DICTIONARY_COLUMN + "0006000000000000 0100000000000000 'x'";

        refused("Native", "01 ffffffffffffffff7f 's' 'UInt64' 00", CANNOT_READ_ALL_DATA, "block 1, column `s`");
        refused("Native", "00 ffffff7f", INCORRECT_DATA, "no columns");
        refused("Native", "01 01 's' 'Strung' 00", UNKNOWN_TYPE, "Strung");
        refused("Native", "01 01 's' 'String' 'x' 01 01 's' 'UInt8' 00", INCORRECT_DATA, "block 2");
        refused("Native", "01 02 's' 'Array(UInt8)' 0200000000000000 0100000000000000", INCORRECT_DATA, "offsets");
        refused("Native", keys + "0100000000000000 01", INCORRECT_DATA, "row 1", "index 1");
        refused("Native", keys + "0200000000000000 0000", INCORRECT_DATA, "2 indexes");
        refused("Native", DICTIONARY_COLUMN + "0007000000000000", INCORRECT_DATA, "flags");
        refused("Native", DICTIONARY_COLUMN + "0006000000000000 ffffffffffffffff", CANNOT_READ_ALL_DATA, "block 1");
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @Test
    void aggregateStatesAreRefused() {
        table("s AggregateFunction(sum, UInt8)");

        for (String format : List.of("Native", "RowBinary")) {
            assertFails(
                    () -> output("SELECT * FROM t FORMAT " + format), NOT_IMPLEMENTED, "AggregateFunction(sum, UInt8)");
        }
        refused("RowBinary", "00", NOT_IMPLEMENTED, "AggregateFunction");
        refused("Native", "01 01 's' 'AggregateFunction(sum, UInt8)' 00", NOT_IMPLEMENTED, "AggregateFunction");
    }

    private void refused(String format, String data, ErrorCode code, String... parts) {
        assertFails(() -> insert("FORMAT " + format, bytes(data)), code, parts);
    }

    /** Hexadecimal, in which quoted text stands for a short string with its length. */
    private static byte[] bytes(String text) {
        HexFormat hex = HexFormat.of();
        return hex.parseHex(Pattern.compile("'([^']*)'")
                .matcher(text)
                .replaceAll(quoted -> hex.toHexDigits((byte) quoted.group(1).length())
                        + hex.formatHex(quoted.group(1).getBytes(UTF_8)))
                .replace(" ", ""));
    }
}
