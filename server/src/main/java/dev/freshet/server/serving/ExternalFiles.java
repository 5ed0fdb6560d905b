package dev.freshet.server.serving;

import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;

import dev.freshet.error.QueryException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** Holds the tables that a client sends along with one query, in files that are deleted when it is closed. */
public final class ExternalFiles implements AutoCloseable {
    private static final int MAX_TABLES = 1000;

    private final long maxBytes;
    private final Map<String, Path> files = new LinkedHashMap<>();
    private long bytes;

    /** The limit is on all tables together, and 0 is none. */
    public ExternalFiles(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** A stream that adds to the table's file. */
    public OutputStream append(String table) throws IOException {
        Path file = files.get(table);
        if (file == null) {
            if (files.size() == MAX_TABLES) {
                throw new QueryException(
                        LIMIT_EXCEEDED, "A query may bring at most " + MAX_TABLES + " external tables");
            }
            file = Files.createTempFile("freshet-external-", null);
            files.put(table, file);
        }
        return new FilterOutputStream(Files.newOutputStream(file, StandardOpenOption.APPEND)) {
            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                bytes += length;
                if (maxBytes > 0 && bytes > maxBytes) {
                    throw new QueryException(
                            LIMIT_EXCEEDED,
                            "The external data is larger than max_decompressed_body_size, " + maxBytes + " bytes");
                }
                out.write(from, offset, length);
            }
        };
    }

    /** Each table's file, by the table's name. */
    public Map<String, Path> files() {
        return Collections.unmodifiableMap(files);
    }

    @Override
    public void close() {
        // The statement may have committed by now, so a file that stays must not fail it.
        files.values().forEach(file -> FileUtils.deleteQuietly(file.toFile()));
    }
}
