package dev.freshet.storage.folder;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A lower bound of the last commit's number, in a file of its own. To DuckDB, a log that was deleted or cut short looks like one that a
 * crash left. The number is written after its commit is on disk, and is not flushed, so it costs no wait and is never too high.
 */
public final class LastCommit implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(LastCommit.class.getName());

    /** The number has a fixed width, so that a full disk cannot keep it from being overwritten. */
    private static final int DIGITS = 18;

    private final Path path;
    private long acceptedLoss;
    private boolean isNew;

    /** The file is not opened as a channel, because an interrupt would close that. */
    private @Nullable RandomAccessFile file;

    public LastCommit(Path folder, boolean isNew, long acceptedLoss) {
        this.path = folder.resolve("last_commit");
        this.isNew = isNew;
        this.acceptedLoss = acceptedLoss;
    }

    /** Fails if the database has been further than the commit that it now opens with. It first runs the action. */
    public void require(long sequence, Runnable beforeFailing) {
        try {
            if (file == null) {
                file = new RandomAccessFile(path.toFile(), "rw");
            }
            String text = Files.readString(path, StandardCharsets.ISO_8859_1).strip();
            long bound = !isNew && text.matches("\\d{" + DIGITS + "}") ? Long.parseLong(text) : 0;
            if (bound > sequence && bound != acceptedLoss) {
                beforeFailing.run();
                throw new QueryException(
                        CORRUPTED_DATA,
                        ("The database in %s had commit %d, but its files end at commit %d: the log data.duckdb.wal was deleted or cut short, "
                                        + "or the data file is an older one. Put the files back, or restore a backup. "
                                        + "To go on without those commits, open it with the setting accept_lost_commits = %d")
                                .formatted(path.getParent(), bound, sequence, bound));
            }
            write(file, sequence);
            file.setLength(DIGITS + 1);
            if (bound > sequence) {
                file.getFD().sync();
            }
            acceptedLoss = 0;
            isNew = false;
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot use %s: %s".formatted(path, FileErrors.describe(failure)), failure);
        }
    }

    public void advance(long sequence) {
        try {
            write(requireNonNull(file), sequence);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void write(RandomAccessFile file, long sequence) throws IOException {
        String number = Long.toString(sequence);
        file.seek(0);
        file.write(("0".repeat(DIGITS - number.length()) + number + "\n").getBytes(StandardCharsets.ISO_8859_1));
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            LOG.log(System.Logger.Level.WARNING, "Cannot close " + path, failure);
        }
    }
}
