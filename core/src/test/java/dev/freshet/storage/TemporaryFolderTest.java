package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.freshet.storage.folder.TemporaryFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemporaryFolderTest {
    @TempDir
    Path parent;

    private Path left(String name) throws IOException {
        Path folder = parent.resolve(name);
        Files.writeString(Files.createDirectories(folder.resolve("database")).resolve("data.duckdb"), "rows");
        Files.createFile(folder.resolve("owner"));
        return folder;
    }

    @Test
    void aNewOneDeletesOnlyThoseThatNobodyHolds() throws IOException {
        try (TemporaryFolder live = TemporaryFolder.in(parent)) {
            Files.createDirectory(live.database());
            Path killed = left("freshet-temporary-1");
            Path other = left("freshet-other");
            Files.createSymbolicLink(parent.resolve("freshet-temporary-2"), other);

            TemporaryFolder.in(parent).close();

            assertThat(killed).doesNotExist();
            assertThat(live.database()).exists();
            assertThat(other.resolve("database/data.duckdb")).exists();
        }
        assertThat(parent.toFile().list()).containsExactlyInAnyOrder("freshet-other", "freshet-temporary-2");
    }

    @Test
    void aLiveProcessKeepsAFolderWhoseLockItLost() throws IOException {
        try (TemporaryFolder live = TemporaryFolder.in(parent)) {
            Path unlocked = left(live.database().getName(parent.getNameCount()) + "0");
            Path ofEarlierProcess =
                    left("freshet-temporary-" + ProcessHandle.current().pid() + "-1-1");

            TemporaryFolder.in(parent).close();

            assertThat(unlocked.resolve("database/data.duckdb")).exists();
            assertThat(ofEarlierProcess).doesNotExist();
        }
    }

    @Test
    void theLockOutlivesTheLastReferenceToItsFolder() throws IOException {
        Path owner = TemporaryFolder.in(parent).database().resolveSibling("owner");
        System.gc();
        try (FileChannel channel = FileChannel.open(owner, StandardOpenOption.WRITE)) {
            assertThatExceptionOfType(OverlappingFileLockException.class).isThrownBy(channel::tryLock);
        }
    }
}
