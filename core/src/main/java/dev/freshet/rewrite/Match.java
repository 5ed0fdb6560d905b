package dev.freshet.rewrite;

import dev.freshet.plan.Plan;

/** The outcome of trying to answer a part of a query from a view. */
public sealed interface Match {
    /** A plan with that part's columns, by position, on the view's stages. */
    record Found(Plan plan) implements Match {}

    /** The reason is in words for the user. */
    record Missed(String reason) implements Match {}
}
