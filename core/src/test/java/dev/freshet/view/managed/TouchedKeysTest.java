package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When two days of 500 change, a refresh reads those days and rewrites only their rows. */
class TouchedKeysTest {
    private static final int ROWS_A_DAY = 400;

    @TempDir
    static Path folder;

    private static TestDatabase db;
    private static int nextDay = 10;

    @BeforeAll
    static void open() {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE calls (id UInt32, ts DateTime, day Date, slot Nullable(UInt32), ms UInt32) ORDER BY id",
                """
                INSERT INTO calls SELECT number, toDateTime('2024-01-01 00:00:00') + number * 216 AS ts, toDate(ts),
                    intDiv(number, 400), number * 7919 % 1000 FROM numbers(200000)""",
                "CREATE TABLE rates ORDER BY day AS SELECT DISTINCT day, toDayOfMonth(day) AS rate FROM calls");
    }

    @AfterAll
    static void close() {
        db.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2   | SELECT day, count(), sum(ms) FROM calls GROUP BY day
            2   | SELECT toDate(ts) AS d, max(ms), sum(ms / 4) FROM calls GROUP BY d
            4   | SELECT slot, quantileExact(0.9)(ms) FROM calls GROUP BY slot
            2   | SELECT day, sum(ms / 4 * rate) FROM calls JOIN rates USING day GROUP BY day
            800 | SELECT id, sum(ms) OVER (PARTITION BY toDate(ts) ORDER BY id) FROM calls
            6   | SELECT day, id FROM calls ORDER BY ms DESC, id LIMIT 3 BY day
            """)
    void inTheRowsThatAreRead(int mostWritten, String query) {
        db.execute("DROP VIEW IF EXISTS v");
        db.stoppedView("v", "AS " + query);
        nextDay++;
        db.execute("DELETE FROM calls WHERE slot IN (%d, %d) AND ms > 900".formatted(nextDay, nextDay + 400));

        assertThat(db.refresh("v")).startsWith("Incremental");

        assertThat(db.logged("v", "read_rows")).isBetween(40L, 4L * ROWS_A_DAY);
        assertThat(db.logged("v", "written_rows")).isBetween(2L, (long) mostWritten);
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1\t");
    }

    @Test
    void aChangedDimensionRowReadsOnlyItsOwnDay() {
        db.stoppedView(
                "billed", "AS SELECT rate, sum(ms) FROM calls JOIN rates ON toDate(ts) = rates.day GROUP BY rate");
        db.execute("UPDATE rates SET rate = 99 WHERE day = '2024-06-01'");

        assertThat(db.refresh("billed")).startsWith("Incremental");

        assertThat(db.logged("billed", "read_rows")).isBetween((long) ROWS_A_DAY, 2L * ROWS_A_DAY);
        assertThat(db.rows("CHECK VIEW billed").get(0)).startsWith("1\t");
    }

    @Test
    void aMaximumThatStaysMovesNothingAboveIt() {
        db.stoppedView("slowest", "AS SELECT id FROM calls WHERE ms = (SELECT max(ms) FROM calls)");
        db.execute("INSERT INTO calls (id, ms) VALUES (900000, 5)");

        assertThat(db.refresh("slowest")).startsWith("Incremental");

        assertThat(db.logged("slowest", "read_rows")).isLessThan(10);
    }
}
