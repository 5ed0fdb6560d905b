package dev.freshet.connector.source;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One database on another server, for one thread. A failure is a {@code QueryException} that shows no password. */
public interface Source extends AutoCloseable {
    List<String> tables();

    /** Those of the tables that exist, by their names. */
    Map<String, SourceTable> describe(Collection<String> tables);

    /** Fails unless the tables can be mirrored with this login and these settings of the server, and says how to mend each fault. */
    void requireReady(Collection<String> tables);

    /** Gives the table's present rows. It needs neither a key nor the right to read the log. */
    void read(SourceTable table, Consumer<@Nullable Object[]> rows);

    /** Has the log carry the changes of these tables from now on. */
    void publish(Collection<String> tables);

    /** Whether the log still has all changes from this place on. */
    boolean hasLogFrom(LogPosition position);

    /** Has the server keep its log from now on, and gives that place. */
    LogPosition restartLog();

    SourceSnapshot snapshot();

    /** Reads the log from a place. Each table comes with the place before which its changes are passed over. */
    LogReader follow(LogPosition position, Map<SourceTable, Long> tables);

    /** A place in the log that is at or after all that has been committed. */
    long endOfLog();

    /**
     * How far a mirror trails.
     *
     * @param lagBytes is the log after a place
     * @param retainedBytes is the log that the server cannot delete because of the mirror
     */
    record Backlog(long lagBytes, long retainedBytes) {}

    Backlog backlog(long offset);

    /** Removes all that was created on the server. */
    void remove();

    /** Breaks off all connections, also those of snapshots and readers. Any thread may call it. */
    @Override
    void close();
}
