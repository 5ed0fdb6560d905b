package dev.freshet.plan;

/** Brings a plan into the form that change rules and view matching work on. The columns keep their positions. */
public final class Normalizer {
    private Normalizer() {}

    public static Plan of(Plan plan) {
        return PruneColumns.copy(SubqueriesToJoins.of(LiftSorts.of(PruneColumns.copy(plan))));
    }
}
