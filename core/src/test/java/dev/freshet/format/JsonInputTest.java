package dev.freshet.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest extends FormatTestBase {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":1,\"s\":\"}\\\"\"}\n{\"a\":2}\n",
                "\uFEFF{\"s\":\"}\\\"\", \"extra\":[{}],\r\n \"a\":1} , {\"A\":\"2\",\"s\":null}",
                "[\n {\"a\":1,\"s\":\"}\\\"\"},\n {\"a\":2}\n]\n"
            })
    void objectsMayBeLaidOutInAnyWay(String data) {
        table("a UInt8, s String DEFAULT 'none'");

        assertThat(insert("FORMAT JSONEachRow", data)).isEqualTo("(1,'}\"'),(2,'none')");
    }

    @Test
    void numbersKeepAllTheirDigits() {
        table("d Decimal(38, 9), u UInt64, a Array(Decimal(38, 9)), s String");

        assertThat(insert("FORMAT JSONEachRow", """
                {"d":12345678901234567890.123456789,"u":18446744073709551615,"a":[12345678901234567890.123456789],"s":1.50}"""))
                .isEqualTo(
                        "(12345678901234567890.123456789,18446744073709551615,[12345678901234567890.123456789],'1.50')");
    }

    @Test
    void nestedValuesFillCompositesAndStrings() {
        table("m Map(String, String), p Tuple(x Int8, y Nullable(Date)), q Tuple(Int8, String), s String, b UInt8");

        assertThat(insert("FORMAT JSONEachRow", """
                {"m":{"é":[1, 2]},"p":{"z":{},"x":1},"q":[1,"a"],"s":{"é": [1.0]},"b":true}
                {}"""))
                .isEqualTo("({'é':'[1, 2]'},(1,NULL),(1,'a'),'{\"é\": [1.0]}',1),({},(0,NULL),(0,''),'',0)");
    }

    @Test
    void nullIsNotAnOmittedKey() {
        table("n Nullable(Int8) DEFAULT 7");

        assertThat(insert("FORMAT JSONEachRow", "{} {\"n\":null} {\"n\":1}")).isEqualTo("(7),(NULL),(1)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a":1.5}       | CANNOT_PARSE_INPUT_ASSERTION_FAILED | column `a`: Cannot parse '1.5'
            {"l":[1,"x"]}   | CANNOT_PARSE_INPUT_ASSERTION_FAILED | column `l`: Cannot parse 'x'
            {"l":{}}        | CANNOT_PARSE_INPUT_ASSERTION_FAILED | found an object
            {"a":1 "l":[]}  | CANNOT_PARSE_INPUT_ASSERTION_FAILED | not valid JSON
            {"a":1          | CANNOT_PARSE_INPUT_ASSERTION_FAILED | never closed
            [{"a":1}        | CANNOT_PARSE_INPUT_ASSERTION_FAILED | before its array is closed
            a,b             | CANNOT_PARSE_INPUT_ASSERTION_FAILED | Expected a JSON object
            {"a":1,"a":2}   | INCORRECT_DATA                      | twice
            {"z":1}         | INCORRECT_DATA                      | 'z'
            """)
    void aBadRowGivesItsLine(String row, ErrorCode code, String cause) {
        table("a Int8, l Array(Int8)");

        assertFails(
                () -> insert("SETTINGS input_format_skip_unknown_fields = 0 FORMAT JSONEachRow", "{\n\"a\":1}\n" + row),
                code,
                "At line 3",
                cause);
        assertThat(query("SELECT count() FROM t")).isEqualTo("(0)");
    }
}
