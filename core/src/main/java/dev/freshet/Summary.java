package dev.freshet;

import java.time.Duration;

/**
 * What a statement has done so far.
 *
 * @param readRows are those that the scanned tables hold, of which DuckDB may skip many
 * @param writtenRows are those that an INSERT added to its table, or that an UPDATE or a DELETE changed
 */
public record Summary(long readRows, long writtenRows, long resultRows, Duration elapsed) {
    public static final Summary NONE = new Summary(0, 0, 0, Duration.ZERO);
}
