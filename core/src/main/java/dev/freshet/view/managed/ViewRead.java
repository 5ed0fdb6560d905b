package dev.freshet.view.managed;

import dev.freshet.catalog.State;
import dev.freshet.context.QuerySettings;
import dev.freshet.incremental.Estimate;
import java.time.Duration;

/**
 * How one statement reads one managed view, and why.
 *
 * @param cost is the estimate for a read that was chosen by it, and otherwise 0
 */
public record ViewRead(CompiledView view, Lag lag, Route route, String reason, double cost) {
    public enum Route {
        FRESH("Fresh"),
        HYBRID("Hybrid"),
        LIVE("Live"),
        STORED("Stored");

        private final String title;

        Route(String title) {
            this.title = title;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    public static ViewRead choose(CompiledView view, State state, QuerySettings.ReadMode mode) {
        Lag lag = Lag.of(view, state);
        if (mode == QuerySettings.ReadMode.LIVE) {
            return new ViewRead(view, lag, Route.LIVE, "view_read_mode asks for the query", 0);
        }
        if (lag.kind() == Lag.Kind.CURRENT) {
            return new ViewRead(view, lag, Route.FRESH, lag.reason(), 0);
        }
        if (mode == QuerySettings.ReadMode.STORED && lag.checkpoint() != null) {
            return new ViewRead(view, lag, Route.STORED, "view_read_mode accepts a stale answer; " + lag.reason(), 0);
        }
        if (lag.kind() != Lag.Kind.BEHIND) {
            return new ViewRead(view, lag, Route.LIVE, lag.reason(), 0);
        }
        if (mode == QuerySettings.ReadMode.HYBRID) {
            return new ViewRead(view, lag, Route.HYBRID, lag.reason(), 0);
        }
        for (CompiledView each : view.fromTheBottom()) {
            if (each.id() != view.id()
                    && Lag.of(each, state).needsRefresh()
                    && byCost(each, lag, state).route == Route.LIVE) {
                return new ViewRead(
                        view,
                        lag,
                        Route.LIVE,
                        "the view below, %s, is read Live".formatted(each.view().name()),
                        0);
            }
        }
        return byCost(view, lag, state);
    }

    private static ViewRead byCost(CompiledView view, Lag lag, State state) {
        Estimate estimate = Costs.of(view, state);
        double hybrid = estimate.hybrid(estimate.resultRows());
        PastRuns.Verdict verdict = view.reads().choose(hybrid, estimate.live());
        String reason = lag.reason() + "; " + verdict.reason();
        return verdict.prefersChange()
                ? new ViewRead(view, lag, Route.HYBRID, reason, hybrid)
                : new ViewRead(
                        view, lag, Route.LIVE, "the query is cheaper than the change: " + reason, estimate.live());
    }

    /** Tells later choices how long this read took to give its first row. */
    public void took(Duration time) {
        if (cost > 0) {
            view.reads().record(route == Route.HYBRID, cost, time);
        }
    }

    /** A line for EXPLAIN. */
    public String describe() {
        return "View %s: %s (%s)".formatted(view.view().name(), route, reason);
    }
}
