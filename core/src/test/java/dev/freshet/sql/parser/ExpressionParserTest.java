package dev.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.Position;
import dev.freshet.sql.printer.ColumnNames;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import java.math.BigInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ExpressionParserTest {
    /** A column's name spells out every call, so it shows both the lowering and the naming. */
    static Stream<String> lowerings() {
        return """
                1 + 2 * 3 - a DIV b MOD c  ==>  minus(plus(1, multiply(2, 3)), modulo(intDiv(a, b), c))
                -a * -1 + +b  ==>  plus(multiply(negate(a), -1), b)
                a || b || c + 1 = d  ==>  equals(concat(a, b, plus(c, 1)), d)
                a OR b AND c AND NOT d <> e OR f  ==>  or(a, and(b, c, not(notEquals(d, e))), f)
                NOT a = b IS NULL  ==>  not(isNull(equals(a, b)))
                a IS DISTINCT FROM b  ==>  not(isNotDistinctFrom(a, b))
                a <=> b  ==>  isNotDistinctFrom(a, b)
                a BETWEEN 1 AND 2 AND b  ==>  and(and(greaterOrEquals(a, 1), lessOrEquals(a, 2)), b)
                a NOT BETWEEN 1 AND 2  ==>  or(less(a, 1), greater(a, 2))
                a NOT ILIKE 'x' OR a REGEXP 'y'  ==>  or(notILike(a, 'x'), match(a, 'y'))
                a GLOBAL NOT IN (1, 2)  ==>  notIn(a, (1, 2))
                a = ANY (SELECT 1)  ==>  in(a, _subquery_1)
                NOT EXISTS (SELECT 1)  ==>  not(exists(_subquery_1))
                a ? b : c ? d : e  ==>  if(a, b, if(c, d, e))
                CASE WHEN a THEN b END  ==>  multiIf(a, b, NULL)
                CASE a WHEN 1 THEN b ELSE c END  ==>  caseWithExpression(a, 1, b, c)
                [cast(a AS INT), CAST(a, 'text'), -1::Decimal32(2)]  ==>  [CAST(a, 'Int32'), CAST(a, 'String'), CAST(-1, 'Decimal(9, 2)')]
                t.a[1].2.1  ==>  tupleElement(tupleElement(arrayElement(t.a, 1), 2), 1)
                f(x).name  ==>  tupleElement(f(x), 'name')
                {'k': 1}  ==>  map('k', 1)
                [INTERVAL -n + 1 DAYS, INTERVAL '2' day, INTERVAL '2 day']  ==>  [toIntervalDay(plus(negate(n), 1)), toIntervalDay(2), toIntervalDay(2)]
                interval - day  ==>  minus(interval, day)
                DATE '2020-01-01' < TIMESTAMP 'x'  ==>  less(toDate('2020-01-01'), toDateTime('x'))
                EXTRACT(DAY FROM d) + extract(s, 'x')  ==>  plus(toDayOfMonth(d), extract(s, 'x'))
                TRIM(LEADING 'x' FROM s)  ==>  trimLeft(s, 'x')
                SUBSTRING(s FROM 1 FOR 2)  ==>  substring(s, 1, 2)
                POSITION('a' IN s)  ==>  position(s, 'a')
                dateDiff(DAY, a, b) + date_add(day, n)  ==>  plus(dateDiff('day', a, b), date_add(day, n))
                count(*) FILTER (WHERE a)  ==>  countIf(a)
                count(DISTINCT a) + quantile(0.5)(a)  ==>  plus(countDistinct(a), quantile(0.5)(a))
                any(a) RESPECT NULLS  ==>  any_respect_nulls(a)
                sum(a) OVER (ORDER BY b ROWS 1 PRECEDING)  ==>  sum(a) OVER (ORDER BY b ASC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
                arrayMap((x, y) -> x + y, a)  ==>  arrayMap(lambda(tuple(x, y), plus(x, y)), a)
                (1 AS a) + `b c`  ==>  plus(a, b c)
                [0xFF, 0b11, 100_000, 1e6, 1.50, .5, 1e-7, -0.0, -INF]  ==>  [255, 3, 100000, 1000000., 1.5, 0.5, 1e-7, -0., -inf]
                ['a''b', '\\xC3\\xA9\\t\\d', $t$'$$$t$, x'41']  ==>  ['a\\'b', 'é\\t\\\\d', '\\'$$', 'A']
                left(format, 1) /* a /* nested */ comment */ #! and another  ==>  left(format, 1)
                """.lines();
    }

    @ParameterizedTest
    @MethodSource("lowerings")
    void lowersToClickHousesCalls(String row) {
        String[] sides = row.split("  ==>  ", 2);

        assertThat(ColumnNames.of(Parser.expression(sides[0]))).isEqualTo(sides[1]);
    }

    @Test
    void anIntegerBeyond64BitsIsAFloatThatKeepsItsDigits() {
        assertThat(Parser.expression("18446744073709551616"))
                .isEqualTo(new Expr.Literal(0x1p64, "18446744073709551616", new Position(1, 1)));
        assertThat(((Expr.Literal) Parser.expression("-9223372036854775808")).value())
                .isEqualTo(BigInteger.valueOf(Long.MIN_VALUE));
    }

    @Test
    void childrenIncludeWindowKeysButNotTheInsideOfSubqueries() {
        Expr call = Parser.expression("f(1)(a, (SELECT b)) OVER (PARTITION BY c ORDER BY d ROWS 2 PRECEDING)");

        assertThat(Syntax.children(call)).map(SqlText::of).containsExactly("1", "a", "(SELECT b)", "c", "d", "2");
        assertThat(Syntax.children(Parser.expression("(SELECT b)"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int(11) unsigned                          | UInt32
            DOUBLE PRECISION                          | Float64
            varchar(20)                               | String
            Decimal                                   | Decimal(10, 0)
            numeric(5)                                | Decimal(5, 0)
            DateTime64                                | DateTime64(3)
            timestamp(6, 'UTC')                       | DateTime64(6, 'UTC')
            Enum('a', 'b')                            | Enum8('a' = 1, 'b' = 2)
            Enum('a' = -200, 'b')                     | Enum16('a' = -200, 'b' = -199)
            Map(TEXT, Tuple(a INT, `b c` Array(UUID)))| Map(String, Tuple(a Int32, `b c` Array(UUID)))
            AggregateFunction(quantiles(0.5,0.9), INT)| AggregateFunction(quantiles(0.5, 0.9), Int32)
            """)
    void readsTypes(String written, String name) {
        assertThat(Parser.type(written)).hasToString(name).isEqualTo(Parser.type(name));
    }
}
