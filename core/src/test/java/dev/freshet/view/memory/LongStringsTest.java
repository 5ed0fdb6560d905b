package dev.freshet.view.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A limit in rows says nothing of bytes. Each statement here meets 200 MB of strings, which must not come onto Java's heap. */
class LongStringsTest {
    private static final String INSERT =
            "INSERT INTO t SELECT number, concat(toString(number), repeat('x', %d)) FROM numbers(%d)";
    private static final String TOTAL = "AS SELECT count() AS n, countIf(s LIKE '7%') AS sevens FROM t";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("max_view_memory_usage", "8000000", "view_read_mode", "hybrid"));
        db.execute("CREATE TABLE t (id UInt32, s String) ORDER BY id");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> withLittleHeap(String statement) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        List<String> rows = db.rows(statement);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(150_000_000);
        return rows;
    }

    @Test
    void aChangeThatDoesNotFitIsLeftToDuckDb() {
        db.stoppedView("v", TOTAL);
        db.execute("SELECT * FROM v", INSERT.formatted(4000, 50_000));

        assertThat(withLittleHeap("SELECT * FROM v")).containsExactly("50000\t1111");
    }

    @Test
    void soIsAStageOfFewRows() {
        db.execute(INSERT.formatted(200_000, 1000));
        db.stoppedView("v", "AS SELECT id, s FROM t");

        assertThat(withLittleHeap("SELECT countIf(s LIKE '7%') FROM v")).containsExactly("111");
    }

    @Test
    void aDeletionDoesNotBringItsRowsBack() {
        db.execute(INSERT.formatted(40_000, 5001));
        db.stoppedView("v", TOTAL);
        db.execute("SELECT * FROM v");

        withLittleHeap("DELETE FROM t WHERE id != 7");

        assertThat(db.rows("SELECT * FROM v")).containsExactly("1\t1");
    }

    @Test
    void stringsThatAQueryBuildsAreLeftToDuckDb() {
        db.execute(INSERT.formatted(10_000, 100));
        db.stoppedView("v", "AS SELECT id, s FROM t");

        assertThat(withLittleHeap("SELECT countIf(concat(a.s, b.s) LIKE '7%') FROM v AS a, v AS b"))
                .containsExactly("1100");
    }

    @Test
    void soAreThoseOfAnExpressionThatMemoryLacks() {
        db.execute(INSERT.formatted(10_000, 100));
        db.stoppedView("v", "AS SELECT id, s FROM t");
        db.execute("DELETE FROM t WHERE id = 0");

        assertThat(withLittleHeap("SELECT count() FROM (SELECT repeat(s, 200) AS r FROM v) WHERE r LIKE '7%'"))
                .containsExactly("11");
    }
}
