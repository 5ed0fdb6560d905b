package dev.freshet.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The settings that change what text input accepts. */
class LenientInputTest extends FormatTestBase {
    private static final String ALLOW = "SETTINGS input_format_allow_errors_num = ";

    @Test
    void badRowsOfCsvAreLeftOutUpToTheLimit() {
        String data = "0,z,extra\n1,a\nx,b\n3\n4,\"d\"d\n5,\"two\nlines\"\n300,f\n7,g\n";
        table("n UInt8, s String");
        assertFails(
                () -> insert(ALLOW + "4 FORMAT CSV", data),
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "line 8",
                "5 bad rows of 7");
        assertThat(insert(ALLOW + "5 FORMAT CSV", data)).isEqualTo("(1,'a'),(5,'two\\nlines'),(7,'g')");
    }

    @Test
    void rowsThatWereLeftOutGiveAWarning() {
        List<String> warnings = new ArrayList<>();
        session.request("SELECT * FROM format(CSV, 'n UInt8', '1\\nx\\ny') " + ALLOW + 2)
                .onWarning(warnings::add)
                .fetch();
        assertThat(warnings)
                .singleElement()
                .asString()
                .startsWith("2 of 3 rows were bad and left out. The first: At line 2");
    }

    @Test
    void anAggregateUnderALimitWarnsOnce() {
        List<String> warnings = new ArrayList<>();
        session.request("SELECT count() FROM format(CSV, 'n UInt8', '1\\nx\\n3\\n4') LIMIT 2 " + ALLOW + 2)
                .onWarning(warnings::add)
                .fetch();
        assertThat(warnings).singleElement().asString().startsWith("1 of 4 rows were bad");
    }

    @Test
    void aStrayQuoteNeverSwallowsTheRowsAfterIt() {
        table("n UInt8, s String");
        assertFails(
                () -> insert(ALLOW + "100 FORMAT CSV", "1,\"a\n2,b\n3,c\n"),
                ErrorCode.CANNOT_PARSE_QUOTED_STRING,
                "never closed");
        assertFails(
                () -> insert(ALLOW + "100 FORMAT CSV", "1,\"a\n2,b\n3,\"c\"\n"),
                ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "line 1");
    }

    @Test
    void aJsonRowThatIsCutShortCostsOnlyItself() {
        table("a UInt8");
        assertThat(insert(
                        ALLOW + "5 FORMAT JSONEachRow",
                        "{\"a\":1}\n{\"a\":2,\n{\"a\":3}\nnoise\n{\"a\":\"x\"}\n{\"a\" 5}\n{\"a\":6}\n{\"a"))
                .isEqualTo("(1),(3),(6)");
        assertFails(
                () -> insert(ALLOW + "5 FORMAT JSONEachRow", "[{\"a\":1},"),
                ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "array is closed");
    }

    @Test
    void theRatioCountsTheRowsSoFar() {
        String query =
                "SELECT * FROM format(TSV, 'a Int8', '1\\nx\\n3\\ny\\n5') SETTINGS input_format_allow_errors_ratio = ";
        assertThat(query(query + 0.5)).isEqualTo("(1),(3),(5)");
        assertFails(() -> query(query + 0.4), ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED, "1 bad rows of 2");
    }

    @Test
    void aLocalNotationIsNoError() {
        table("price Decimal(9, 2), day Date");
        assertThat(insert(ALLOW + "9 FORMAT CSV", "1,5;31.01.2024\nfree;01.02.2024\n2,25;02.02.2024\n"))
                .isEqualTo("(1.5,'2024-01-31'),(2.25,'2024-02-02')");
    }

    @Test
    void nullHasTheSpellingThatIsSet() {
        table("a Nullable(String), b Nullable(Int8), c UInt8 DEFAULT 9");
        assertThat(insert(
                        "SETTINGS format_csv_null_representation = 'NA' FORMAT CSV", "NA,NA,NA\n\"NA\",1,2\n\\N,3,4\n"))
                .isEqualTo("(NULL,NULL,9),('NA',1,2),('\\\\N',3,4)");
        assertThat(
                        output(
                                "SELECT NULL, (NULL, ''), [NULL] SETTINGS format_csv_null_representation = '', output_format_csv_crlf_end_of_line = 1 FORMAT CSV"))
                .asString()
                .isEqualTo(",,\"\",\"[NULL]\"\r\n");
        assertThat(output("SELECT NULL, 1 SETTINGS format_tsv_null_representation = 'nil' FORMAT TSV"))
                .asString()
                .isEqualTo("nil\t1\n");
        assertThat(
                        query(
                                "SELECT * FROM format(TSV, 'nil\\t1\\n2\\tnil') SETTINGS format_tsv_null_representation = 'nil'"))
                .isEqualTo("(NULL,1),(2,NULL)");
    }

    @Test
    void rowsOfAnyWidthNeedTheirSetting() {
        table("a UInt8, b UInt8 DEFAULT 9");
        assertThat(insert(
                        "SETTINGS input_format_csv_allow_variable_number_of_columns = 1 FORMAT CSV", "1\n2,3,4\n5,6\n"))
                .isEqualTo("(1,9),(2,3),(5,6)");
    }

    @Test
    void jsonAsStringKeepsEachObjectsText() {
        table("json String");
        assertThat(insert("FORMAT JSONAsString", "[{\"a\": \"}\"} ,\n{\"b\":[2]}]"))
                .isEqualTo("('{\"a\": \"}\"}'),('{\"b\":[2]}')");
        assertFails(
                () -> insert("FORMAT JSONAsString", "{}\n5"),
                ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "line 2",
                "a JSON object");
        assertThat(query("SELECT toTypeName(json), json.a.b::UInt8 FROM format(JSONAsObject, '{\"a\": {\"b\": 2}}')"))
                .isEqualTo("('JSON',2)");
    }
}
