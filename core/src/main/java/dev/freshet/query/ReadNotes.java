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
import dev.freshet.system.Reads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How one statement reads views and streams, and what it has learnt by doing so. This lasts through its attempts. */
public final class ReadNotes {
    private record Limit(Snapshot snapshot, Plan before, Plan after) {}

    private final Reads reads;
    private final List<Limit> limits = new ArrayList<>();
    private Collection<QualifiedName> withReceipts = List.of();
    private @Nullable QualifiedName shielded;
    private int virtualTables;
    private boolean tookShortcut;
    private boolean sharedView;
    private boolean takesShortcuts = true;
    private boolean sharesViews = true;

    public ReadNotes(Reads reads) {
        this.reads = reads;
    }

    /** Notes for one run of a subscription. */
    public ReadNotes ofOneRun() {
        return new ReadNotes(reads.ofOneRun());
    }

    Reads reads() {
        return reads;
    }

    /** Whether Hybrid reads and rewrites may be used. */
    boolean takesShortcuts() {
        return takesShortcuts;
    }

    void noteShortcut() {
        tookShortcut = true;
    }

    boolean sharesViews() {
        return sharesViews;
    }

    void noteSharedView() {
        sharedView = true;
    }

    /**
     * After a failure, has the next attempt read plainly, and returns whether that may do better. A pending change, a rewrite
     * or a view that is evaluated once for several uses can meet rows and columns that the statement itself leaves out, and
     * lag must not make a statement fail.
     */
    boolean fallBack(boolean blamesShortcuts) {
        takesShortcuts = false;
        sharesViews = !sharedView;
        return sharedView || (tookShortcut && blamesShortcuts);
    }

    String newVirtualTable() {
        return "deferred" + virtualTables++;
    }

    /** Has these streams give the column {@code change$receipt}. */
    public void giveReceipts(Collection<QualifiedName> streams) {
        withReceipts = streams;
    }

    boolean givesReceipt(StreamDefinition stream) {
        return withReceipts.contains(stream.name());
    }

    void noteLimit(Snapshot snapshot, Plan before, Plan after) {
        limits.add(new Limit(snapshot, before, after));
    }

    /** Fails if a LIMIT that was analyzed in this snapshot leaves out rows of a consumed stream, as no later read would give them. */
    public void requireUncut(Snapshot snapshot, StreamDefinition consumed) {
        for (Limit limit : limits) {
            if (limit.snapshot.equals(snapshot) && Streams.isReadBy(limit.before, consumed) && mayCut(limit)) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "LIMIT would leave out changes of the stream %s, and consuming it moves past them all. Nothing was consumed. Read it without LIMIT"
                                .formatted(consumed.name()));
            }
        }
    }

    private static boolean mayCut(Limit limit) {
        Transaction transaction = limit.snapshot.transaction();
        return !Plans.outerColumns(limit.after).isEmpty()
                || !Objects.equals(
                        transaction.aggregate(limit.before, AggregateCall.countRows()),
                        transaction.aggregate(limit.after, AggregateCall.countRows()));
    }

    /** Notes that the statement runs a view over rows that its user may not see. */
    void shield(QualifiedName view) {
        shielded = view;
    }

    boolean isShielded() {
        return shielded != null;
    }

    /** The failure as the statement's user may see it. */
    public QueryException shown(QueryException failure) {
        return shielded == null ? failure : ViewErrors.withoutValues(failure, shielded);
    }
}
