package dev.freshet.testing;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A database on a frozen clock, with a table for the user ann and one that is not hers. */
public abstract class AccessTestBase {
    public final FrozenClock clock = new FrozenClock("2026-03-10T10:20:00Z");
    public TestDatabase db;
    public Session ann;

    @BeforeEach
    protected void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("max_failed_logins", "5"), clock);
        db.execute(
                "CREATE TABLE orders ORDER BY id AS SELECT number AS id, if(number < 2, 'a', 'b') AS shop FROM numbers(3)",
                "CREATE TABLE salaries ORDER BY name AS SELECT 'hush' AS name, 7 AS pay",
                "CREATE USER ann");
        ann = db.login("ann", "");
    }

    @AfterEach
    protected void close() {
        db.close();
    }

    protected static List<String> rows(Session session, String query) {
        return session.execute(query).toString().lines().toList();
    }

    protected static String fails(ErrorCode code, ThrowingCallable action) {
        QueryException failure = assertThatExceptionOfType(QueryException.class)
                .isThrownBy(action)
                .actual();
        assertThat(failure).hasMessageEndingWith("(" + code + ")");
        return failure.reason();
    }

    protected static String denied(Session session, String statement) {
        return fails(ACCESS_DENIED, () -> session.execute(statement));
    }
}
