package dev.freshet.connector.source;

import java.math.BigInteger;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source's tables as of one place in its log: with all transactions that start before that place, and no others. */
public interface SourceSnapshot extends AutoCloseable {
    LogPosition position();

    Map<String, SourceTable> describe(Collection<String> tables);

    /** The value of the key's first column in the nth row of a range, if it has so many. */
    Optional<BigInteger> nthKey(SourceTable table, KeyRange range, long n);

    void read(SourceTable table, KeyRange range, Consumer<@Nullable Object[]> rows);

    @Override
    void close();
}
