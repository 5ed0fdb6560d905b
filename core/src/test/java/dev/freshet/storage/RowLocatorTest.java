package dev.freshet.storage;

import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** UPDATE and DELETE by a key that the table is not sorted by. An index in memory finds the rows, and changes no result. */
class RowLocatorTest {
    private static final int ROWS = 250_000;
    private static final String CREATE =
            "CREATE TABLE t ORDER BY at AS SELECT number AS at, number * 7919 % 250007 AS id, concat('k', toString(number % 50000)) AS name, toInt64(0) AS n FROM numbers("
                    + ROWS + ")";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(CREATE);
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> keys() {
        return db.rows("SELECT arrayJoin(keys) FROM system.arrangements WHERE table = 't'");
    }

    private void earnIndex(String column, String value) {
        TestDatabase.await("an index on " + column, () -> {
            db.execute("UPDATE t SET n = n WHERE " + column + " = " + value);
            return keys().contains("['" + column + "']");
        });
    }

    @Test
    void onlyATableThatIsChangedByAnotherKeyAgainAndAgainGetsAnIndex() {
        for (int i = 0; i < 5; i++) {
            db.execute("UPDATE t SET n = 1 WHERE at = " + i, "DELETE FROM t WHERE id % 9999 = " + i);
        }
        db.execute("UPDATE t SET n = 2 WHERE id = 7919");
        assertThat(keys()).isEmpty();

        earnIndex("id", "7919");
    }

    @Test
    void theSameStatementsGiveTheSameTableWithoutMemory(@TempDir Path other) {
        Random random = new Random(1);
        earnIndex("id", "0");
        earnIndex("name", "'k0'");
        try (TestDatabase plain = new TestDatabase(other, Map.of("max_view_memory_usage", "0"))) {
            plain.execute(CREATE);
            for (int round = 0; round < 80; round++) {
                // Few keys are drawn, so that rows are changed again after they have moved.
                Supplier<Integer> id = () -> random.nextInt(40) * 6007;
                String ids = Stream.generate(id).limit(12).map(String::valueOf).collect(Collectors.joining(", "));
                List<String> choices = List.of(
                        "UPDATE t SET n = n + 1 WHERE id = " + id.get(),
                        "UPDATE t SET n = n + 3, name = 'k1' WHERE id IN (" + ids + ") AND n % 2 = 0",
                        "UPDATE t SET id = " + id.get() + " WHERE name = 'k" + random.nextInt(9) + "'",
                        "UPDATE t SET n = 7 WHERE id = -1",
                        "UPDATE t SET name = hex(n) WHERE id = " + id.get(),
                        "DELETE FROM t WHERE id = " + id.get(),
                        "ALTER TABLE t DELETE WHERE id IN (" + ids + ") AND at % 5 = 0",
                        "INSERT INTO t VALUES (" + round + ", " + id.get() + ", 'k2', 9)");
                String statement = choices.get(random.nextInt(choices.size()));
                db.execute(statement);
                plain.execute(statement);
            }
            String changed = "SELECT * FROM t WHERE id % 6007 = 0 OR n != 0 ORDER BY ALL";
            assertThat(db.rows(changed)).isEqualTo(plain.rows(changed));
            assertThat(db.rows("SELECT count() FROM t")).isEqualTo(plain.rows("SELECT count() FROM t"));
            assertThat(keys()).contains("['id']");
        }
    }

    /** OPTIMIZE stores the rows anew, so they all get other numbers in DuckDB. */
    @Test
    void rowsAreFoundAfterDuckDbHasRenumberedThem() {
        earnIndex("id", "0");
        db.execute("DELETE FROM t WHERE at < 1000");
        db.execute("UPDATE t SET n = 1 WHERE id = " + 5000L * 7919 % 250007, "OPTIMIZE TABLE t");

        db.execute(
                "UPDATE t SET n = n + 2 WHERE id IN (%d, %d)".formatted(5000L * 7919 % 250007, 6000L * 7919 % 250007));
        db.execute("DELETE FROM t WHERE id = " + 7000L * 7919 % 250007);

        assertThat(db.rows("SELECT at, n FROM t WHERE n > 0 OR at = 7000 ORDER BY at"))
                .containsExactly("5000\t3", "6000\t2");
        assertThat(db.rows("SELECT count() FROM t")).containsExactly(Integer.toString(ROWS - 1001));
    }

    @Test
    void aStatementThatFailsLeavesNoTraceInTheIndex() {
        earnIndex("id", "0");

        assertThat(db.failure("UPDATE t SET id = 300000, n = intDiv(1, n) WHERE id = 7919")
                        .code())
                .isEqualTo(ILLEGAL_DIVISION);
        db.execute("UPDATE t SET n = 5 WHERE id = 300000", "UPDATE t SET n = 6 WHERE id = 7919");

        assertThat(db.rows("SELECT at, id, n FROM t WHERE n > 0")).containsExactly("1\t7919\t6");
    }
}
