package dev.freshet.sql.printer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.parser.RoundTrip;
import dev.freshet.sql.tree.Command;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SqlTextTest {
    static List<Path> cases() throws IOException, URISyntaxException {
        try (Stream<Path> files =
                Files.walk(Path.of(SqlTextTest.class.getResource("/cases").toURI()))) {
            return files.filter(file -> file.toString().endsWith(".sql"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyStatementOfTheCasesSurvivesPrinting(Path file) throws IOException {
        String script = Files.readString(file)
                .replaceAll(
                        "(?m)^.*(serverError (SYNTAX_ERROR|UNKNOWN_TYPE)|REFRESH .*serverError BAD_ARGUMENTS) .*$", "");
        List<Command> commands = new ArrayList<>();
        Parser.script(script).forEachRemaining(commands::add);

        assertThat(commands).isNotEmpty().allSatisfy(RoundTrip::assertSurvives);
    }

    static Stream<String> awkwardStatements() {
        return """
                SELECT -(1), - -1, -(-x), -(1[1]), (-1)[1], (-x)[1], 1 - -1, -inf, nan, 1.50, 1e400, 99999999999999999999
                SELECT (a AND b) AND c, a AND (b OR c), `and`(a), `not`(a, b), plus(1), (NOT a) = b, (a IS NULL) IS NULL
                SELECT tuple(1), tuple(), (1,), [], x IN (1), x IN t, x IN (1 AS a), (1 AS a) AS b, (x -> x) AS f
                SELECT (x, y) -> (x AS z), () -> 1, dateDiff(`day`, a, b), CAST(x AS a, 'Int8'), CAST(x, t), t.1.2
                SELECT 'it''s \\\\ \\n \\d \\a', `a``b`, "a.b".c, {p:Array(Enum8('a' = 1))}, {'k': [1]}, 5xx, a$b
                SELECT t.* EXCEPT (a, b) REPLACE (a + 1 AS c), count(t.*), count(DISTINCT *), f(SELECT 1)
                SELECT * EXCEPT SELECT 1
                SELECT q(0.5)(DISTINCT x) OVER (w PARTITION BY a ORDER BY b DESC NULLS FIRST RANGE (1 AS n) PRECEDING) WINDOW w AS ()
                (SELECT 1 UNION ALL SELECT 2) INTERSECT (SELECT 3 EXCEPT DISTINCT SELECT 4) UNION DISTINCT SELECT 5
                SELECT ((SELECT 1) UNION ALL (SELECT 2)), ((SELECT 1) + 1)
                SELECT 1 FROM a, b ANY LEFT JOIN c USING x, y LEFT ARRAY JOIN z w SEMI JOIN plus(1, 2) f ON 1 JOIN d e FINAL ON 1
                SELECT DISTINCT ON (a) TOP 3 WITH TIES a GROUP BY GROUPING SETS (a, (), ((a, b))) WITH TOTALS ORDER BY ALL
                SELECT a GROUP BY CUBE(a, b) QUALIFY 1 ORDER BY a WITH FILL FROM 1 TO 2 STEP 3 INTERPOLATE (a, b AS b + 1)
                SELECT 1 LIMIT 1, 2 BY a OFFSET 3 SETTINGS a = '007', b = -1, c = 0.5, d = true, e = 'x', f = ''
                SELECT 1 LIMIT 2 AFTER a ALL UNTIL b
                CREATE TABLE IF NOT EXISTS t (a DEFAULT 1, index Int8, n Nested(x Int8)) ORDER BY tuple((a, b)) TTL a, b WHERE c
                CREATE OR REPLACE TABLE t AS d.other ENGINE = Null COMMENT 'c'
                CREATE MATERIALIZED VIEW v (index, type, constraint, primary) CLUSTER BY (a) SETTINGS target_lag = 1 AS SELECT 1
                CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY (a AS b) POPULATE AS SELECT 1 COMMENT 'c'
                """.lines();
    }

    @ParameterizedTest
    @MethodSource("awkwardStatements")
    void awkwardTreesSurvivePrinting(String sql) {
        RoundTrip.assertSurvives(Parser.command(sql));
    }

    static Stream<String> keywords() {
        return Keywords.words("""
                after all and any array as asc between both by case columns comment cube current date day default
                distinct div end except false fetch filter final first format from group grouping if in inf interval
                is join left limit mod nan not null offset on or order over partition range recursive replace rollup
                rows sample select sets settings strict table to top true ttl union until values when where with""").stream().sorted();
    }

    @ParameterizedTest
    @MethodSource("keywords")
    void aKeywordSurvivesAsAnyKindOfName(String keyword) {
        String sql = """
                CREATE MATERIALIZED VIEW # TO # (#) CLUSTER BY (#) ORDER BY (#, #) TTL #, # SETTINGS # = 1 AS
                WITH # AS (SELECT #), # AS #
                SELECT #, 1 AS #, #.#, # - 1, f(#), trim(#), # -> #, a IN #, a = #((SELECT 1)), * EXCEPT (#), {#:Int8},
                    f() OVER #, f() OVER (# PARTITION BY # ORDER BY # ROWS # PRECEDING), (SELECT #(1) GROUP BY #(1))
                FROM # AS # JOIN #(1) USING (#) ARRAY JOIN # WHERE # GROUP BY # ORDER BY # LIMIT # BY # LIMIT # AFTER #
                """;
        RoundTrip.assertSurvives(Parser.command(sql.replace("#", "`" + keyword + "`")));
    }

    @Test
    void laysATableOutAsClickHouseDoes() {
        String shown = """
                CREATE TABLE shop.t
                (
                    `a` Int8 DEFAULT 1 COMMENT 'x' TTL d + toIntervalDay(1),
                    `d` Date,
                    CONSTRAINT c CHECK (a > 0) AND (d IN (1, 2))
                )
                ENGINE = SummingMergeTree(a)
                PARTITION BY toYYYYMM(d)
                PRIMARY KEY d
                ORDER BY (d, -CAST(d, 'Int32'))
                TTL d + toIntervalDay(1) WHERE a = 1
                SETTINGS index_granularity = 8192
                COMMENT 'hi'""";

        assertThat(SqlText.of(Parser.command(shown).statement())).isEqualTo(shown);
    }

    @Test
    void laysAManagedViewOutAClauseToALine() {
        String shown = """
                CREATE MATERIALIZED VIEW shop.v (day, n)
                CLUSTER BY (day)
                SETTINGS target_lag = 1
                AS SELECT
                    day,
                    count() AS n
                FROM shop.t AS t
                LEFT JOIN
                (
                    SELECT 1 AS a
                ) AS u USING (a)
                GROUP BY day""";

        assertThat(SqlText.of(Parser.command(shown).statement())).isEqualTo(shown);
    }
}
