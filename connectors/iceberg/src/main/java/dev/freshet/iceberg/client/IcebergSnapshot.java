package dev.freshet.iceberg.client;

import dev.freshet.external.spark.IcebergSlice;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One commit to an Iceberg table.
 *
 * @param parent is {@link #NONE} for the first, and {@link #UNKNOWN} for a later one that names none
 * @param content stands for its list of files. ClickHouse's OPTIMIZE gives old snapshots other rows, and keeps their ids.
 * @param madeCurrentAt is null if it never was, or that is forgotten
 */
public record IcebergSnapshot(
        long id,
        long parent,
        long content,
        Instant committedAt,
        @Nullable Instant madeCurrentAt,
        String operation,
        Map<String, String> summary) {
    public static final long NONE = IcebergSlice.NO_SNAPSHOT;

    /** PyIceberg clears the parent when it expires it, Nessie shows a single snapshot, and Spark's REPLACE starts a new line. */
    public static final long UNKNOWN = -1;

    /** A compaction, which by Iceberg's specification changes no row. */
    public boolean isRewrite() {
        return operation.equals("replace");
    }

    public boolean isAppend() {
        return operation.equals("append");
    }

    /** Writers may leave any count out, so these serve estimates alone. */
    public long count(String name) {
        String value = summary.getOrDefault(name, "");
        return value.matches("\\d{1,18}") ? Long.parseLong(value) : 0;
    }
}
