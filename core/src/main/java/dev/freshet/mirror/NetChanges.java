package dev.freshet.mirror;

import static java.util.Objects.requireNonNull;

import dev.freshet.connector.source.LogEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What some changes of one table come to, key by key. A row is followed through changes of its key, so it stays the same row. */
final class NetChanges {
    private static final int BYTES_FOR_A_ROW = 200;
    private static final int BYTES_FOR_A_VALUE = 32;

    /**
     * A row as it is now. Some values may be {@link LogEvent#UNCHANGED}.
     *
     * @param origin is the key that it has in the stored table, or null if it is new
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Row(@Nullable List<Object> origin, @Nullable Object[] values) {}

    private final TableShape shape;
    private final Map<List<Object>, Row> rows = new LinkedHashMap<>();
    private final List<List<Object>> deleted = new ArrayList<>();
    private boolean isTruncated;

    NetChanges(TableShape shape) {
        this.shape = shape;
    }

    TableShape shape() {
        return shape;
    }

    /** Returns about how many bytes of memory that took. */
    long add(LogEvent.Change change) {
        @Nullable Object[] given = change.after();
        Row earlier = null;
        List<Object> origin = null;
        List<Object> oldKey = List.of();
        if (!change.isNew()) {
            oldKey = key(requireNonNull(change.before() == null ? given : change.before()));
            earlier = rows.remove(oldKey);
            origin = earlier == null ? oldKey : earlier.origin;
        }
        if (given == null) {
            if (origin != null) {
                deleted.add(origin);
            }
            return BYTES_FOR_A_ROW;
        }
        @Nullable Object[] values = shape.stored(given);
        long bytes = BYTES_FOR_A_ROW;
        for (int column = 0; column < values.length; column++) {
            if (LogEvent.UNCHANGED.equals(values[column])) {
                int inKey = shape.source().key().indexOf(column);
                values[column] =
                        inKey >= 0 ? oldKey.get(inKey) : earlier != null ? earlier.values[column] : LogEvent.UNCHANGED;
            }
            bytes += bytes(values[column]);
        }
        if (rows.put(key(values), new Row(origin, values)) != null) {
            throw new OutOfStep(Set.of(shape.source().name()), "the log has two rows with one key");
        }
        return bytes;
    }

    private static long bytes(@Nullable Object value) {
        return BYTES_FOR_A_VALUE
                + (value instanceof List<?> parts
                        ? parts.stream().mapToLong(NetChanges::bytes).sum()
                        : value instanceof String text ? text.length() : 0);
    }

    private List<Object> key(@Nullable Object[] row) {
        List<Object> key = new ArrayList<>(shape.source().key().size());
        shape.source().key().forEach(column -> key.add(requireNonNull(row[column])));
        return key;
    }

    void truncate() {
        rows.clear();
        deleted.clear();
        isTruncated = true;
    }

    /** Whether the table is emptied before the other changes. */
    boolean isTruncated() {
        return isTruncated;
    }

    List<List<Object>> deleted() {
        return deleted;
    }

    List<Row> updated() {
        return rows.values().stream().filter(row -> row.origin != null).toList();
    }

    List<Row> inserted() {
        return rows.values().stream().filter(row -> row.origin == null).toList();
    }
}
