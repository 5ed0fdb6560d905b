package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.format.codec.Row;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DelimitedInputTest extends FormatTestBase {
    private static final String SALES = "id UInt32, city String, price Decimal(10, 2), day Date";
    private static final String CLEAN = "(1,'Zürich',19.99,'2024-01-31'),(2,'a, \"b\"',5,'2024-02-01')";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,city,price,day\n1,Zürich,19.99,2024-01-31\n2,\"a, \"\"b\"\"\",5,2024-02-01\n",
                "\uFEFF\"id\",city,price,day\r\n1,Zürich,19.99,2024-01-31\n2,\"a, \"\"b\"\"\",5,2024-02-01",
                "id,city,price,day\r1,Zürich,19.99,2024-01-31\r2,\"a, \"\"b\"\"\",5,2024-02-01\r",
                "\n,,,\nid,city,price,day\n\n1,Zürich,19.99,2024-01-31\n,,,\n  \n2,\"a, \"\"b\"\"\",5,2024-02-01\n\n",
                "id;city;price;day\n1;Zürich;19.99;2024-01-31\n2;\"a, \"\"b\"\"\";5;2024-02-01\n",
                " Day ,PRICE,\" City\",id\n2024-01-31, 19.99 , Zürich ,1\n2024-02-01,\"5\", \"a, \"\"b\"\"\" ,2\n",
                "id,city,price,day,,\n1,Zürich,19.99,2024-01-31,,\n2,\"a, \"\"b\"\"\",5,2024-02-01,,\n"
            })
    void filesAsPeopleSaveThemGiveTheCleanResult(String data) {
        for (String format : List.of("CSV", "CSVWithNames")) {
            table(SALES);
            assertThat(insert("FORMAT " + format, data)).isEqualTo(CLEAN);
        }
    }

    @Test
    void emptyFieldsTakeDefaultsAndEmptyStringsStay() {
        table("id UInt8, s String DEFAULT 'none', n Nullable(Int8) DEFAULT 7, k UInt16 DEFAULT id * 2");

        assertThat(insert("FORMAT CSV", "1,,,\n2,\"\",\\N,\\N\n3,\"\\N\",4,\"\"\n"))
                .isEqualTo("(1,'none',7,2),(2,'',NULL,4),(3,'\\\\N',4,6)");
        assertThat(insert("FORMAT CSVWithNames", "id\n4\n")).endsWith("(4,'none',7,8)");
        assertThat(insert("(k, id) FORMAT TSV", "\t5\n")).endsWith("(5,'none',7,10)");
    }

    @Test
    void tabSeparatedUndoesEscapesUnlessRaw() {
        table("s String");

        assertThat(insert("FORMAT TSV", "a\\x41\\d\n\nb\\\nc\n")).isEqualTo("('aA\\\\d'),(''),('b\\nc')");
        assertThat(insert("FORMAT TSVRaw", "c:\\new\n")).endsWith("('c:\\\\new')");
    }

    @Test
    void aScriptGoesOnAfterAnInsertWhoseDataComesSeparately() {
        table("n UInt8");
        for (Session.Request request : session.script("INSERT INTO t FORMAT CSV; INSERT INTO t VALUES (2)")) {
            request.data(new ByteArrayInputStream("1".getBytes(UTF_8))).fetch();
        }

        assertThat(query("SELECT * FROM t")).isEqualTo("(1),(2)");
    }

    @Test
    void aBlankRowIsKeptIfWeCouldHaveWrittenIt() {
        table("a String, b Nullable(String)");
        assertThat(insert("FORMAT TSV", "\t\n\n \t\n")).isEqualTo("('',''),(' ','')");
        assertThat(insert("SETTINGS input_format_skip_blank_rows = 1 FORMAT TSV", "\t\n"))
                .isEqualTo("('',''),(' ','')");

        table("a String, n UInt8");
        assertThat(insert("FORMAT TSV", "\t\n")).isEmpty();
        assertThat(insert("SETTINGS input_format_skip_blank_rows = 0 FORMAT TSV", "\t\n"))
                .isEqualTo("('',0)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            x,a,1,2024-01-01          | CANNOT_PARSE_INPUT_ASSERTION_FAILED | column `id`: Cannot parse 'x'
            4294967296,a,1,2024-01-01 | VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE  | '4294967296'
            3,a,1,5,2024-01-01        | INCORRECT_DATA                      | decimal comma
            3,a,1e20,2024-01-01       | ARGUMENT_OUT_OF_BOUND               | column `price`
            3,a,1,31.13.2024          | CANNOT_PARSE_DATE                   | YYYY-MM-DD
            3,a,1,2024-31-01          | CANNOT_PARSE_DATE                   | no such date
            3,a,1,1950-01-01          | VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE  | column `day`
            3,a                       | CANNOT_PARSE_INPUT_ASSERTION_FAILED | Expected 4 fields
            3,"a"b,1,2024-01-01       | CANNOT_PARSE_INPUT_ASSERTION_FAILED | closing quote
            3,"a,1,2024-01-01         | CANNOT_PARSE_QUOTED_STRING          | never closed
            """)
    void aBadRowGivesItsLineAndInsertsNothing(String row, ErrorCode code, String cause) {
        table(SALES);

        assertFails(
                () -> insert("FORMAT CSV", "1,\"two\nlines\",1,2024-01-01\r\n\n" + row + "\n"),
                code,
                "At line 4",
                cause);
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2024-01-01 25:00:00", "2024-01-01 10:61:00", "2024-02-30 10:00:00"})
    void anImpossibleTimeIsRefused(String time) {
        table("at DateTime");

        assertFails(() -> insert("FORMAT CSV", time), CANNOT_PARSE_DATETIME, time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"CSV", "CSVWithNames"})
    void aTitleThatCouldBeARowIsNamedWithTheSettingThatSkipsIt(String format) {
        table("a String, b String");

        assertFails(
                () -> insert("FORMAT " + format, "Report,2024\na,b\nx,y\n"),
                INCORRECT_DATA,
                "input_format_csv_skip_first_lines");
        assertThat(insert("SETTINGS input_format_csv_skip_first_lines = 1 FORMAT " + format, "Report,2024\na,b\nx,y\n"))
                .isEqualTo("('x','y')");
    }

    @Test
    void anUnknownHeaderNameIsAnErrorUnlessASettingAllowsIt() {
        table("a String, b String, c String");
        String data = "b,a,see\nx,y,z\n";

        assertFails(() -> insert("FORMAT CSV", data), INCORRECT_DATA, "'see'", "a, b, c");
        assertFails(() -> insert("FORMAT TSVWithNames", "a\tA\n"), INCORRECT_DATA, "twice");
        assertThat(insert("SETTINGS input_format_skip_unknown_fields = 1 FORMAT CSVWithNames", data))
                .isEqualTo("('y','x','')");
        assertThat(insert("SETTINGS input_format_with_names_use_header = 0 FORMAT CSVWithNames", data))
                .endsWith("('x','y','z')");
        assertThat(insert("SETTINGS input_format_csv_detect_header = 0 FORMAT CSV", "a,b,c"))
                .endsWith("('a','b','c')");
    }

    @Test
    void semicolonsAreNotGuessedWhereCommasFitToo() {
        table("a String, b Float64");

        assertFails(() -> insert("FORMAT CSV", "x;1,5\ny;2,5\n"), INCORRECT_DATA, "format_csv_delimiter");
        assertThat(insert("FORMAT CSV", "x;y,1\n")).isEqualTo("('x;y',1)");
        assertThat(insert("SETTINGS format_csv_delimiter = ':' FORMAT CSV", "a,b:2\n"))
                .endsWith("('a,b',2)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CSV", "TSVWithNames", "CSVWithNamesAndTypes", "JSONEachRow", "Native", "Values"})
    void emptyInputInsertsNothing(String format) {
        table(SALES);

        assertThat(insert("FORMAT " + format, "")).isEmpty();
    }

    @Test
    void aRowMayBeLongButNotPastTheLimit() {
        table("s String");
        session.request("INSERT INTO t FORMAT CSV")
                .data(new ByteArrayInputStream(("a\n" + "x".repeat(Row.MAX_BYTES) + "\nb\n").getBytes(UTF_8)))
                .fetch();

        assertThat(query("SELECT count(), max(length(s)) FROM t")).isEqualTo("(3," + Row.MAX_BYTES + ")");
        assertFails(() -> insert("FORMAT CSV", "x".repeat(Row.MAX_BYTES + 1)), INCORRECT_DATA, "16 MiB");
    }

    @Test
    void manyRowsKeepTheirOrderAndLines() throws IOException {
        table("n UInt32, s String");
        String data = IntStream.range(0, 300_000)
                .mapToObj(i -> i + ",\"a, \"\"b\"\"\"\r\n")
                .collect(joining());

        assertFails(() -> insert("FORMAT CSV", data + "x,y"), CANNOT_PARSE_INPUT_ASSERTION_FAILED, "line 300001");
        session.request("INSERT INTO t FORMAT CSV")
                .data(new ByteArrayInputStream(gzip(data)))
                .fetch();
        assertThat(query("SELECT count(), countIf(n = _block_offset), uniqExact(s) FROM t"))
                .isEqualTo("(300000,300000,1)");
    }
}
