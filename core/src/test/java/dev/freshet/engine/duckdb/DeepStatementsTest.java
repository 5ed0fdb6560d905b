package dev.freshet.engine.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeepStatementsTest {
    /** The list is flat in the statement, but DuckDB nests it. */
    @Test
    void anOrdinaryThreadCanRunWhatDuckDbNestsDeeply(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t ORDER BY k AS SELECT number AS k, 'x' AS s FROM numbers(3)");
            assertThat(db.rows("SELECT max(length(concat(s" + ", s".repeat(899) + "))) FROM t"))
                    .containsExactly("900");
        }
    }
}
