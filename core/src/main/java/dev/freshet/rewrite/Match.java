package dev.freshet.rewrite;

import dev.freshet.plan.Plan;

/** The outcome of trying to answer a part of a query from a view. */
public sealed interface Match {
    /**
     * A plan with that part's columns, by position, on the view's stages and on whatever the query joins to them.
     *
     * @param tableShare is about how much of the query's own work is left, for the ends of a range of time
     */
    record Found(Plan plan, double tableShare) implements Match {
        public Found(Plan plan) {
            this(plan, 0);
        }
    }

    /** The reason is in words for the user. */
    record Missed(String reason) implements Match {}
}
