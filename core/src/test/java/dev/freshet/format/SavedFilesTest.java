package dev.freshet.format;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people and spreadsheets save them give the clean file's rows, or an error that names both readings. */
class SavedFilesTest extends FormatTestBase {
    private static final String SALES = "id UInt32, city String, price Decimal(10, 2), qty UInt32, day Date";
    private static final String CLEAN = "(1,'Oslo',1234.5,12000,'2024-02-01'),(2,'Rome',-0.25,3,'2024-01-31')";
    private static final String HEADER = "id,city,price,qty,day\n";
    private static final String ROWS = "1,Oslo,1234.5,12000,2024-02-01\n2,Rome,-0.25,3,2024-01-31\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Sales,,,,\n,,,,\n" + HEADER + ROWS,
                "# Exported: 2024-05-10\n# Source: \"shop\", all cities\n\n" + HEADER + ROWS,
                "Details,,Values,,\n" + HEADER + ROWS,
                "Exported:,2024-05-10,,,\n" + HEADER + ROWS,
                "sep=,\r\n" + HEADER + ROWS,
                "\uFEFFsep=:\nid:city:price:qty:day\n1:Oslo:1234.5:12000:2024-02-01\n2:Rome:-0.25:3:2024-01-31\n",
                "Sales, by city\nid;city;price;qty;day\n1;Oslo;1.234,5;12.000;01.02.2024\n2;Rome;-0,25;3;31.01.2024\n",
                "id;city;price;qty;day\n1;Oslo;1\u00A0234,50;12\u202F000;1/2/2024\n2;Rome;\u22120,25;3;31/1/2024\n",
                "id;city;price;qty;day\n1;Oslo;1'234.50;12'000;1 Feb 2024\n2;Rome;-0.25;3;31-JAN-2024\n",
                HEADER + "1,Oslo,1234.5,12000,2024/2/1\n2,Rome,-0.25,3,2024.01.31\n",
                HEADER + "1,Oslo,\"1,234.50\",\"12,000\",2/1/2024\n2,Rome,-0.25,3,1/31/2024\n",
                HEADER + "1.0,Oslo,1234.5,12000.0,\"February 1st, 2024\"\n2.0,Rome,-0.25,3.00,\"Wed, Jan 31 2024\"\n"
            })
    void giveTheCleanRowsWithNoSetting(String data) throws IOException {
        file("saved.csv", data);

        for (String format : List.of("CSV", "CSVWithNames")) {
            table(SALES);
            assertThat(insert("FORMAT " + format, data)).isEqualTo(CLEAN);
            assertThat(query("SELECT * FROM file('saved.csv', " + format + ")")).isEqualTo(CLEAN);
        }
        table(SALES);
        assertThat(insert("SELECT id, city, price, qty, day FROM file('saved.csv')", ""))
                .isEqualTo(CLEAN);
    }

    @Test
    void anExtraOrUnnamedColumnIsSkippedWhenNoneIsMissing() {
        table("a String, n UInt8");

        assertThat(insert("FORMAT CSV", ",n,note,more,other,a\n0,1,x,y,z,one\n"))
                .isEqualTo("('one',1)");
        assertFails(() -> insert("FORMAT CSVWithNames", "a,m\nx,1\n"), INCORRECT_DATA, "'m'");
        assertFails(
                () -> insert("SETTINGS input_format_skip_unknown_fields = 0 FORMAT CSV", "a,n,note\nx,1,y\n"),
                INCORRECT_DATA,
                "'note'");
    }

    @Test
    void rowsAboveAHeaderAreNoTitle() {
        table(SALES);

        assertFails(() -> insert("FORMAT CSV", ROWS + HEADER + ROWS), INCORRECT_DATA, "not the first row");
        assertFails(() -> insert("FORMAT CSV", "7,,,,\n" + HEADER + ROWS), INCORRECT_DATA, "not the first row");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Date          | 01/02/2024 | 2024-02-01 | 2024-01-02 | date_order = 'dmy'      | date_order = 'mdy'
            Date          | 01.02.2024 | 2024-02-01 | 2024-01-02 | date_order = 'dmy'      | date_order = 'mdy'
            Decimal(9, 3) | 1,234      | 1.234      | 1234       | decimal_separator = ',' | decimal_separator = '.'
            UInt32        | 12.000     | 12         | 12000      | decimal_separator = '.' | decimal_separator = ','
            UInt32        | 12,000     | 12         | 12000      | decimal_separator = ',' | decimal_separator = '.'
            """)
    void twoReadingsAreBothNamedWithTheirSettings(
            String type, String text, String one, String other, String setting, String otherSetting) {
        table("v " + type);
        ErrorCode code = type.equals("Date") ? CANNOT_PARSE_DATE : CANNOT_PARSE_INPUT_ASSERTION_FAILED;

        assertFails(() -> insert("FORMAT TSV", text), code, "line 1, column `v`", one, other, setting, otherSetting);
        insert("SETTINGS input_format_" + setting + " FORMAT TSV", text);
        assertThat(insert("SETTINGS input_format_" + otherSetting + " FORMAT TSV", text)
                        .replace("'", ""))
                .isEqualTo("(" + one + "),(" + other + ")");
    }

    @Test
    void aLateRowSettlesOrContradictsThoseBeforeIt() {
        table("x Float64, at DateTime");
        String early = "1.250;01/02/2024 1:05 PM\n2;2024-03-04 00:00:00\n".repeat(100_000);

        session.execute("INSERT INTO t FORMAT CSV\n" + early + "0,5;13/02/2024 12:00 AM\n");
        assertThat(query("SELECT x, at, count() FROM t GROUP BY ALL ORDER BY x"))
                .isEqualTo(
                        "(0.5,'2024-02-13 00:00:00',1),(2,'2024-03-04 00:00:00',100000),(1250,'2024-02-01 13:05:00',100000)");
        assertFails(
                () -> insert("FORMAT CSV", "1;02/13/2024\n" + early + "1;13/02/2024\n"),
                CANNOT_PARSE_DATETIME,
                "line 200002",
                "'02/13/2024' at line 1 has the month first");
        assertFails(
                () -> insert("FORMAT CSV", "0.5;13/02/2024\n" + early + "0,5;\n"),
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "'0,5' has a decimal comma, but '0.5' at line 1");
    }

    @Test
    void eachFileSettlesItsOwnNotation() throws IOException {
        file("shops/berlin.tsv", "1.500\t01/02/2024\n0,5\t31/01/2024\n");
        file("shops/boston.tsv", "1,500\t01/02/2024\n0.5\t01/31/2024\n");
        file("shops/clean.tsv", "1.500\t2024-01-01\n");
        String rows =
                "(1500,'2024-02-01'),(0.5,'2024-01-31'),(1500,'2024-01-02'),(0.5,'2024-01-31'),(1.5,'2024-01-01')";
        table("x Float64, day Date");

        assertThat(insert("FROM INFILE 'shops/*.tsv'", "")).isEqualTo(rows);
        assertThat(query("SELECT * FROM file('shops/*.tsv')")).isEqualTo(rows);
        file("shops/open.tsv", "1\t01/02/2024\n");
        assertFails(() -> insert("FROM INFILE 'shops/*.tsv'", ""), CANNOT_PARSE_DATE, "open.tsv", "date_order");
    }

    @Test
    void inferenceLeavesWhatIsOpenOrNoNumberAsText() throws IOException {
        file("open.tsv", "01/02/2024\t192.168.100.200\t555 123 456\t1,234\t1.2.3\t31/01/24\n");

        assertThat(query("SELECT * FROM file('open.tsv')"))
                .isEqualTo("('01/02/2024','192.168.100.200','555 123 456','1,234','1.2.3','31/01/24')");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UInt32  | 1.5         | CANNOT_PARSE_INPUT_ASSERTION_FAILED | whole number
            UInt32  | 1.234       | CANNOT_PARSE_INPUT_ASSERTION_FAILED | decimal_separator
            UInt64  | 1.23457E+15 | CANNOT_PARSE_INPUT_ASSERTION_FAILED | last digits are missing
            UInt8   | 300.0       | VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE  | range
            Float32 | 1e300       | VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE  | range
            Float64 | 1,23,4      | CANNOT_PARSE_INPUT_ASSERTION_FAILED | thousands separators
            Date    | 31/01/24    | CANNOT_PARSE_DATE                   | date_order
            Date    | 31-Jan-24   | CANNOT_PARSE_DATE                   | date_order
            Date    | 30/02/2024  | CANNOT_PARSE_DATE                   | no such date
            """)
    void whatWouldBeAGuessIsRefused(String type, String text, ErrorCode code, String cause) {
        table("v " + type);

        assertFails(() -> insert("FORMAT TSV", text), code, "line 1", cause);
    }

    @Test
    void aSettingReadsShortYears() {
        table("a Date, b Date");

        assertThat(insert("SETTINGS input_format_date_order = 'mdy' FORMAT TSV", "1/2/70\tJan 3, 24\n"))
                .isEqualTo("('1970-01-02','2024-01-03')");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"s\"\t\"n\"\n\"a, \"\"b\"\"\"\t1\nc\t2\n",
                "\"a, \"\"b\"\"\"\t\"1\"\n\"c\"\t\"2\"\n",
                "\"a, \"\"b\"\"\"\t1\nc\t\"2\"\n",
                "s\tn\r\n\"a, \"\"b\"\"\"\t1\r\nc\t2\r\n"
            })
    void quotesEncloseTsvFieldsWhereOurWriterCouldNotHaveWrittenThem(String data) {
        table("s String, n UInt8");

        assertThat(insert("FORMAT TSV", data)).isEqualTo("('a, \"b\"',1),('c',2)");
    }

    @Test
    void otherwiseQuotesInTsvAreText() throws IOException {
        table("n UInt8, s String");
        file("quoted.tsv", "\"n\"\t\"s\"\n1\t\"a\tb\"\n");

        assertThat(insert("FORMAT TSV", "1\t\"a\"\n2\t\"b\n3\tc\"\n")).isEqualTo("(1,'\"a\"'),(2,'\"b'),(3,'c\"')");
        assertThat(insert("SETTINGS input_format_tsv_quotes = 'enclose' FORMAT TSV", "4\t\"a\"\n"))
                .endsWith("(4,'a')");
        assertThat(insert("FORMAT TSV", "5\t\"a\"\n6\t\"b\nc\"\n")).endsWith("(5,'a'),(6,'b\\nc')");
        assertThat(query("SELECT s, n FROM file('quoted.tsv')")).isEqualTo("('a\\tb',1)");
        assertFails(
                () -> insert("FORMAT TSV", "1\t\"a\"\n" + "2\tb\n".repeat(100_000) + "3\t\"c\nd\"\n"),
                INCORRECT_DATA,
                "line 100002",
                "line 1 may be part of the text",
                "input_format_tsv_quotes");
    }

    @Test
    void jsonTakesBareNanAndWholeFloats() throws IOException {
        String data = "{\"x\":NaN,\"n\":12.000,\"a\":[1.000],\"f\":[-Infinity],\"day\":\"31.01.2024\"}";
        file("nan.jsonl", data);
        table("x Float64, n UInt8, a Array(UInt8), f Array(Float32), day Date");

        assertThat(insert("FORMAT JSONEachRow", data)).isEqualTo("(nan,12,[1],[-inf],'2024-01-31')");
        assertThat(query("SELECT x + 1, f, day + 1 FROM file('nan.jsonl')")).isEqualTo("(nan,[-inf],'2024-02-01')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16", "UTF-16LE"})
    void anotherEncodingIsReadOnceASettingNamesIt(String encoding) {
        table("s String");
        Map<String, String> samples =
                Map.of("CSV", "Zürich\n", "JSONEachRow", "{\"s\":\"Zürich\"}", "Values", "('Zürich')");

        samples.forEach((format, text) -> {
            byte[] data = text.getBytes(Charset.forName(encoding));
            session.execute("TRUNCATE TABLE t");
            assertFails(() -> insert("FORMAT " + format, data), INCORRECT_DATA, "UTF-8", "input_format_encoding");
            assertThat(insert("SETTINGS input_format_encoding = '" + encoding + "' FORMAT " + format, data))
                    .isEqualTo("('Zürich')");
        });
    }

    @Test
    void aWrongEncodingIsAnError() {
        table("s String");

        assertFails(
                () -> insert("SETTINGS input_format_encoding = 'ASCII' FORMAT CSV", "é"),
                CANNOT_READ_ALL_DATA,
                "US-ASCII");
        assertFails(
                () -> insert("SETTINGS input_format_encoding = 'no such' FORMAT CSV", "a"), BAD_ARGUMENTS, "encoding");
    }

    @Test
    void theColumnsTypesTellSemicolonsFromCommas() {
        table("n UInt8, x Float64");

        assertThat(insert("FORMAT CSV", "1;1,5\n2;2,5\n")).isEqualTo("(1,1.5),(2,2.5)");
    }

    @Test
    void blankLinesAndReorderedKeysAddNoRowOfDefaults() {
        table("s String");

        assertThat(insert("FORMAT TSKV", "s=a\n\n \ns=\n\t\n")).isEqualTo("('a'),('')");
        assertThat(insert("FORMAT JSON", "{\"rows\": 1, \"data\": [{\"s\": \"b\"}], \"meta\": []}"))
                .isEqualTo("('a'),(''),('b')");
    }
}
