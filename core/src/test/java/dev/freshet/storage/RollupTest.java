package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RollupTest {
    @Test
    void aReplacedRowIsNotFolded(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (k UInt8, j UInt8, day Date, v UInt32) ENGINE = ReplacingMergeTree ORDER BY (k, j) TTL day + INTERVAL 1 DAY GROUP BY k SET v = sum(v)",
                    "SYSTEM STOP MERGES t",
                    "INSERT INTO t VALUES (1, 1, '2020-01-01', 1), (1, 2, '2020-01-01', 2), (1, 3, '2020-01-01', 300)",
                    "INSERT INTO t VALUES (1, 1, '2140-01-01', 10), (1, 2, '2020-01-01', 20)",
                    "ALTER TABLE t MATERIALIZE TTL");

            assertThat(db.rows("SELECT j, v FROM t FINAL ORDER BY j")).containsExactly("1\t10", "2\t320");
        }
    }
}
