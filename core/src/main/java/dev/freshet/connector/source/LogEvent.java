package dev.freshet.connector.source;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a {@link LogReader} gives. */
public sealed interface LogEvent {
    /** Stands for a value that an update left alone, and that the log therefore lacks. */
    Object UNCHANGED = new Object();

    /** The start is the offset that decides whether a snapshot has the transaction. */
    record Begin(long start) implements LogEvent {}

    /**
     * An insert has only the row after it, and a delete only that before it, of which the key alone counts. An update may lack the
     * row before it if the key stays.
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Change(
            String table,
            boolean isNew,
            @Nullable Object @Nullable [] before,
            @Nullable Object @Nullable [] after) implements LogEvent {}

    record Truncate(String table) implements LogEvent {}

    /** The tables' rows or columns have changed in a way that the log does not spell out. They must be copied again. */
    record Unlogged(Set<String> tables) implements LogEvent {}

    record Commit(LogPosition end, Instant time) implements LogEvent {}

    /** Between transactions, says that the log has nothing more up to this place. */
    record Progress(LogPosition end) implements LogEvent {}

    /** The log turns out to be another than the position was in. */
    record Lost() implements LogEvent {}
}
