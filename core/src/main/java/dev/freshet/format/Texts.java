package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Reads SQL text from a stream, up to a limit. */
public final class Texts {
    public static final int MOST_BYTES = 64 << 20;

    private Texts() {}

    /** The bytes already read, and the rest of the stream. */
    public static String read(InputStream stream, byte[] start) {
        return read(stream, start, MOST_BYTES);
    }

    public static String read(InputStream stream, byte[] start, long mostBytes) {
        int limit = (int) Math.min(mostBytes, 1 << 30);
        try {
            byte[] bytes = new SequenceInputStream(new ByteArrayInputStream(start), stream).readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new QueryException(
                        SYNTAX_ERROR,
                        "A statement may have at most %s (max_query_size). Send more rows than that in a FORMAT such as CSV"
                                .formatted(limit % (1 << 20) == 0 ? (limit >> 20) + " MiB" : limit + " bytes"));
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException failure) {
            throw new QueryException(SYNTAX_ERROR, "The statement is not UTF-8 text", failure);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_READ_ALL_DATA,
                    "The statement could not be received: " + FileErrors.describe(failure),
                    failure);
        }
    }
}
