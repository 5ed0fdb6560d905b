package dev.freshet.engine.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.context.Cancellation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class AttachmentTest {
    /** BACKUP waits for this, as no other process could restore its file before. */
    @Test
    void aFileIsReleasedOnceTheTransactionsThatBeganBesideItHaveEnded(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("copy.duckdb");
        try (Engine engine = new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30);
                Transaction earlier = engine.begin(new Cancellation())) {
            Attachment copy = engine.attach(file, false);
            try (Transaction beside = engine.begin(new Cancellation())) {
                copy.close();

                assertThat(isLocked(file)).isTrue();
                assertThat(copy.isReleased()).isFalse();
                assertThat(beside.isReusable()).isFalse();
            }

            assertThat(isLocked(file)).isFalse();
            assertThat(copy.isReleased()).isTrue();
            assertThat(earlier.isReusable()).isFalse();
        }
    }

    @Test
    void aFileIsUnlockedThoughAnEarlierTransactionHasLookedAtIt(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("copy.duckdb");
        try (Engine engine = new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30);
                Transaction earlier = engine.begin(new Cancellation())) {
            Attachment copy = engine.attach(file, false);
            assertThat(earlier.tables(null)).isEmpty();
            copy.close();
            assertThat(isLocked(file)).isTrue();

            copy.syncAndUnlock();

            assertThat(isLocked(file)).isFalse();
        }
    }

    @Test
    void aStatementThatOutlivesItsAttachmentMayBeRetried(@TempDir Path folder) {
        try (Engine engine = new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30);
                Attachment copy = engine.attach(folder.resolve("copy.duckdb"), false)) {
            engine.giveUp();

            assertThatThrownBy(() -> copy.qualify("t")).hasMessageEndingWith("(ABORTED)");
        }
    }

    /** Several statements may read one backup at once, and a long one may still hold a backup whose name another has taken. */
    @Test
    void eachReaderOfAPathSeesTheFileThatItFound(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("copy.duckdb");
        Path next = folder.resolve("next.duckdb");
        try (Engine engine = new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30)) {
            engine.attach(file, false).close();
            try (Attachment written = engine.attach(next, false)) {
                engine.execute("CREATE TABLE " + written.qualify("t") + " (n INTEGER)");
                assertThat(written.tryCheckpoint()).isTrue();
            }
            try (Attachment first = engine.attach(file, true)) {
                Files.move(next, file, StandardCopyOption.REPLACE_EXISTING);
                try (Attachment second = engine.attach(file, true);
                        Transaction both = engine.begin(new Cancellation())) {
                    assertThat(both.tables(first)).isEmpty();
                    assertThat(both.tables(second)).containsExactly("t");
                }
            }
        }
    }

    private static boolean isLocked(Path file) throws IOException {
        return Files.readString(Path.of("/proc/locks")).contains(":" + Files.getAttribute(file, "unix:ino") + " ");
    }
}
