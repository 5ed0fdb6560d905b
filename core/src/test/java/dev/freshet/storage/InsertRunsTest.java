package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Inserts that are too large for one run, which has a quarter of the memory. */
class InsertRunsTest {
    private static final String COLUMNS = "(id UInt64, key UInt16, text String)";
    private static final String ROWS =
            "SELECT number AS id, number * 7 % 1000 AS key, repeat('x', 1000) AS text FROM numbers(5, 200000)";

    @TempDir
    Path folder;

    private TestDatabase db;

    @BeforeEach
    void open() {
        db = new TestDatabase(folder.resolve("db"), Map.of("max_server_memory_usage", "300000000"));
        db.execute("CREATE TABLE t " + COLUMNS + " ORDER BY key");
    }

    @AfterEach
    void close() {
        db.close();
    }

    /** The rows are one block, numbered as they came, and lie in a few sorted runs. */
    private void requireRuns(String table) {
        assertThat(db.rows("SELECT count(), uniqExact(id), uniqExact(_block_number), countIf(_block_offset = id - 5),"
                        + " sum(length(text)) FROM " + table))
                .containsExactly("200000\t200000\t1\t200000\t200000000");
        assertThat(((Number) db.value(
                                "SELECT arrayCount(step -> step < 0, arrayDifference(groupArray(key))) + 1 FROM (SELECT key FROM %s LIMIT 200000)"
                                        .formatted(table)))
                        .longValue())
                .isBetween(2L, 4L);
    }

    @Test
    void numbersKeepTheirOrderOfArrival() {
        db.execute("INSERT INTO t " + ROWS);

        requireRuns("t");
    }

    @Test
    void filesKeepTheirOrderOfArrival() {
        for (String format : new String[] {"TSV", "Native"}) {
            Path file = folder.resolve(format);
            db.execute(
                    "TRUNCATE TABLE t",
                    ROWS + " INTO OUTFILE '%s' FORMAT %s".formatted(file, format),
                    "INSERT INTO t FROM INFILE '%s' FORMAT %s".formatted(file, format));

            requireRuns("t");
        }
    }

    @Test
    void parquetIsReadInRunsUnlessItHasAColumnOfRowNumbers() {
        String rows = ROWS.replace("repeat('x', 1000)", "concat(lower(hex(MD5(toString(id)))), repeat('x', 968))");
        // DuckDB holds whole pages of so wide a row group, which needs more memory, and writing them needs more still.
        db.close();
        db = new TestDatabase(folder.resolve("db"), Map.of("max_server_memory_usage", "700000000"));
        try (TestDatabase larger = new TestDatabase(folder.resolve("larger"))) {
            larger.execute(rows + " INTO OUTFILE '%s' FORMAT Parquet".formatted(folder.resolve("plain")));
        }
        db.execute("INSERT INTO t FROM INFILE '%s' FORMAT Parquet".formatted(folder.resolve("plain")));
        requireRuns("t");

        db.execute(
                "SELECT id, key, left(text, 32) AS text, -1 AS file_row_number FROM t INTO OUTFILE '%s' FORMAT Parquet"
                        .formatted(folder.resolve("own")),
                "INSERT INTO t SELECT id, key, text FROM file('%s', Parquet)".formatted(folder.resolve("own")));
        assertThat(db.rows("SELECT count() FROM t")).containsExactly("400000");
    }

    @Test
    void aTableIsCopiedWholeDespiteDeletedRows() {
        db.execute(
                "CREATE TABLE source " + COLUMNS + " ORDER BY tuple()",
                "INSERT INTO source " + ROWS,
                "INSERT INTO t SELECT * FROM source");
        requireRuns("t");

        db.execute(
                "DELETE FROM source WHERE id % 10 = 0 OR id < 1000",
                "TRUNCATE TABLE t", "INSERT INTO t SELECT * FROM source");
        assertThat(db.rows("SELECT count(), uniqExact(_block_offset), sum(id) FROM t"))
                .isEqualTo(db.rows("SELECT count(), count(), sum(id) FROM source"));
    }

    @Test
    void aRunDoesNotSeeTheRunsBeforeIt() {
        db.execute(
                "INSERT INTO t SELECT id, key, if(id - 100000 IN (SELECT id FROM t), '', text) FROM (" + ROWS + ")",
                "INSERT INTO t SELECT * FROM t");

        assertThat(db.rows("SELECT count(), sum(length(text)) FROM t")).containsExactly("400000\t400000000");
    }

    @Test
    void aFailureInTheLastRunLeavesNoRow() {
        db.execute("ALTER TABLE t ADD CONSTRAINT early CHECK id < 200004");

        assertThat(db.failure("INSERT INTO t " + ROWS)).hasMessageContaining("row 200000, id = 200004");
        assertThat(db.rows("SELECT count() FROM t")).containsExactly("0");
    }

    @Test
    void theLastRowOfAKeyWinsAcrossRuns() {
        db.execute(
                "CREATE TABLE latest " + COLUMNS + " ENGINE = ReplacingMergeTree ORDER BY key",
                "SYSTEM STOP MERGES latest",
                "SET optimize_on_insert = 0",
                "INSERT INTO latest " + ROWS);

        assertThat(db.rows("SELECT count(), min(id) FROM latest FINAL")).containsExactly("1000\t199005");
    }
}
