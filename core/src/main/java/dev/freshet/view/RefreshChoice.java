package dev.freshet.view;

import dev.freshet.catalog.State;
import dev.freshet.context.QuerySettings;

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

    /** {@code rebuild} stands for the word FULL, which rebuilds even a view that is current. */
    public static RefreshChoice of(CompiledView view, State state, QuerySettings.RefreshMode mode, boolean rebuild) {
        Lag lag = Lag.of(view, state);
        if (lag.kind() == Lag.Kind.NOT_STORED) {
            return new RefreshChoice(Strategy.NO_CHANGE, "nothing is stored: " + lag.reason(), lag);
        }
        if (rebuild) {
            return new RefreshChoice(Strategy.FULL, "FULL was asked for", lag);
        }
        if (lag.kind() == Lag.Kind.CURRENT) {
            return new RefreshChoice(Strategy.NO_CHANGE, lag.reason(), lag);
        }
        if (lag.kind() == Lag.Kind.NEEDS_REBUILD) {
            return new RefreshChoice(Strategy.FULL, lag.reason(), lag);
        }
        if (mode == QuerySettings.RefreshMode.FULL) {
            return new RefreshChoice(Strategy.FULL, "view_refresh_mode asks for a rebuild", lag);
        }
        return mode == QuerySettings.RefreshMode.INCREMENTAL || lag.changeIsCheaper()
                ? new RefreshChoice(Strategy.INCREMENTAL, lag.reason(), lag)
                : new RefreshChoice(Strategy.FULL, "a rebuild is cheaper than the change: " + lag.reason(), lag);
    }
}
