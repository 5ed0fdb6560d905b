package dev.freshet.function.primitive;

/** How a managed view keeps an accumulator up to date as rows come and go. */
public enum Maintenance {
    /** Added rows add, and removed rows subtract. */
    SUBTRACT,
    /** Added rows add. A group that lost a value is recomputed, as subtracting cannot undo rounding, inf or nan. */
    ADD,
    /** Added rows merge. A group is recomputed if it lost the stored value and gained none as good. */
    EXTREME,
    /** The value comes from the row that has an extreme. A group is recomputed if it lost a row with that extreme. */
    PICK,
    /** Added rows merge. A group that lost a row is recomputed. */
    MERGE,
    /** Any change recomputes the group. */
    RECOMPUTE,
    /** The value is a minimum or a maximum that serves only as a bound, so it widens and never narrows. */
    WIDEN
}
