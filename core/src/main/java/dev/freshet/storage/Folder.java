package dev.freshet.storage;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT_VERSION;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A database's folder, held by this process alone. */
final class Folder implements AutoCloseable {
    static final int FORMAT = 1;

    // Closing any channel on a file drops all of a process's locks on it, so a second open here must not get that far.
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;

    private Folder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    static Folder open(Path given) {
        try {
            Path path = Files.createDirectories(given).toRealPath();
            if (path.toString().contains(";") || path.toString().contains("?")) {
                throw new QueryException(BAD_ARGUMENTS, "The path of a database cannot hold ; or ?: " + path);
            }
            if (!HELD.add(path)) {
                throw new QueryException(
                        CANNOT_OPEN_FILE, "The database in " + path + " is already open in this process");
            }
            return prepare(path);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot use %s as a database folder: %s".formatted(given, FileErrors.describe(failure)),
                    failure);
        }
    }

    private static Folder prepare(Path path) throws IOException {
        Folder folder = null;
        try {
            folder = new Folder(
                    path, FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
            if (folder.lock.tryLock() == null) {
                throw new QueryException(CANNOT_OPEN_FILE, "The database in " + path + " is in use by another process");
            }
            folder.checkFormat();
            Folders.delete(folder.scratch());
            Files.createDirectories(folder.scratch());
            return folder;
        } catch (IOException | RuntimeException failure) {
            if (folder != null) {
                folder.lock.close();
            }
            HELD.remove(path);
            throw failure;
        }
    }

    private Path formatFile() {
        return path.resolve("format_version");
    }

    private void checkFormat() throws IOException {
        if (!Files.exists(formatFile())) {
            return;
        }
        String text =
                Files.readString(formatFile(), StandardCharsets.ISO_8859_1).strip();
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new QueryException(CORRUPTED_DATA, formatFile() + " does not hold a format version");
        }
        if (Integer.parseInt(text) > FORMAT) {
            throw new QueryException(
                    UNKNOWN_FORMAT_VERSION,
                    "The database in %s has format version %s, and this release reads up to %d. Open it with a newer release"
                            .formatted(path, text, FORMAT));
        }
        if (!Files.exists(dataFile()) || Files.size(dataFile()) == 0) {
            throw new QueryException(CORRUPTED_DATA, "The data file " + dataFile() + " is missing or empty");
        }
    }

    /** Called once the data file is set up. From then on, a missing data file is damage and not a new database. */
    void markCreated() {
        try {
            if (!Files.exists(formatFile())) {
                Path draft = Files.writeString(
                        scratch().resolve("format_version"),
                        FORMAT + "\n",
                        StandardOpenOption.CREATE,
                        StandardOpenOption.SYNC);
                Files.move(draft, formatFile(), StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot write " + formatFile() + ": " + FileErrors.describe(failure), failure);
        }
    }

    Path dataFile() {
        return path.resolve("data.duckdb");
    }

    /** For spilled operators and received input. It is emptied at each start. */
    Path scratch() {
        return path.resolve("tmp");
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } finally {
            HELD.remove(path);
        }
    }
}
