package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.context.Settings;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.type.ByteStrings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;

/** Reads SQL text from a stream, up to a limit. */
public final class Texts {
    public static final int MAX_BYTES = 64 << 20;

    private Texts() {}

    /** The text of the format Values. */
    public static String values(InputStream stream, Settings settings) {
        TextEncoding encoding = TextEncoding.of(settings);
        String text = ByteStrings.of(bytes(encoding.decode(stream), new byte[0], MAX_BYTES));
        if (!encoding.isBinary() && !ByteStrings.isText(text)) {
            throw new QueryException(INCORRECT_DATA, "The values are not in UTF-8. " + TextEncoding.ADVICE);
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    /** A statement, from the bytes already read and the rest of the stream. */
    public static String read(InputStream stream, byte[] start, long maxBytes) {
        String text = ByteStrings.of(bytes(stream, start, maxBytes));
        if (!ByteStrings.isText(text)) {
            throw new QueryException(
                    SYNTAX_ERROR, "The statement is not UTF-8 text. In a string, write any other byte as \\xNN");
        }
        return text;
    }

    private static byte[] bytes(InputStream stream, byte[] start, long maxBytes) {
        int limit = (int) Math.min(maxBytes, 1 << 30);
        try {
            byte[] bytes = new SequenceInputStream(new ByteArrayInputStream(start), stream).readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new QueryException(
                        SYNTAX_ERROR,
                        "A statement may have at most %s (max_query_size). Send more rows than that in a FORMAT such as CSV"
                                .formatted(limit % (1 << 20) == 0 ? (limit >> 20) + " MiB" : limit + " bytes"));
            }
            return bytes;
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_READ_ALL_DATA,
                    "The statement could not be received: " + FileErrors.describe(failure),
                    failure);
        }
    }
}
