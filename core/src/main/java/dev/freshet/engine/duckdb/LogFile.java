package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * DuckDB's write-ahead log: a header, and entries that each have a length, a checksum and a body. DuckDB reports a wrong checksum. A
 * wrong header or length it takes for the place where a crash cut the log short, and drops all that follows in silence.
 */
final class LogFile {
    /** The entry that ends each commit. */
    private static final byte[] COMMIT =
            HexFormat.of().parseHex("0500000000000000" + "e7fe7d722fed3d5e" + "640064ffff");

    /** Numbered fields: the type, the version, the database's id and the number of its checkpoint. */
    private static final Pattern HEADER = Pattern.compile(
            "d\\x00be\\x00\\x02(f\\x00\\x10([\\x80-\\xff]?[\\x00-\\x7f]){16}g\\x00[\\x80-\\xff]*[\\x00-\\x7f])?\\xff\\xff");

    private static final int MAX_HEADER_LENGTH = 64;

    private LogFile() {}

    /** A log that ends with a commit was not cut short, so its entries must lead to that end. */
    static void check(Path dataFile) {
        Path log = dataFile.resolveSibling(dataFile.getFileName() + ".wal");
        long size = log.toFile().length();
        if (size < COMMIT.length) {
            return;
        }
        try (FileChannel file = FileChannel.open(log)) {
            if (Arrays.equals(read(file, size - COMMIT.length, COMMIT.length).array(), COMMIT)
                    && endOfEntries(file, size) != size) {
                throw new QueryException(
                        CORRUPTED_DATA,
                        "The log %s is damaged. Restore a backup, or move the log away to open the database without its latest commits"
                                .formatted(log));
            }
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot read %s: %s".formatted(log, FileErrors.describe(failure)), failure);
        }
    }

    private static long endOfEntries(FileChannel file, long size) throws IOException {
        Matcher header =
                HEADER.matcher(new String(read(file, 0, MAX_HEADER_LENGTH).array(), StandardCharsets.ISO_8859_1));
        long position = header.lookingAt() ? header.end() : -1;
        while (position >= 0 && position < size) {
            long length = read(file, position, Long.BYTES).getLong(0);
            position = length < 0 || length > size ? -1 : position + 2 * Long.BYTES + length;
        }
        return position;
    }

    private static ByteBuffer read(FileChannel file, long position, int count) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count).order(ByteOrder.LITTLE_ENDIAN);
        file.read(bytes, position);
        return bytes;
    }
}
