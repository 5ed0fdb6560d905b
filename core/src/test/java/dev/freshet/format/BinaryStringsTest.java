package dev.freshet.format;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Strings that are not UTF-8, at the edges of the formats. {@link RoundTripTest} has them go out and come back. */
class BinaryStringsTest extends FormatTestBase {
    private String latin(String query) {
        return new String(output(query), ISO_8859_1);
    }

    @Test
    void textFormatsWriteTheBytesThemselves() {
        String query = "SELECT unhex('61FFFE') AS s, [s] AS a ";

        assertThat(latin(query + "FORMAT TSV")).isEqualTo("aÿþ\t['aÿþ']\n");
        assertThat(latin(query + "FORMAT CSV")).isEqualTo("\"aÿþ\",\"['aÿþ']\"\n");
        assertThat(latin(query + "FORMAT JSONEachRow")).isEqualTo("{\"s\":\"aÿþ\",\"a\":[\"aÿþ\"]}\n");
        assertThat(latin(query + "FORMAT JSONCompact")).contains("[\"a\\uDCFF\\uDCFE\", [\"a\\uDCFF\\uDCFE\"]]");
        assertThat(new String(
                        output(query + "SETTINGS output_format_json_validate_utf8 = 1 FORMAT JSONCompactEachRow"),
                        UTF_8))
                .isEqualTo("[\"a\uFFFD\", [\"a\uFFFD\"]]\n");
    }

    @Test
    void escapesGiveAnyBytesButRawOnesNeedASetting() {
        table("s String, f FixedString(3), a Array(String)");
        insert("FORMAT TSV", "é\\xFF\t\\x80é\t['\\xFE']\n");
        insert("FORMAT Values", "('é\\xFF', '\\x80é', ['\\xFE'])");

        assertThat(query("SELECT hex(s), hex(f), hex(a[1]), count() FROM t GROUP BY ALL"))
                .isEqualTo("('C3A9FF','80C3A9','FE',2)");
        assertFails(() -> insert("FORMAT TSV", "\t\\x80\\x81é\t[]\n"), TOO_LARGE_STRING_SIZE, "4 bytes");
        assertFails(
                () -> insert("FORMAT TSV", "é\\xFF\t\t[]\n".getBytes(ISO_8859_1)),
                INCORRECT_DATA,
                "input_format_encoding");
    }

    @Test
    void parquetColumnsAreTextUnlessAValueIsNot() throws SQLException {
        parquet("other.parquet", "SELECT '\\xFF'::BLOB AS b, ['a\\x80'::BLOB] AS l, 'x' || chr(1114111) AS mark");
        session.execute("SELECT *, lower('A') AS plain FROM file('other.parquet') INTO OUTFILE 'own.parquet'");

        assertThat(query("SELECT hex(b), hex(l[1]), hex(mark), length(mark) FROM file('other.parquet')"))
                .isEqualTo("('FF','6180','78F48FBFBF',5)");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                java.sql.Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT concat_ws(' ', typeof(b), hex(b), typeof(l), hex(l[1]), typeof(mark), hex(mark), typeof(plain)) FROM '"
                                + folder.resolve("own.parquet") + "'")) {
            assertThat(row.next()).isTrue();
            assertThat(row.getString(1)).isEqualTo("BLOB FF BLOB[] 6180 VARCHAR 78F48FBFBF VARCHAR");
        }
    }

    @Test
    void parquetRefusesAMapWithAKeyTwice() {
        assertFails(() -> output("SELECT map(1, 1, 1, 2) FORMAT Parquet"), BAD_ARGUMENTS, "key twice");
    }
}
