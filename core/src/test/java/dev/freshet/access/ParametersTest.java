package dev.freshet.access;

import static dev.freshet.error.ErrorCode.BAD_QUERY_PARAMETER;
import static dev.freshet.error.ErrorCode.UNKNOWN_QUERY_PARAMETER;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.AccessTestBase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Query parameters are values, never SQL. */
class ParametersTest extends AccessTestBase {
    private Result run(String sql, String value) {
        try (Session session = db.newSession()) {
            return session.request(sql).parameter("p", value).fetch();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            String                        | a\\'b\\tc'') OR 1 --       | a\\'b\\tc\\'\\') OR 1 --
            Nullable(String)              | \\N                        | \\N
            LowCardinality(String)        | x                          | x
            UInt64                        | 18446744073709551615       | 18446744073709551615
            Bool                          | 1                          | true
            Decimal(20, 2)                | 123456789012345678.91      | 123456789012345678.91
            Date                          | 2024-02-29                 | 2024-02-29
            DateTime                      | 1700000000                 | 2023-11-14 22:13:20
            DateTime64(3)                 | 1700000000.123             | 2023-11-14 22:13:20.123
            Array(Nullable(String))       | ['x','y\\'',NULL]          | ['x','y\\'',NULL]
            Map(String, UInt8)            | {'k':1}                    | {'k':1}
            Tuple(UInt8, String)          | (1,'a')                    | (1,'a')
            """)
    void aValueHasItsDeclaredType(String type, String given, String printed) {
        Result result = run("SELECT {p:%s}".formatted(type), given);

        assertThat(result.toString()).isEqualTo(printed + "\n");
        assertThat(result.columnTypes()).containsExactly(type);
    }

    @Test
    void aParameterStandsWhereverAValueOrANameCan() {
        assertThat(run("SELECT id FROM orders WHERE id IN {p:Array(UInt8)} ORDER BY id", "[0,2,7]"))
                .hasToString("0\n2\n");
        assertThat(run("SELECT id FROM orders ORDER BY id LIMIT {p:UInt8}", "1"))
                .hasToString("0\n");
        assertThat(run("SELECT {p:Identifier}.id FROM {p:Identifier} ORDER BY 1 LIMIT 1", "orders"))
                .hasToString("0\n");
        run("INSERT INTO orders VALUES (9, {p:String})", "it's");
        run("CREATE MATERIALIZED VIEW v AS SELECT id FROM orders WHERE shop = {p:String}", "it's");
        run("ALTER USER ann IDENTIFIED BY {p:String}", "secret");
        db.restart();

        assertThat(db.rows("SELECT * FROM v")).containsExactly("9");
        db.login("ann", "secret");
    }

    @Test
    void aScriptCanSetOne() {
        List<String> results = new ArrayList<>();

        ann.script("SET param_n = 4, param_list = [1, 2]; SELECT {n:UInt8} + length({list:Array(UInt8)})")
                .forEach(request -> results.add(request.fetch().toString()));

        assertThat(results).containsExactly("", "6\n");
    }

    @Test
    void anIntegerDoesNotWrap() {
        fails(BAD_QUERY_PARAMETER, () -> run("SELECT * FROM orders WHERE id = {p:UInt8}", "256"));
        fails(BAD_QUERY_PARAMETER, () -> run("SELECT * FROM orders WHERE id IN {p:Array(UInt8)}", "[1,258]"));
    }

    @Test
    void aBadOrMissingValueIsNamed() {
        assertThat(fails(BAD_QUERY_PARAMETER, () -> run("SELECT {p:Nullable(UInt8)}", "1 OR 1")))
                .contains("`p`", "UInt8");
        fails(BAD_QUERY_PARAMETER, () -> run("SELECT {p:String}", "a\\"));
        fails(UNKNOWN_QUERY_PARAMETER, () -> run("SELECT {other:UInt8}", "1"));
        fails(UNKNOWN_TABLE, () -> run("SELECT * FROM {p:Identifier}", "orders`; DROP TABLE orders --"));
    }
}
