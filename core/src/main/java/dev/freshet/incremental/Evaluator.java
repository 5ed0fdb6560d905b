package dev.freshet.incremental;

import dev.freshet.plan.Plan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a change plan gets at data while it is being made: a read and a refresh differ in just this. */
public interface Evaluator {
    /** A plan with the same rows and columns, which can be used many times and is evaluated once. */
    Plan share(Plan plan);

    /** Runs a plan that has few rows. */
    List<List<@Nullable Object>> probe(Plan plan);
}
