package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonViewsTest {
    @Test
    void groupsOfAPathWithoutATypeAreMaintainedIncrementally(@TempDir Path folder) {
        String query = "SELECT doc.a AS a, count() AS n, max(id) AS last FROM t GROUP BY a";
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (id UInt64, doc JSON) ORDER BY id",
                    "INSERT INTO t SELECT number, concat('{\"a\":', toString(number % 50), '}') FROM numbers(1000)");
            db.stoppedView("v", "AS " + query);
            db.execute(
                    "INSERT INTO t VALUES (1000, '{\"a\":1}'), (1001, '{\"a\":\"1\"}'), (1002, '{}')",
                    "DELETE FROM t WHERE id = 999");

            db.assertEqualsQuery("v", query);
            assertThat(db.refresh("v")).doesNotContain("failed");
            db.assertEqualsQuery("v", query);
        }
    }
}
