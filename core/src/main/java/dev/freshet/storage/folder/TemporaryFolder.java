package dev.freshet.storage.folder;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The place of a database that is deleted when it is closed. Its process holds a lock there, which ends however the process does.
 * So whoever makes the next such folder can tell those that a killed process has left, and deletes them.
 *
 * <p>A live process loses the lock if it opens and closes that file, as a glob in {@code file()} may. So the folder's name also names
 * the process. That alone would not do, as a process in another container cannot be seen.
 */
public final class TemporaryFolder implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(TemporaryFolder.class.getName());
    private static final String PREFIX = "freshet-temporary-";
    private static final Pattern PROCESS_ID = Pattern.compile(PREFIX + "(\\d{1,18})-");
    private static final String LOCK = "owner";
    private static final String DATABASE = "database";

    /** This process's locks, by their folders' names. Java would close them for a program that keeps only a session. */
    private static final Map<Path, FileChannel> HELD = new ConcurrentHashMap<>();

    private final Path path;
    private final FileChannel lock;

    private TemporaryFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    public static synchronized TemporaryFolder in(Path parent) {
        try {
            Path path = Files.createTempDirectory(parent, prefixOf(ProcessHandle.current()));
            // The file gets its name only once it is locked, or another process could find it free.
            Path draft = path.resolve(LOCK + ".new");
            FileChannel lock = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            try {
                lock.lock();
                Files.move(draft, path.resolve(LOCK), StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException failure) {
                lock.close();
                throw failure;
            }
            HELD.put(path.getFileName(), lock);
            sweep(parent, path);
            return new TemporaryFolder(path, lock);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot create a temporary folder: " + FileErrors.describe(failure), failure);
        }
    }

    /** The time of its start tells a process from a later one with the same id. */
    private static String prefixOf(ProcessHandle process) {
        return PREFIX + process.pid() + "-"
                + process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli() + "-";
    }

    /** It does not open the lock's file, since closing that would drop a lock of this process. */
    private static boolean isInUse(Path name) {
        Matcher id = PROCESS_ID.matcher(name.toString());
        return HELD.containsKey(name)
                || (id.lookingAt()
                        && ProcessHandle.of(Long.parseLong(id.group(1)))
                                .filter(process -> name.toString().startsWith(prefixOf(process)))
                                .isPresent());
    }

    /** Anyone may put a folder or a link there, so only real folders of the same user count. */
    private static void sweep(Path parent, Path own) {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
            UserPrincipal user = Files.getOwner(own);
            for (Path folder : folders) {
                if (!isInUse(folder.getFileName()) && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
                    deleteIfAbandoned(folder, user);
                }
            }
        } catch (IOException | DirectoryIteratorException failure) {
            LOG.log(System.Logger.Level.DEBUG, "Temporary databases were not swept", failure);
        }
    }

    private static void deleteIfAbandoned(Path folder, UserPrincipal user) {
        try {
            if (!Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(user)) {
                return;
            }
            try (FileChannel channel = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
                if (channel.tryLock() != null) {
                    delete(folder, channel);
                }
            }
        } catch (IOException | UncheckedIOException | OverlappingFileLockException failure) {
            LOG.log(System.Logger.Level.DEBUG, "A temporary database was left", failure);
        }
    }

    /** The lock goes last, so a deletion that is cut short is taken up again. Another process may then help with the rest. */
    private static void delete(Path folder, FileChannel lock) throws IOException {
        try (lock) {
            Folders.delete(folder.resolve(DATABASE));
        }
        Files.deleteIfExists(folder.resolve(LOCK));
        Files.deleteIfExists(folder);
    }

    public Path database() {
        return path.resolve(DATABASE);
    }

    @Override
    public void close() {
        try {
            delete(path, lock);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot delete " + path + ": " + FileErrors.describe(failure), failure);
        } finally {
            HELD.remove(path.getFileName());
        }
    }
}
