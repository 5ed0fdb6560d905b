package dev.freshet.connector.source;

import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source's tables as of one place in its log: with all transactions that start before that place, and no others. */
public interface SourceSnapshot extends AutoCloseable {
    LogPosition position();

    Map<String, SourceTable> describe(Collection<String> tables);

    void read(SourceTable table, Consumer<@Nullable Object[]> rows);

    @Override
    void close();
}
