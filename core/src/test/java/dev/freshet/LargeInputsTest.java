package dev.freshet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
