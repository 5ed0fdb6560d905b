package dev.freshet.view.managed;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.context.QuerySettings;
import dev.freshet.incremental.Estimate;
import dev.freshet.incremental.Stage;
import dev.freshet.storage.commit.Snapshot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a refresh will bring a view up to date, and why. */
public record RefreshChoice(Strategy strategy, String reason, Lag lag) {
    public enum Strategy {
        NO_CHANGE("NoChange"),
        INCREMENTAL("Incremental"),
        FULL("Full");

        private final String title;

        Strategy(String title) {
            this.title = title;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    /** {@code rebuild} is the reason, if there is one, to rebuild even a view that is current. */
    public static RefreshChoice of(
            CompiledView view, State state, QuerySettings.RefreshMode mode, @Nullable String rebuild) {
        Lag lag = Lag.of(view, state);
        if (rebuild != null) {
            return new RefreshChoice(Strategy.FULL, rebuild, lag);
        }
        if (lag.kind() != Lag.Kind.BEHIND) {
            return new RefreshChoice(
                    lag.kind() == Lag.Kind.CURRENT ? Strategy.NO_CHANGE : Strategy.FULL, lag.reason(), lag);
        }
        if (mode == QuerySettings.RefreshMode.FULL) {
            return new RefreshChoice(Strategy.FULL, "view_refresh_mode asks for a rebuild", lag);
        }
        if (mode == QuerySettings.RefreshMode.INCREMENTAL) {
            return new RefreshChoice(Strategy.INCREMENTAL, lag.reason(), lag);
        }
        Estimate estimate = Costs.of(view, state);
        PastRuns.Verdict verdict = view.refreshes().choose(estimate.refresh(), estimate.rebuild());
        String reason = lag.reason() + "; " + verdict.reason();
        return verdict.prefersChange()
                ? new RefreshChoice(Strategy.INCREMENTAL, reason, lag)
                : new RefreshChoice(Strategy.FULL, "a rebuild is cheaper than the change: " + reason, lag);
    }

    /** The same for a managed view, which is not rebuilt for the sake of its cost while its readers depend on memory. */
    public static RefreshChoice of(
            CompiledView view, Snapshot snapshot, QuerySettings.RefreshMode mode, @Nullable String rebuild) {
        State state = snapshot.state();
        RefreshChoice choice = of(view, state, mode, rebuild);
        return choice.strategy == Strategy.FULL
                        && mode == QuerySettings.RefreshMode.AUTO
                        && snapshot.store().part(KnownChanges.class).isWorthKeeping(view, state)
                ? of(view, state, QuerySettings.RefreshMode.INCREMENTAL, rebuild)
                : choice;
    }

    /** The lines with which EXPLAIN REFRESH starts, for a managed or a refreshable view. */
    public static List<String> explain(QualifiedName view, Strategy strategy, String reason, List<Stage> stages) {
        List<String> lines = new ArrayList<>(List.of("View %s: %s (%s)".formatted(view, strategy, reason)));
        stages.forEach(stage -> lines.add("Stage " + lines.size() + ": " + stage.describe()));
        return lines;
    }
}
