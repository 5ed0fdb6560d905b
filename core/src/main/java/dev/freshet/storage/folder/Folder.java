package dev.freshet.storage.folder;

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
import java.util.stream.Stream;

/** A database's folder, held by this process alone. */
public final class Folder implements AutoCloseable {
    public static final int FORMAT = 2;

    private static final String FORMAT_FILE = "format_version";
    private static final String UPGRADE_FILE = "upgrade_unfinished";
    private static final String DATA_FILE = "data.duckdb";

    // Closing any channel on a file drops all of a process's locks on it, so a second open here must not get that far.
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;

    private Folder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    public static Folder open(Path given) {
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
            // A folder that has been open has both.
            if (isDatabase(path) && !Files.exists(path.resolve("lock")) && !Files.exists(path.resolve("tmp"))) {
                ExternalWrites.markCopy(path);
            }
            folder = new Folder(
                    path, FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
            if (folder.lock.tryLock() == null) {
                throw new QueryException(CANNOT_OPEN_FILE, "The database in " + path + " is in use by another process");
            }
            checkFormat(path);
            folder.refuseStrangersFiles();
            folder.discardUnfinished();
            Draft.sweep(folder.scratch());
            Folders.delete(folder.scratch());
            Files.createDirectories(folder.scratch());
            if (!Files.exists(folder.dataFile())) {
                Files.createFile(folder.creationMark());
            }
            return folder;
        } catch (IOException | RuntimeException failure) {
            if (folder != null) {
                folder.lock.close();
            }
            HELD.remove(path);
            throw failure;
        }
    }

    private Path creationMark() {
        return scratch().resolve("creating");
    }

    /** The temporary folder is about to be emptied, so it must be ours. */
    private void refuseStrangersFiles() throws IOException {
        if (Files.exists(dataFile()) || Files.exists(creationMark()) || !Files.isDirectory(scratch())) {
            return;
        }
        try (Stream<Path> files = Files.list(scratch())) {
            if (files.findAny().isPresent()) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "A new database would delete what is in %s. Choose another folder".formatted(scratch()));
            }
        }
    }

    /** A crash during the very first start may leave a part of a data file, which has never held a row. */
    private void discardUnfinished() throws IOException {
        if (Files.exists(creationMark()) && !isDatabase(path)) {
            Files.deleteIfExists(dataFile());
            Files.deleteIfExists(path.resolve(DATA_FILE + ".wal"));
        }
    }

    public static boolean isDatabase(Path folder) {
        return Files.exists(folder.resolve(FORMAT_FILE));
    }

    public static void checkFormat(Path folder) {
        if (!isDatabase(folder)) {
            return;
        }
        try {
            String text = Files.readString(folder.resolve(FORMAT_FILE), StandardCharsets.ISO_8859_1)
                    .strip();
            if (!text.matches("[1-9]\\d{0,8}")) {
                throw new QueryException(
                        CORRUPTED_DATA, folder.resolve(FORMAT_FILE) + " does not hold a format version");
            }
            if (Integer.parseInt(text) > FORMAT) {
                throw new QueryException(
                        UNKNOWN_FORMAT_VERSION,
                        "The database in %s has format version %s, and this release reads up to %d. Open it with a newer release"
                                .formatted(folder, text, FORMAT));
            }
            if (!Files.exists(dataFile(folder)) || Files.size(dataFile(folder)) == 0) {
                throw new QueryException(CORRUPTED_DATA, "The data file " + dataFile(folder) + " is missing or empty");
            }
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot read the database in %s: %s".formatted(folder, FileErrors.describe(failure)),
                    failure);
        }
    }

    /** Whether a missing catalog means a new database, and not damage. */
    public boolean isNew() {
        return !isDatabase(path);
    }

    /** Called once the data file is set up or upgraded, and before any statement runs. */
    public void markCreated() {
        try {
            if (isNew()) {
                writeFormat(path, scratch());
            } else if (!Files.readString(path.resolve(FORMAT_FILE)).strip().equals("" + FORMAT)) {
                Files.write(path.resolve(UPGRADE_FILE), new byte[0]);
                Folders.sync(path);
                writeFormat(path, scratch());
            }
            Files.deleteIfExists(creationMark());
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot write " + path.resolve(FORMAT_FILE) + ": " + FileErrors.describe(failure),
                    failure);
        }
    }

    /** Runs the step if an upgrade still lacks it. A file says so, as the process may end before the step does. */
    public void finishUpgrade(Runnable step) {
        Path mark = path.resolve(UPGRADE_FILE);
        if (Files.exists(mark)) {
            step.run();
            try {
                Files.delete(mark);
                Folders.sync(path);
            } catch (IOException failure) {
                throw new QueryException(
                        CANNOT_OPEN_FILE, "Cannot delete " + mark + ": " + FileErrors.describe(failure), failure);
            }
        }
    }

    public static void writeFormat(Path folder, Path scratch) throws IOException {
        Path draft = Files.writeString(
                scratch.resolve(FORMAT_FILE + ".new"),
                FORMAT + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.SYNC);
        Files.move(draft, folder.resolve(FORMAT_FILE), StandardCopyOption.ATOMIC_MOVE);
        Folders.sync(folder);
    }

    public Path dataFile() {
        return dataFile(path);
    }

    public static Path dataFile(Path folder) {
        return folder.resolve(DATA_FILE);
    }

    /** The folder for spilled operators and received input. It is emptied at each start. */
    public Path scratch() {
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
