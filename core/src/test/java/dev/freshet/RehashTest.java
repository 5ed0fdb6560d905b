package dev.freshet;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.session.Instance;
import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The last release hashed passwords with fewer rounds. */
class RehashTest {
    private static final String PASSWORD = "a test's password";

    private static int storedRounds(Path folder) {
        try (Instance instance = Instance.open(folder, Map.of(), Clock.systemUTC())) {
            Account ann = instance.store().state().accounts().get(Accounts.Kind.USER, "ann");
            return requireNonNull(ann.user().credentials().get(0).secret()).rounds();
        }
    }

    @Test
    void anOldHashLogsInAndIsReplaced(@TempDir Path folder) throws IOException {
        StoredFolders.unpack("format-1-objects", folder);
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThatThrownBy(() -> db.login("ann", "wrong")).hasMessageEndingWith("(AUTHENTICATION_FAILED)");
        }
        assertThat(storedRounds(folder)).isEqualTo(200_000);

        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.login("ann", PASSWORD).execute("SELECT * FROM total")).hasToString("9\n");
        }
        assertThat(storedRounds(folder)).isEqualTo(600_000);

        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.login("ann", PASSWORD).execute("SELECT * FROM total")).hasToString("9\n");
        }
    }
}
