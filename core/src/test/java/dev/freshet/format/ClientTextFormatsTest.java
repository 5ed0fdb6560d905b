package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ClientTextFormatsTest extends FormatTestBase {
    private static final String META =
            "\"meta\": [{\"name\": \"b\", \"type\": \"String\"}, {\"name\": \"a\", \"type\": \"UInt8\"}]";

    @Test
    void metaOrdersTheFieldsAndItsTypesAreChecked() {
        table("a UInt8, b String, c UInt8 DEFAULT 5");
        assertThat(insert("FORMAT JSONCompact", "{" + META + ", \"data\": [[\"x\", 1]], \"rows\": 1}"))
                .isEqualTo("(1,'x',5)");

        table("a UInt16, b String");
        String data = "{" + META + ", \"data\": [{\"a\": 1}]}";
        assertFails(() -> insert("FORMAT JSON", data), INCORRECT_DATA, "`a` must be UInt16, not UInt8");
        assertThat(insert("SETTINGS input_format_json_validate_types_from_metadata = 0 FORMAT JSON", data))
                .isEqualTo("(1,'')");
    }

    @Test
    void theFormatJsonAlsoTakesPlainRows() {
        table("a UInt8");

        assertThat(insert("FORMAT JSON", "[{\"a\": 1}, {\"a\": 2}]")).isEqualTo("(1),(2)");
    }

    @Test
    void aBrokenDocumentInsertsNothing() {
        table("a UInt8, b String");

        assertFails(
                () -> insert("FORMAT JSON", "{" + META + ",\n\"data\": [{\"a\": 1}"),
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "line 2",
                "end of the data");
        assertFails(
                () -> insert("FORMAT JSONCompact", "{\"data\": [[1]]}"),
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "Expected 2 fields");
        assertFails(
                () -> insert("FORMAT JSONCompact", "{\"data\": [[1, 2]], " + META + "}"),
                INCORRECT_DATA,
                "cannot follow");
        assertFails(
                () -> insert("FORMAT JSONObjectEachRow", "{\"r\": {\"a\": 1}} {}"),
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "Expected the end");
        assertFails(
                () -> insert("FORMAT JSONColumns", "{\"a\": [1, 2], \"b\": [\"x\"]}"),
                INCORRECT_DATA,
                "'b' has 1 values");
        assertFails(() -> insert("FORMAT JSONStrings", "{}"), UNKNOWN_FORMAT, "JSONStrings is only for output");
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }

    @Test
    void aDocumentEndsWithItsTime() {
        assertThat(new String(output("SELECT 1 FORMAT JSON"), UTF_8))
                .containsPattern("\"statistics\":\\s+\\{\\s+\"elapsed\": \\d");
    }

    @Test
    void tskvSkipsItsMarkAndUnknownNames() {
        table("a UInt8 DEFAULT 3, b String");

        assertThat(insert("FORMAT TSKV", "tskv\tb=x=y\tz=1\na=1\n")).isEqualTo("(3,'x=y'),(1,'')");
        assertFails(() -> insert("FORMAT TSKV", "a=1\nb\n"), INCORRECT_DATA, "line 2", "name=value");
    }

    @Test
    void linesAreTakenAsTheyStand() throws IOException {
        file("log", "a\t\\N\r\n\nb");

        assertThat(query("SELECT line FROM file('log', LineAsString)")).isEqualTo("('a\\t\\\\N\\r'),(''),('b')");
    }

    @Test
    void bestEffortReadsOtherLayoutsOfATime() {
        table("t DateTime");
        String clauses = "SETTINGS date_time_input_format = '%s' FORMAT TSV";

        assertFails(() -> insert(clauses.formatted("basic"), "02/01/2024 10:00:00"), CANNOT_PARSE_DATETIME, "line 1");
        insert(clauses.formatted("best_effort"), "02/01/2024 10:00:00");
        assertThat(insert(clauses.formatted("best_effort_us"), "02/01/2024 10:00:00"))
                .isEqualTo("('2024-01-02 10:00:00'),('2024-02-01 10:00:00')");
    }

    @Test
    void aSettingWithOneBehaviorRefusesTheOther() {
        session.execute("SET input_format_null_as_default = 1");

        assertFails(
                () -> session.execute("SET input_format_null_as_default = 0"),
                NOT_IMPLEMENTED,
                "input_format_null_as_default");
    }
}
