package dev.freshet.schedule;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.State;
import dev.freshet.catalog.Timing;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.query.Queries;
import dev.freshet.sql.tree.Statement;
import dev.freshet.view.refreshable.ScheduledRun;
import dev.freshet.view.refreshable.Unchanged;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes single attempts at the runs of refreshable views, and stores how each ended. */
final class Attempts {
    private static final System.Logger LOG = System.getLogger(Attempts.class.getName());

    /** The functions give the view's timing once the attempt has succeeded, or has failed for some cause. */
    record Order(
            RefreshableView view,
            ScheduledView.Attempt attempt,
            Settings settings,
            Statement.Extent extent,
            boolean background,
            Supplier<Timing> onSuccess,
            Function<String, Timing> onFailure) {}

    /** The timing is null for an attempt that was called off, and so has not happened. */
    record Ending(
            @Nullable Timing timing,
            @Nullable Unchanged idle,
            @Nullable QueryException failure) {}

    private final Queries queries;
    private final Settings defaults;
    private final Cancellation closing;

    Attempts(Queries queries, Settings defaults, Cancellation closing) {
        this.queries = queries;
        this.defaults = defaults;
        this.closing = closing;
    }

    Settings defaults() {
        return defaults;
    }

    Ending make(Order order) {
        ScheduledRun run = new ScheduledRun(
                queries, order.view().id(), order.settings(), order.attempt().cancellation());
        try {
            Timing timing = run.run(
                    order.attempt().run(),
                    Instant.ofEpochMilli(order.attempt().startedAt()),
                    order.extent(),
                    order.onSuccess());
            return new Ending(timing, run.unchanged(), null);
        } catch (QueryException failure) {
            return failed(order, run, failure);
        } catch (RuntimeException | Error bug) {
            LOG.log(System.Logger.Level.ERROR, "The refresh of " + order.view().name() + " broke", bug);
            return failed(order, run, QueryException.of(bug));
        }
    }

    private Ending failed(Order order, ScheduledRun run, QueryException failure) {
        State state = queries.store().state();
        Timing stored = state.runs(order.view().id()).timing();
        // A commit can fail and yet have taken effect.
        if (stored.run().equals(order.attempt().run()) && stored.failures() == 0) {
            return new Ending(stored, null, null);
        }
        boolean cancelled = failure.code() == QUERY_WAS_CANCELLED;
        if (closing.isDue()
                || (cancelled
                        && order.background()
                        && state.stopped().contains(order.view().id()))) {
            return new Ending(null, null, failure);
        }
        Timing timing = order.onFailure().apply(cancelled ? "cancelled" : String.valueOf(failure.getMessage()));
        run.recordFailure(timing, failure);
        return new Ending(timing, null, failure);
    }
}
