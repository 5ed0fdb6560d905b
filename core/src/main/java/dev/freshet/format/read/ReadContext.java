package dev.freshet.format.read;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.file.Compression;
import dev.freshet.format.file.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a statement gives to the reader of its data.
 *
 * @param scratchFiles gives new names for files that are deleted when the statement ends
 * @param neededRows is how many of the first rows the query uses. A reader may give more.
 */
public record ReadContext(
        Settings settings,
        Cancellation cancellation,
        Supplier<Path> scratchFiles,
        InferredColumns inferred,
        Consumer<String> warnings,
        long neededRows) {
    /** A file with the source's uncompressed bytes, for formats that are not read from start to end. */
    public Path seekable(Source source, boolean mayBeGzip) throws IOException {
        Path path = source.path();
        if (path != null && source.compression() == Compression.NONE) {
            return path;
        }
        Path copy = scratchFiles.get();
        try (InputStream in = mayBeGzip ? source.open() : source.openBinary();
                OutputStream out = Files.newOutputStream(copy)) {
            byte[] buffer = new byte[BinaryInput.BUFFER_BYTES];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                cancellation.check();
                out.write(buffer, 0, count);
            }
        }
        return copy;
    }

    /** The same for a format that has a schema even without rows. An empty file is then one whose writing failed. */
    public Path seekableWithSchema(Source source, String format) throws IOException {
        Path path = seekable(source, true);
        if (Files.size(path) == 0) {
            throw new QueryException(
                    INCORRECT_DATA,
                    "%s is empty, but %s has a schema even without rows".formatted(source.title(), format));
        }
        return path;
    }
}
