package dev.freshet.subscription;

import dev.freshet.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A query's whole result, in its order. Equal rows may occur several times. */
public record Answer(Basis basis, List<Field> columns, List<List<@Nullable Object>> rows, long bytes) {
    private static final int BYTES_FOR_A_ROW = 64;
    private static final long BYTES_FOR_A_VALUE = 32;

    /** Slow subscribers each hold on to an older result, which then costs little more than the rows that have changed since. */
    Answer sharingRowsWith(Answer earlier) {
        Map<List<@Nullable Object>, List<@Nullable Object>> known = new HashMap<>(2 * earlier.rows.size());
        earlier.rows.forEach(row -> known.put(row, row));
        return new Answer(
                basis,
                columns,
                rows.stream().map(row -> known.getOrDefault(row, row)).toList(),
                bytes);
    }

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
