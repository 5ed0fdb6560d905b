package dev.freshet.dialect;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Input of many times the usual size gives the right answer. The benchmark shows what it costs. */
class LargeInputsTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
    }

    @AfterEach
    void close() {
        db.close();
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(", "));
    }

    @Test
    void longListsOfValues() {
        db.execute(
                "CREATE TABLE t (n UInt32, s String) ORDER BY n",
                "INSERT INTO t VALUES " + list(50_000, i -> "(%d, 's%1$d')".formatted(i)));

        assertThat(db.rows("SELECT count() FROM t WHERE n IN (" + list(50_000, i -> Integer.toString(2 * i)) + ")"))
                .containsExactly("25000");
        assertThat(db.rows("SELECT count() FROM t WHERE (n, s) NOT IN (" + list(5000, i -> "(%d, 's%1$d')".formatted(i))
                        + ")"))
                .containsExactly("45000");
    }

    /** A long list is converted to the value's type and looked up, and a short one is compared member by member. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            toUInt8(number)                                    | %d                      | 1, -1, 257, 2.0, 2.5, '3', NULL, nan
            toInt8(-number)                                    | %d                      | -1, 255, 254.0, -2.0, '-3'
            toUInt64(number - 1)                               | %d                      | -1, 18446744073709551615, 2
            nullIf(number, 2)                                  | %d                      | 1, NULL, materialize(3)
            toFloat32(number / 10 + (number - 5) / (number - 5) - 1)                              | %d                      | 0.1, 0.5, -0.0, nan
            toDecimal32(number / 2, 1)                         | %d                      | 0.5, 1, 1.55, 1e30
            toDate('2024-01-01') + number                      | toDate(%d)              | '2024-01-02', toDateTime('2024-01-03 00:00:00'), toDateTime('2024-01-04 00:00:01'), '2024-01-05 10:00:00'
            toDateTime('2024-01-01', 'Asia/Tokyo') + number    | %d                      | '2024-01-01 00:00:01', 1704034802, toDate('2024-01-01'), toDateTime64('2023-12-31 15:00:03.5', 1)
            unhex(hex(number + 126))                           | 'text %d'               | '~', '\\x80'
            toFixedString(toString(number), 2)                 | 'text %d'               | '1', '2\\0', toFixedString('3', 2)
            CAST(number % 2 AS Enum8('a' = 0, 'b' = 1))        | 'text %d'               | 'b'
            (nullIf(number, 2), toString(number))              | (%d, 'x')               | (1, '1'), (2, '2'), (NULL, '2'), (3.0, '3'), (4, NULL)
            """)
    void aLongListFindsWhatAShortOneDoes(String value, String filler, String members) {
        String query = "SELECT (%s) AS x, x IN (%s), x NOT IN (%2$s) FROM numbers(6) ORDER BY number";
        String others = list(5000, i -> filler.formatted(i + 1000));

        assertThat(db.rows(query.formatted(value, others + ", " + members)))
                .isEqualTo(db.rows(query.formatted(value, filler.formatted(1000) + ", " + members)))
                .anyMatch(row -> row.endsWith("\t1\t0"));
    }

    @Test
    void aLongListServesViewsChangesAndLambdas() {
        String evens = list(6000, i -> Integer.toString(2 * i));
        String query = "SELECT n %% 3 AS k, count() AS c FROM t WHERE n IN (%s) GROUP BY k".formatted(evens);
        db.execute("CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(20000)");
        db.stoppedView("v", "AS " + query);
        db.execute("DELETE FROM t WHERE has([%s], n + 11990)".formatted(evens));
        db.restart();

        assertThat(db.rows("SELECT sum(c) FROM v")).containsExactly("5995");
        db.assertEqualsQuery("v", query);
        assertThat(db.rows("SELECT arrayFilter(x -> x IN (%s), [1, 11998])".formatted(evens)))
                .containsExactly("[11998]");
    }

    @Test
    void aBadMemberOfALongListIsReportedInItsPlace() {
        assertThat(db.failure(
                        "SELECT toDate(1) IN (" + list(2000, i -> "toDate(1)") + ",\n  toDate('soon'), toDate(2))"))
                .hasMessageContaining("'soon'")
                .hasMessageContaining("line 2, column 3");
    }

    @Test
    void aViewOfAThousandColumns() {
        String query = "SELECT c0, " + list(999, i -> "sum(c%d) AS s%1$d".formatted(i + 1)) + " FROM t GROUP BY c0";
        db.execute(
                "CREATE TABLE t (" + list(1000, i -> "c" + i + " Int32") + ") ORDER BY c0",
                "INSERT INTO t FORMAT CSV\n" + list(1000, Integer::toString));
        db.stoppedView("v", "AS " + query);
        db.execute("UPDATE t SET c999 = 1 WHERE c0 = 0", "INSERT INTO t (c0, c5) VALUES (1, 1)");

        db.assertEqualsQuery("v", query);
        db.refresh("v");
        db.assertEqualsQuery("v", query);
    }

    @Test
    void aChainOfFiftyViews() {
        db.execute("CREATE TABLE v0 ORDER BY k AS SELECT number % 10 AS k, 1 AS total FROM numbers(1000)");
        for (int i = 1; i <= 50; i++) {
            db.stoppedView("v" + i, "AS SELECT k, sum(total) AS total FROM v%d GROUP BY k".formatted(i - 1));
        }
        db.execute("INSERT INTO v0 VALUES (3, 7)");

        assertThat(db.rows("SELECT total FROM v50 WHERE k = 3")).containsExactly("107");
        db.refresh("v50");
        assertThat(db.rows("SELECT total FROM v50 WHERE k = 3 SETTINGS view_read_mode = 'stored'"))
                .containsExactly("107");
    }
}
