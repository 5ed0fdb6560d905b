package dev.freshet.dialect;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where Freshet cannot give ClickHouse's answer, it refuses by name and gives no other. */
class UnmatchedAnswersTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void aBufferOverANullTableTakesRowsButCannotBeRead() {
        db.execute(
                "CREATE TABLE sink (n UInt8) ENGINE = Null",
                "CREATE TABLE front (n UInt8) ENGINE = Buffer(default, sink, 1, 1, 9, 1, 9, 1, 9)",
                "CREATE MATERIALIZED VIEW kept ENGINE = Log AS SELECT n FROM sink",
                "INSERT INTO front VALUES (4)");

        assertThat(db.rows("SELECT n FROM kept")).containsExactly("4");
        assertThat(db.failure("SELECT n FROM front").code()).isEqualTo(NOT_IMPLEMENTED);
    }

    @Test
    void functionsAndColumnsNameWhatTheyLack() {
        db.execute("CREATE TABLE t (day Date) ORDER BY day", "SET async_insert = 1");

        assertThat(db.failure("SELECT quantileTiming(day) FROM t")).hasMessageContaining("quantileTiming");
        assertThat(db.failure("SELECT getSetting('async_insert')")).hasMessageContaining("async_insert");
        assertThat(db.failure("SELECT multiMatchAny('x', [materialize('x\\0y')])"))
                .hasMessageContaining("zero byte");
        assertThat(db.failure("SELECT addInterval((), INTERVAL 2 DAY)")).hasMessageContaining("addInterval");
        assertThat(db.failure("SELECT formatDateTimeInJodaSyntax(now64(), 'SSSSSSSSSSS')"))
                .hasMessageContaining("nine letters S");
        assertThat(db.failure("SELECT * FROM (SELECT day FROM t GROUP BY day WITH TOTALS)"))
                .hasMessageContaining("WITH TOTALS");
    }
}
