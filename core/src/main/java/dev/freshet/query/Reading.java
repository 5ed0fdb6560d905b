package dev.freshet.query;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.stream.Streams;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How one statement reads streams and views, and what it has learnt by doing so. */
public final class Reading {
    private Predicate<QualifiedName> consumed = name -> false;
    private boolean withReceipt;
    private @Nullable QualifiedName shielded;

    /** Says which streams' offsets will move past all that the statement could read, at its commit or by a receipt. */
    public void consume(Predicate<QualifiedName> streams, boolean byReceipt) {
        consumed = streams;
        withReceipt = byReceipt;
    }

    boolean givesReceipt(StreamDefinition stream) {
        return withReceipt && consumed.test(stream.name());
    }

    /** Fails if a LIMIT leaves out rows of a stream that is consumed, as no later read would give them. */
    void requireUncut(Snapshot snapshot, Plan before, Plan after) {
        for (StreamDefinition stream : snapshot.schema().streams()) {
            if (consumed.test(stream.name()) && Streams.isReadBy(before, stream) && mayCut(snapshot, before, after)) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "LIMIT would leave out changes of the stream %s, and consuming it moves past them all. Nothing was consumed. Read it without LIMIT"
                                .formatted(stream.name()));
            }
        }
    }

    private static boolean mayCut(Snapshot snapshot, Plan before, Plan after) {
        Transaction transaction = snapshot.transaction();
        return !Plans.outerColumns(after).isEmpty()
                || !Objects.equals(
                        transaction.aggregate(before, AggregateCall.countRows()),
                        transaction.aggregate(after, AggregateCall.countRows()));
    }

    /** Notes that the statement runs a view over rows that its user may not see. */
    public void shield(QualifiedName view) {
        shielded = view;
    }

    /** The failure as the statement's user may see it. */
    public QueryException shown(QueryException failure) {
        return shielded == null ? failure : ViewErrors.withoutValues(failure, shielded);
    }
}
