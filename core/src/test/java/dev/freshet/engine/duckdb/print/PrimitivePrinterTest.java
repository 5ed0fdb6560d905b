package dev.freshet.engine.duckdb.print;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrimitivePrinterTest {
    private static String print(Primitive tree) {
        return PrimitivePrinter.print(tree, argument -> "c" + argument.index());
    }

    @Test
    void aPartIsOneOperandWhateverItContains() {
        Primitive sum = Primitive.of("$1 + $2");

        assertThat(print(Primitive.of("%1 * %1 - %1", sum))).isEqualTo("((c0 + c1) * (c0 + c1) - (c0 + c1))");
        assertThat(print(Primitive.of("%s::%s", sum, Types.INT8))).isEqualTo("CAST(c0 + c1 AS TINYINT)");
        assertThat(print(Primitive.of("-%s", -1))).isEqualTo("(-(-1))");
        assertThat(print(Primitive.of("NOT %s AND true", Primitive.of("?1 OR ?2"))))
                .isEqualTo("(NOT (c0 OR c1) AND true)");
    }

    @Test
    void aPatternHasThePrecedenceOfSql() {
        assertThat(Primitive.of("$1 - $2 - -$3::BIGINT * 2 BETWEEN 1 AND 2 OR NOT $1 IS NULL AND ?2"))
                .isEqualTo(Primitive.of(
                        "((($1 - $2) - ((-($3::BIGINT)) * 2)) BETWEEN 1 AND 2) OR ((NOT ($1 IS NULL)) AND ?2)"));
    }

    @Test
    void textIsALiteralAndNeverAPattern() {
        assertThat(print(Primitive.of("concat(%s, %s)", "$1 ?2 %s')", "\0")))
                .isEqualTo("concat('$1 ?2 %s'')', ('' || chr(0) || ''))");
    }

    @Test
    void anInnerNameDoesNotHideAnOuterOne() {
        List<Term> arguments = Term.arguments(List.of(Types.INT64, Types.INT64));
        Term difference =
                arguments.get(0).named(a -> arguments.get(1).named(b -> Term.of(Types.INT64, "%s - %s", a, b)));

        assertThat(difference.value()).isEqualTo(Primitive.of("let(v1, $1, let(v0, $2, v1 - v0))"));
    }
}
