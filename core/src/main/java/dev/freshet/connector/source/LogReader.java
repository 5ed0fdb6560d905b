package dev.freshet.connector.source;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a source's committed transactions in the order of their commits. */
public interface LogReader extends AutoCloseable {
    /** Gives null if nothing has come within a few milliseconds. It may throw {@link UnfitValue}. */
    @Nullable
    LogEvent next();

    /** The tables whose signatures have changed, as far as the events do not tell. */
    Set<String> outdatedTables();

    /** Lets the server forget its log before this place. */
    void confirm(long offset);

    @Override
    void close();
}
