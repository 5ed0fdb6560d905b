package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineErrorsTest {
    private static final String ROWS =
            "SELECT range AS a, range AS b, range AS c, range AS d, range::VARCHAR AS e FROM range";

    @Test
    void aUsersTextIsNotTakenForALackOfMemory() {
        try (Freshet db = Freshet.temporary();
                Session session = db.session()) {
            assertThatThrownBy(() ->
                            session.execute("SELECT match(toString(number), 'Allocation failure (') FROM numbers(1)"))
                    .hasMessageEndingWith("(CANNOT_COMPILE_REGEXP)");
        }
    }

    @Test
    void anInterruptThatNobodyAskedForMayBeRetried() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            SQLException interrupt = catchThrowableOfType(
                    SQLException.class, () -> statement.execute("SELECT max(hash(range)) FROM range(1000000000000)"));

            assertThat(EngineErrors.translate(interrupt).code()).isEqualTo(ABORTED);
        }
    }

    @Test
    void aTransactionThatComesTooLateForItsEngineMayBeRetried(@TempDir Path folder) {
        Engine engine = new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30);
        engine.close();

        assertThatThrownBy(() -> engine.begin(new Cancellation())).hasMessageEndingWith("(ABORTED)");
    }

    /** DuckDB's words depend on which request for memory fails, and so on the limit. */
    @ParameterizedTest
    @ValueSource(strings = {"1MB", "2MB", "3MB"})
    void aCommitThatRunsOutOfMemorySaysSoAndLeavesNothing(String limit, @TempDir Path folder) {
        try (Engine engine = new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30)) {
            engine.execute("CREATE TABLE t AS " + ROWS + "(10)");
            try (Transaction transaction = engine.begin(new Cancellation())) {
                transaction.execute("CREATE TABLE other (n INTEGER)");
                transaction.execute("INSERT INTO t " + ROWS + "(100000)");
                transaction.execute("SET GLOBAL memory_limit = '" + limit + "'");

                assertThatThrownBy(transaction::commit)
                        .isInstanceOfSatisfying(
                                QueryException.class,
                                failure -> assertThat(failure.code()).isEqualTo(MEMORY_LIMIT_EXCEEDED));
            }

            engine.execute("SET GLOBAL memory_limit = '1GB'");
            try (Transaction transaction = engine.begin(new Cancellation())) {
                assertThat(transaction.tables(null)).containsExactly("t");
            }
        }
    }
}
