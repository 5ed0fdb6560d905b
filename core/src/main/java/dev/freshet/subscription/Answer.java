package dev.freshet.subscription;

import dev.freshet.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's whole result, in its order. Equal rows may occur several times. */
public record Answer(Basis basis, List<Field> columns, List<List<@Nullable Object>> rows, long bytes) {
    private static final int BYTES_FOR_A_ROW = 64;
    private static final long BYTES_FOR_A_VALUE = 32;

    /** About what a row or a value takes in Java's heap. */
    public static long bytesOf(@Nullable Object value) {
        if (value instanceof List<?> parts) {
            long bytes = BYTES_FOR_A_ROW;
            for (Object part : parts) {
                bytes += bytesOf(part);
            }
            return bytes;
        }
        return BYTES_FOR_A_VALUE + (value instanceof String text ? text.length() : 0);
    }
}
