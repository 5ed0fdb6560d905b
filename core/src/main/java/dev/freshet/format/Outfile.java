package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Compression;
import dev.freshet.format.file.FileAccess;
import dev.freshet.sql.tree.Command;
import dev.freshet.storage.folder.Draft;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;

/** The target of INTO OUTFILE. Rows go to a hidden file beside it, and reach the target only when all are there. */
public final class Outfile implements AutoCloseable {
    private static final Object APPENDING = new Object();

    private final Command.Outfile clause;
    private final Path target;
    private final Draft draft;
    private final Path partial;
    private final OutputStream stream;

    public Outfile(Command.Outfile clause, String format, FileAccess access, Path scratch) {
        this.clause = clause;
        this.target = access.resolve(clause.path());
        Compression compression = Compression.ofFile(clause.path());
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw failure("it is not a regular file");
        }
        if (Files.exists(target) && !clause.append() && !clause.truncate()) {
            throw failure("it exists. Add APPEND or TRUNCATE after its name");
        }
        if (clause.append()
                && Stream.of("Parquet", "Arrow", "ArrowStream", "Avro").anyMatch(format::equalsIgnoreCase)) {
            throw new QueryException(NOT_IMPLEMENTED, "APPEND is not supported for " + format);
        }
        try {
            draft = new Draft(scratch, target);
            partial = draft.path();
            OutputStream file = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW);
            this.stream = compression.encode(file);
        } catch (IOException cause) {
            throw failure(FileErrors.describe(cause));
        }
    }

    /** The format for a statement that names none. */
    public static String format(Command.Outfile clause) {
        return Formats.ofFile(clause.path()).orElse("TabSeparated");
    }

    public OutputStream stream() {
        return stream;
    }

    public void publish() {
        try {
            stream.close();
            if (clause.append()) {
                append();
            } else if (clause.truncate()) {
                Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                Files.move(partial, target);
            }
        } catch (IOException cause) {
            throw failure(FileErrors.describe(cause));
        }
    }

    /** Statements take turns, or two would mix their bytes, or both find no file. */
    private void append() throws IOException {
        synchronized (APPENDING) {
            if (Files.exists(target)) {
                appendToFile();
            } else {
                Files.move(partial, target);
            }
        }
    }

    private void appendToFile() throws IOException {
        try (FileChannel file = FileChannel.open(target, StandardOpenOption.APPEND)) {
            long before = file.size();
            try {
                Files.copy(partial, Channels.newOutputStream(file));
            } catch (IOException cause) {
                file.truncate(before);
                throw cause;
            }
        }
    }

    @Override
    public void close() {
        try (draft) {
            stream.close();
        } catch (IOException cause) {
            throw failure(FileErrors.describe(cause));
        }
    }

    private QueryException failure(String cause) {
        return new QueryException(CANNOT_OPEN_FILE, "Cannot write " + Quoting.string(clause.path()) + ": " + cause);
    }
}
