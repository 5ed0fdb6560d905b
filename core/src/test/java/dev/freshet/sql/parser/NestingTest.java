package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Syntax;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NestingTest {
    private static final int FAR_TOO_DEEP = 20_000;

    /** The text is the start, then the opening n times, the middle, and the closing n times. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT    | (                 | 1        | )
            SELECT    | f((               | 1        | ))
            SELECT    | [                 | 1        | ]
            SELECT    | NOT               | 1        | ''
            SELECT    | -                 | a        | ''
            SELECT    | x ->              | 1        | ''
            SELECT    | plus(1,           | 1        | )
            SELECT    | f() OVER (ORDER BY| 1        | )
            SELECT    | ''                | 1        | + 1
            SELECT    | (                 | 1        | + 1 + 1 + 1)
            SELECT    | ''                | a        | [1]
            SELECT    | (SELECT 1,        | 1        | )
            SELECT a::| Array(            | Int8     | )
            ''        | (                 | SELECT 1 | )
            ''        | SELECT 1 FROM (   | SELECT 1 | )
            ''        | WITH a AS (       | SELECT 1 | ) SELECT 1
            ''        | ''                | SELECT 1 | UNION ALL SELECT 1
            SELECT 1  | ''                | FROM t   | JOIN t ON 1
            """)
    void depthIsLimitedBeforeTheStackIs(String start, String opening, String middle, String closing) {
        IntFunction<String> nested =
                depth -> start + " " + (opening + " ").repeat(depth) + middle + (" " + closing).repeat(depth);
        assertThatThrownBy(() -> Parser.query(nested.apply(FAR_TOO_DEEP))).hasMessageContaining("TOO_DEEP_RECURSION");

        int deepest = deepestAccepted(nested);
        assertThat(deepest).isGreaterThan(50);
        String printed = SqlText.of(Parser.query(nested.apply(deepest)));
        assertThat(SqlText.of(Parser.query(printed))).isEqualTo(printed);
    }

    @Test
    void longFlatListsAreNotDeep() {
        int length = 100_000;

        assertThat(Parser.rows("(1, 'a'),".repeat(length))).hasSize(length);
        assertThat(Syntax.children(Parser.expression("a = 1 OR ".repeat(length) + "b")))
                .hasSize(length + 1);
        assertThat(Syntax.children(Parser.expression("(" + "1 AS a, ".repeat(length) + ")")))
                .hasSize(length);
    }

    @Test
    void nestedBetweenCannotDoubleTheTreeWithoutEnd() {
        assertThatThrownBy(() -> Parser.expression("a" + " BETWEEN 1 AND 2".repeat(60)))
                .hasMessageContaining("TOO_BIG_AST");
    }

    private static int deepestAccepted(IntFunction<String> nested) {
        int accepted = 0;
        for (int step = Integer.highestOneBit(DepthLimiter.MAX_DEPTH); step > 0; step /= 2) {
            try {
                Parser.query(nested.apply(accepted + step));
                accepted += step;
            } catch (QueryException tooDeep) {
                assertThat(tooDeep.code()).isEqualTo(TOO_DEEP_RECURSION);
            }
        }
        return accepted;
    }
}
