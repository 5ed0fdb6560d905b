package dev.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.error.ErrorCode;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT a day, b first, FROM table user          | SELECT a AS day, b AS first FROM table AS user
            FROM t SELECT a                                 | SELECT a FROM t
            SELECT DISTINCT ON (k) TOP 2 a FROM t           | SELECT a FROM t LIMIT 1 BY k LIMIT 2
            SELECT a OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY    | SELECT a LIMIT 1, 2
            SELECT a LIMIT after BY until                   | SELECT a LIMIT `after` BY `until`
            SELECT a LIMIT after(2)                         | SELECT a LIMIT AFTER 2
            SELECT 1 FROM a, b ANTI JOIN c USING k          | SELECT 1 FROM a CROSS JOIN b LEFT ANTI JOIN c USING (k)
            SELECT 1 EXCEPT SELECT 2 INTERSECT SELECT 3     | SELECT 1 EXCEPT ALL (SELECT 2 INTERSECT ALL SELECT 3)
            UPDATE t SET a = 1 WHERE b SETTINGS s = 1       | ALTER TABLE t UPDATE a = 1 WHERE b SETTINGS s = '1'
            DELETE FROM t WHERE b                           | ALTER TABLE t DELETE WHERE b
            ALTER TABLE t MODIFY TTL a, b, RESET SETTING s  | ALTER TABLE t (MODIFY TTL a, b), (RESET SETTING s)
            CREATE TABLE t (n Nested(a INT), b INT NULL)    | CREATE TABLE t (`n.a` Array(Int32), b Nullable(Int32))
            CREATE TABLE t (a INT CODEC(ZSTD(1)) PRIMARY KEY) | CREATE TABLE t (a INT) PRIMARY KEY a
            SHOW CREATE MATERIALIZED VIEW d.v               | SHOW CREATE d.v
            SHOW MATERIALIZED VIEWS IN d NOT LIKE 'a%'      | SHOW MATERIALIZED VIEWS FROM d WHERE name NOT LIKE 'a%'
            DROP MATERIALIZED VIEW v NO DELAY;;             | DROP VIEW v SYNC
            EXPLAIN REFRESH MATERIALIZED VIEW v             | EXPLAIN REFRESH v
            INSERT INTO TABLE t FORMAT Values (1) (DEFAULT) | INSERT INTO t VALUES (1), (default)
            """)
    void spellingsOfOneStatementGiveOneTree(String one, String other) {
        assertThat(shapeWithoutText(one)).isEqualTo(shapeWithoutText(other));
    }

    private static String shapeWithoutText(String sql) {
        Command command = Parser.command(sql);
        return RoundTrip.shape(command.statement()) + command.settings();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            -- nothing                                      | SYNTAX_ERROR             | expected a statement
            SELECT 1; SELECT 2                              | SYNTAX_ERROR             | only one statement
            SELECT (1 + ) FROM t                            | SYNTAX_ERROR             | found ')', expected an expression (at line 1, column 13)
            SELECT FROM t                                   | SYNTAX_ERROR             | found 'FROM'
            SELECT 'a                                       | SYNTAX_ERROR             | not closed
            SELECT 1 /* a                                   | SYNTAX_ERROR             | not closed
            SELECT '\\x4'                                   | SYNTAX_ERROR             | two hex digits
            SELECT 1 FROM a JOIN b                          | SYNTAX_ERROR             | ON or USING
            SELECT 1 UNION SELECT 2                         | EXPECTED_ALL_OR_DISTINCT | UNION ALL
            SELECT TOP 1 a LIMIT AFTER a                    | TOP_AND_LIMIT_TOGETHER   | TOP
            SELECT a LIMIT 1 OFFSET 1 AFTER a               | NOT_IMPLEMENTED          | OFFSET
            SELECT a LIMIT 1 UNTIL a WITH TIES              | NOT_IMPLEMENTED          | WITH TIES
            SELECT a LIMIT 0.5 AFTER a                      | NOT_IMPLEMENTED          | fractional
            SELECT CAST(a, 'Strng')                         | UNKNOWN_TYPE             | column 16
            SELECT a::Array(Int256)                         | NOT_IMPLEMENTED          | Int256
            SELECT a::Nullable(Array(Int8))                 | ILLEGAL_TYPE_OF_ARGUMENT | inside Nullable
            SELECT a::Enum8('a' = 200)                      | ARGUMENT_OUT_OF_BOUND    | Enum8
            SELECT a ORDER BY 1 COLLATE 'en'                | NOT_IMPLEMENTED          | COLLATE
            CREATE QUOTA q                                  | NOT_IMPLEMENTED          | CREATE QUOTA
            CREATE MATERIALIZED VIEW v REFRESH TO t         | SYNTAX_ERROR             | EVERY
            ALTER TABLE t UPDATE a = 1 IN PARTITION 2 WHERE 1 | NOT_IMPLEMENTED        | IN PARTITION
            """)
    void reportsWhatIsWrong(String sql, ErrorCode code, String detail) {
        assertThatThrownBy(() -> Parser.command(sql))
                .hasMessageContaining(detail)
                .hasMessageEndingWith("(" + code + ")");
    }

    @Test
    void settingsAfterFormatBelongToTheCommand() {
        Command command = Parser.command("SELECT 1 SETTINGS a = 1 INTO OUTFILE 'f' APPEND FORMAT CSV SETTINGS b = 'x'");

        assertThat(command.settings()).isEqualTo(Map.of("b", "x"));
        assertThat(command.format()).isEqualTo("CSV");
        assertThat(command.outfile()).isEqualTo(new Command.Outfile("f", true, false));
    }

    @Test
    void dataAfterFormatIsNotReadAsSql() {
        Command command = Parser.command("INSERT INTO t (a) SETTINGS s = 1 FORMAT CSV \r\n\n it's; /*");

        assertThat(source(command)).isEqualTo(new Statement.Data("CSV", "\n it's; /*"));
        assertThat(command.settings()).isEqualTo(Map.of("s", "1"));
        assertThat(source(Parser.command("INSERT INTO t VALUES"))).isEqualTo(new Statement.Rows(List.of()));
    }

    @Test
    void aScriptGivesItsStatementsUpToAnError() {
        Iterator<Command> script = Parser.script("""
                \uFEFF; -- nothing yet
                INSERT INTO t FORMAT CSV
                a;'b

                INSERT INTO t FORMAT TSV c;
                SELECT 1 +;
                SELECT 2""");

        assertThat(source(script.next())).isEqualTo(new Statement.Data("CSV", "a;'b\n"));
        assertThat(source(script.next())).isEqualTo(new Statement.Data("TSV", "c"));
        assertThatThrownBy(script::next).hasMessageContaining("line 6, column 11");
        assertThat(script.hasNext()).isFalse();
    }

    @Test
    void theDataOffsetIsKnownOnlyOnceTheHeaderIsWhole() {
        String header = "INSERT INTO format (`a`) SETTINGS s = 'FORMAT x' FORMAT CSVWithNames \r\n";
        String text = header + "'a\n";

        for (int length = 0; length <= text.length(); length++) {
            assertThat(Parser.dataOffset(text.substring(0, length)))
                    .isEqualTo(length < header.length() ? OptionalInt.empty() : OptionalInt.of(header.length()));
        }
        assertThat(Parser.dataOffset("INSERT INTO t FORMAT Values (1)")).isEmpty();
        assertThat(Parser.dataOffset("SELECT 1 FORMAT CSV\n")).isEmpty();
    }

    @Test
    void onlyASemicolonOutsideStringsAndCommentsCompletesTheText() {
        assertThat(List.of("SELECT 1;", "SELECT ';' ; -- done")).allMatch(Parser::isComplete);
        assertThat(List.of("", "SELECT ';", "SELECT 1 -- ;", "SELECT 1; /* ;", "SELECT 1; SELECT"))
                .noneMatch(Parser::isComplete);
    }

    private static Statement.Source source(Command command) {
        return ((Statement.Insert) command.statement()).source();
    }
}
