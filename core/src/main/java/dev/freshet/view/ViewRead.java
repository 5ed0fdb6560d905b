package dev.freshet.view;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.State;
import dev.freshet.context.QuerySettings;
import dev.freshet.incremental.Evaluator;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Plan;
import dev.freshet.storage.Snapshot;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one statement reads one managed view, and why. */
public record ViewRead(CompiledView view, Lag lag, Route route, String reason) {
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
            return new ViewRead(view, lag, Route.LIVE, "view_read_mode asks for the query");
        }
        if (lag.kind() == Lag.Kind.CURRENT) {
            return new ViewRead(view, lag, Route.FRESH, lag.reason());
        }
        if (mode == QuerySettings.ReadMode.STORED && lag.checkpoint() != null) {
            return new ViewRead(view, lag, Route.STORED, "view_read_mode accepts a stale answer; " + lag.reason());
        }
        if (lag.kind() != Lag.Kind.BEHIND) {
            return new ViewRead(view, lag, Route.LIVE, lag.reason());
        }
        return mode == QuerySettings.ReadMode.HYBRID || lag.changeIsCheaper()
                ? new ViewRead(view, lag, Route.HYBRID, lag.reason())
                : new ViewRead(view, lag, Route.LIVE, "the query is cheaper than the change: " + lag.reason());
    }

    /** The view's columns from its storage, or nothing if its query is to be run. A read writes nothing. */
    public Optional<Plan> plan(Snapshot snapshot) {
        if (route == Route.LIVE) {
            return Optional.empty();
        }
        StagedView staged = requireNonNull(view.staged());
        if (route != Route.HYBRID) {
            return Optional.of(staged.result());
        }
        return Optional.of(staged.hybrid(requireNonNull(lag.checkpoint()), snapshot.state(), new Evaluator() {
            @Override
            public Plan share(Plan plan) {
                return new Plan.Shared(plan);
            }

            @Override
            public List<List<@Nullable Object>> probe(Plan plan) {
                return snapshot.transaction().rows(plan);
            }
        }));
    }
}
