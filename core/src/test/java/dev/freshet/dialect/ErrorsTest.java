package dev.freshet.dialect;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An error has ClickHouse's code, the place and the cause, in Freshet's own words. */
class ErrorsTest {
    private static final Pattern ENGINE_TEXT = Pattern.compile("(?i:duckdb)|Error:|LINE \\d|\\bs\\d+\\.c\\d+|java\\.");

    private static TestDatabase db;

    @BeforeAll
    static void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE t (id UInt32, text String, price Decimal(9, 2), maybe Nullable(Int32)) ORDER BY id",
                "INSERT INTO t VALUES (0, '12', 1.5, 1), (1, 'twelve', 9999999.99, NULL)",
                "CREATE VIEW plain AS SELECT id FROM t");
        db.stoppedView("v", "AS SELECT text, count() AS n FROM t GROUP BY text");
    }

    @AfterAll
    static void close() {
        db.close();
    }

    private static QueryException failure(String statement, ErrorCode code) {
        QueryException failure = db.failure(statement);
        assertThat(failure)
                .hasMessageStartingWith("Code: " + code.number() + ". DB::Exception: ")
                .hasMessageEndingWith("(" + code + ")");
        assertThat(failure.getMessage()).doesNotContainPattern(ENGINE_TEXT);
        return failure;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT id FROM t WHERE )                | SYNTAX_ERROR                   | 24
            SELECT id, nothing FROM t               | UNKNOWN_IDENTIFIER             | 12
            SELECT id FROM nowhere                  | UNKNOWN_TABLE                  | 16
            SELECT id FROM nowhere.t                | UNKNOWN_DATABASE               | 16
            SELECT nothing(id) FROM t               | UNKNOWN_FUNCTION               | 8
            SELECT sum(text) FROM t                 | ILLEGAL_TYPE_OF_ARGUMENT       | 8
            SELECT text, count() FROM t GROUP BY id | NOT_AN_AGGREGATE               | 8
            CREATE TABLE u (id Nothing32)           | UNKNOWN_TYPE                   | 20
            INSERT INTO t (id) VALUES ('x')         | CANNOT_PARSE_TEXT              | 28
            INSERT INTO t (nothing) VALUES (1)      | NO_SUCH_COLUMN_IN_TABLE        | 16
            """)
    void aMistakeInTheTextIsPlaced(String statement, ErrorCode code, int column) {
        assertThat(failure(statement, code).position()).isEqualTo(new Position(1, column));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT toInt32(text) FROM t                                      | CANNOT_PARSE_TEXT                     | twelve
            SELECT sum(toInt32(text)) FROM t                                 | CANNOT_PARSE_TEXT                     | twelve
            SELECT intDiv(5, id) FROM t                                      | ILLEGAL_DIVISION                      | zero
            SELECT 5 % (number - 3000000) FROM numbers(3000001) FORMAT Null  | ILLEGAL_DIVISION                      | zero
            SELECT CAST(maybe AS Int32) FROM t                               | CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN | NULL
            SELECT (SELECT id FROM t)                                        | INCORRECT_RESULT_OF_SCALAR_SUBQUERY   | more than one row
            INSERT INTO t (id) SELECT toUInt32(text) FROM t                  | CANNOT_PARSE_TEXT                     | twelve
            UPDATE t SET maybe = intDiv(1, id) WHERE 1                       | ILLEGAL_DIVISION                      | zero
            """)
    void aFailureOnTheDataGivesItsCause(String statement, ErrorCode code, String cause) {
        assertThat(failure(statement, code)).hasMessageContaining(cause);
        assertThat(db.rows("SELECT id, maybe FROM t ORDER BY id")).containsExactly("0\t1", "1\t\\N");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO v VALUES ('a', 1)",
                "INSERT INTO plain VALUES (1)",
                "UPDATE v SET n = 0 WHERE 1",
                "ALTER TABLE v DELETE WHERE 1",
                "DELETE FROM v WHERE 1",
                "TRUNCATE TABLE v"
            })
    void aViewCannotBeWrittenTo(String statement) {
        assertThat(failure(statement, NOT_IMPLEMENTED)).hasMessageContaining("is a view, and cannot be written to");
        assertThat(db.rows("SELECT * FROM v ORDER BY text")).containsExactly("12\t1", "twelve\t1");
    }

    @Test
    void aTableCannotBeDroppedFromUnderItsView() {
        assertThat(failure("DROP TABLE t", HAVE_DEPENDENT_OBJECTS)).hasMessageContaining("default.v");
    }
}
