package dev.freshet.incremental;

import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;

/** A column of an aggregate stage, and the way in which changes reach it. */
record GroupState(Column column, Rule rule) {
    enum Rule {
        /** Added rows add and removed rows subtract. */
        COUNT,
        EXACT_SUM,
        /** Added rows add. A group that lost a value is recomputed. */
        FLOAT_SUM,
        /** Added rows merge. A group is recomputed if it lost the stored value and gained none as good. */
        MIN,
        MAX,
        /** Any change recomputes the group. */
        OTHER,
        /** A bound on a source column within the group. It only widens, and tells where to look when recomputing. */
        LOWER_BOUND,
        UPPER_BOUND;

        static Rule of(Accumulator.Kind kind) {
            return valueOf(kind.name());
        }
    }

    boolean subtracts() {
        return rule == Rule.COUNT || rule == Rule.EXACT_SUM;
    }

    boolean isRecomputed() {
        return !subtracts() && rule != Rule.LOWER_BOUND && rule != Rule.UPPER_BOUND;
    }

    /** What a partial result holds if it says nothing about this state. */
    Expression absent() {
        return rule == Rule.COUNT ? Expressions.literal(0) : new Expression.Literal(column.type(), null);
    }

    /** Combines partial results of this state, held in the given column. */
    AggregateCall merge(Column partial) {
        return AggregateCall.of(
                switch (rule) {
                    case COUNT, EXACT_SUM, FLOAT_SUM -> Accumulator::sum;
                    case MIN, LOWER_BOUND -> Accumulator::min;
                    case MAX, UPPER_BOUND -> Accumulator::max;
                    // At most one partial result has a value, as the group is recomputed whole.
                    case OTHER -> term -> Accumulator.folding("any_value", term);
                },
                partial);
    }

    /** The merge's result in the state's own type. */
    Expression merged(Column result) {
        return rule == Rule.COUNT ? Expressions.cast(Expressions.call("assumeNotNull", result), column.type()) : result;
    }
}
