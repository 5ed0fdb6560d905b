package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file, or the data sent with a statement.
 *
 * @param name is what errors call a file
 * @param stream can be opened only once
 * @param messageBytes is the length of a message, which is never compressed, and -1 for other data
 * @param maxUnzippedBytes is 0 for no limit
 */
public record Source(
        String name, @Nullable Path path, @Nullable InputStream stream, int messageBytes, long maxUnzippedBytes) {
    private static final byte[] GZIP = {0x1f, (byte) 0x8b};

    public static Source of(String name, Path path) {
        return new Source(name, path, null, -1, 0);
    }

    public static Source of(InputStream stream, long maxUnzippedBytes) {
        return new Source("", null, stream, -1, maxUnzippedBytes);
    }

    public static Source ofMessage(byte[] bytes) {
        return new Source("", null, new ByteArrayInputStream(bytes), bytes.length, 0);
    }

    /** The text that follows a line's number in an error, such as " of 'sales.csv'". */
    public String origin() {
        return path == null ? "" : " of " + Quoting.string(name);
    }

    public String title() {
        return path == null ? "The data" : "File " + Quoting.string(name);
    }

    /** The uncompressed bytes. Closing them leaves a statement's own stream open. */
    public InputStream open() throws IOException {
        return messageBytes < 0 ? open(true) : requireNonNull(stream);
    }

    /** Binary data may start as gzip does, so only a file's name tells that it is compressed. */
    public InputStream openBinary() throws IOException {
        return open(FileNames.isGzip(name));
    }

    private InputStream open(boolean mayBeGzip) throws IOException {
        PushbackInputStream bytes = new PushbackInputStream(
                path == null ? CloseShieldInputStream.wrap(requireNonNull(stream)) : Files.newInputStream(path),
                GZIP.length);
        try {
            byte[] start = bytes.readNBytes(GZIP.length);
            bytes.unread(start);
            return mayBeGzip && Arrays.equals(start, GZIP) ? new GzipReader(bytes, maxUnzippedBytes) : bytes;
        } catch (IOException failure) {
            bytes.close();
            throw failure;
        }
    }

    public QueryException unreadable(IOException failure) {
        return new QueryException(
                CANNOT_READ_ALL_DATA, title() + " could not be read: " + FileErrors.describe(failure), failure);
    }
}
