package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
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
import java.util.stream.Stream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file, or the data sent with a statement.
 *
 * @param name is what errors call a file, and is empty for a statement's data
 * @param stream can be opened only once
 * @param compression is what the file's name or the statement says
 * @param messageBytes is the length of a message, which is never compressed, and -1 for other data
 * @param maxUnzippedBytes is 0 for no limit
 */
public record Source(
        String name,
        @Nullable Path path,
        @Nullable InputStream stream,
        Compression compression,
        int messageBytes,
        long maxUnzippedBytes) {
    public static Source of(String name, Path path) {
        return of(name, path, Compression.NONE, 0);
    }

    public static Source of(String name, Path path, Compression compression, long maxUnzippedBytes) {
        return new Source(name, path, null, compression, -1, maxUnzippedBytes);
    }

    public static Source of(InputStream stream, long maxUnzippedBytes) {
        return new Source("", null, stream, Compression.NONE, -1, maxUnzippedBytes);
    }

    public static Source ofMessage(byte[] bytes) {
        return new Source("", null, new ByteArrayInputStream(bytes), Compression.NONE, bytes.length, 0);
    }

    public Source with(Compression other) {
        return new Source(name, path, stream, other, messageBytes, maxUnzippedBytes);
    }

    /** The text that follows a line's number in an error, such as " of 'sales.csv'". */
    public String origin() {
        return name.isEmpty() ? "" : " of " + Quoting.string(name);
    }

    public String title() {
        return name.isEmpty() ? "The data" : "File " + Quoting.string(name);
    }

    /** The uncompressed bytes. No text starts as gzip or zstd does, so those need no name. Closing leaves a statement's own stream open. */
    public InputStream open() throws IOException {
        return messageBytes < 0
                ? open(Stream.of(Compression.GZIP, Compression.ZSTD, compression))
                : requireNonNull(stream);
    }

    /** Binary data may start with any bytes, so only a name tells that it is compressed. */
    public InputStream openBinary() throws IOException {
        return open(Stream.of(compression));
    }

    private InputStream open(Stream<Compression> candidates) throws IOException {
        PushbackInputStream bytes = new PushbackInputStream(
                path == null ? CloseShieldInputStream.wrap(requireNonNull(stream)) : Files.newInputStream(path),
                Compression.MAGIC_BYTES);
        try {
            byte[] start = bytes.readNBytes(Compression.MAGIC_BYTES);
            bytes.unread(start);
            // A download may have been unzipped and kept its name. Of the other methods, a frame without data may come
            // first.
            Compression found = candidates
                    .filter(each -> each.fits(start))
                    .findFirst()
                    .orElse(compression == Compression.GZIP || start.length == 0 ? Compression.NONE : compression);
            return found == Compression.NONE ? bytes : limited(found.decode(bytes));
        } catch (IOException failure) {
            bytes.close();
            throw failure;
        }
    }

    private InputStream limited(InputStream unzipped) {
        return new ProxyInputStream(unzipped) {
            private long total;

            @Override
            protected void afterRead(int count) {
                total += Math.max(0, count);
                if (maxUnzippedBytes > 0 && total > maxUnzippedBytes) {
                    throw new QueryException(
                            LIMIT_EXCEEDED,
                            "The data is larger than max_decompressed_body_size, " + maxUnzippedBytes + " bytes");
                }
            }
        };
    }

    public QueryException unreadable(IOException failure) {
        return new QueryException(
                CANNOT_READ_ALL_DATA, title() + " could not be read: " + FileErrors.describe(failure), failure);
    }
}
