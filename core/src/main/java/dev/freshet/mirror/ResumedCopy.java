package dev.freshet.mirror;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.LogEvent;
import dev.freshet.connector.source.SourceTable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The log's changes for a table whose first copy was interrupted. Its parts then come from snapshots of different moments, and a
 * change counts only if it is later than the part that has its key.
 */
record ResumedCopy(SourceTable table, MirroredTable copy) {
    /** Gives what the table lacks of a change or a truncation, in a transaction that starts at the given place. */
    Optional<LogEvent> lacking(LogEvent event, long start) {
        if (start >= copy.copiedAt()) {
            return Optional.of(event);
        }
        if (!(event instanceof LogEvent.Change change)) {
            throw outOfStep();
        }
        @Nullable Object[] after = change.after();
        @Nullable Object[] before = change.isNew() ? null : change.before() == null ? after : change.before();
        boolean removes = before != null && start >= copiedAt(before);
        boolean adds = after != null && start >= copiedAt(after);
        if (removes == adds) {
            return adds ? Optional.of(change) : Optional.empty();
        } else if (removes) {
            return Optional.of(new LogEvent.Change(change.table(), false, before, null));
        } else if (Arrays.asList(requireNonNull(after)).contains(LogEvent.UNCHANGED)) {
            // The row has moved here from a later part, which no longer had it.
            throw outOfStep();
        }
        return Optional.of(new LogEvent.Change(change.table(), true, null, after));
    }

    private long copiedAt(@Nullable Object[] row) {
        BigInteger key = new BigInteger(String.valueOf(row[table.key().get(0)]));
        return copy.parts().stream()
                .filter(part -> key.compareTo(part.upTo()) <= 0)
                .mapToLong(MirroredTable.Part::copiedAt)
                .findFirst()
                .orElse(copy.copiedAt());
    }

    private OutOfStep outOfStep() {
        return new OutOfStep(Set.of(table.name()), "the log cannot join the parts of an interrupted copy");
    }
}
