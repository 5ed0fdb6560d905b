package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Type;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column of an aggregate stage, and the way in which changes reach it.
 *
 * @param merger is the DuckDB aggregate that combines partial results, for {@link Rule#MERGED} and {@link Rule#PICKED}
 * @param extreme is the state that a PICKED one goes with
 */
record GroupState(
        Column column, Rule rule, String merger, @Nullable GroupState extreme) {
    enum Rule {
        /** Added rows add and removed rows subtract. */
        COUNT,
        EXACT_SUM,
        /** Added rows add. A group that lost a value is recomputed. */
        FLOAT_SUM,
        /** Added rows merge. A group is recomputed if it lost the stored value and gained none as good. */
        MIN,
        MAX,
        /** The value in the row that has an extreme. A group is recomputed if it lost a row with that extreme. */
        PICKED,
        /** Added rows merge. A group that lost a row is recomputed. */
        MERGED,
        /** Any change recomputes the group. */
        OTHER,
        /** A bound on a source column within the group. It only widens, and tells where to look when recomputing. */
        LOWER_BOUND,
        UPPER_BOUND
    }

    private static final Set<String> MERGEABLE = Set.of(
            "list($1)",
            Accumulator.ANY_ORDER,
            "list(DISTINCT $1)",
            "first($1)",
            "last($1)",
            "bit_and($1)",
            "bit_or($1)",
            "bit_xor($1)",
            "sum($1)",
            "arg_min($1, struct_extract($1, 'f2'))",
            "arg_max($1, struct_extract($1, 'f2'))");

    GroupState(Column column, Rule rule) {
        this(column, rule, "", null);
    }

    static Rule ruleFor(AggregateCall call) {
        boolean plain = !call.distinct() && call.orderBy().isEmpty();
        return switch (call.kind()) {
            case COUNT -> Rule.COUNT;
            case EXACT_SUM -> Rule.EXACT_SUM;
            case MIN -> Rule.MIN;
            case MAX -> Rule.MAX;
            case FLOAT_SUM -> plain ? Rule.FLOAT_SUM : Rule.OTHER;
            case OTHER ->
                !plain
                        ? Rule.OTHER
                        : MERGEABLE.contains(call.template())
                                ? Rule.MERGED
                                : call.template().matches("arg_m(in|ax)\\(\\$1, \\$2\\)") ? Rule.PICKED : Rule.OTHER;
        };
    }

    boolean subtracts() {
        return rule == Rule.COUNT || rule == Rule.EXACT_SUM;
    }

    boolean isRecomputed() {
        return !subtracts() && rule != Rule.LOWER_BOUND && rule != Rule.UPPER_BOUND;
    }

    /** Whether it holds all the group's values, which are slow to finish. */
    boolean isList() {
        return merger.startsWith("list(") || merger.equals(Accumulator.ANY_ORDER);
    }

    /** Whether a merge must take the stored state first, as a query meets the older rows first. */
    boolean mergesInOrder() {
        return rule == Rule.PICKED
                || Set.of("list($1)", "first($1)", "last($1)").contains(merger);
    }

    GroupState in(Column other) {
        return new GroupState(other, rule, merger, extreme);
    }

    /** What a partial result holds if it says nothing about this state. */
    Expression absent() {
        return rule == Rule.COUNT ? Expressions.literal(0) : new Expression.Literal(column.type(), null);
    }

    /** Combines partial results, of which each has the state in this value and its extreme, if any, in that one. */
    AggregateCall merge(Expression partial, @Nullable Expression partialExtreme) {
        Expression present = Expressions.apply("isNotNull", partial, term -> Term.condition("$1 IS NOT NULL"));
        return switch (rule) {
            case COUNT, EXACT_SUM, FLOAT_SUM -> AggregateCall.of(Accumulator::sum, partial);
            case MIN, LOWER_BOUND -> AggregateCall.of(Accumulator::min, partial);
            case MAX, UPPER_BOUND -> AggregateCall.of(Accumulator::max, partial);
            case PICKED ->
                new AggregateCall(
                        Accumulator.Kind.OTHER,
                        column.type(),
                        merger,
                        List.of(partial, requireNonNull(partialExtreme)),
                        false,
                        null);
            case MERGED ->
                new AggregateCall(
                        Accumulator.Kind.OTHER,
                        isList() ? new Type.Array(column.type()) : column.type(),
                        isList() ? "list($1)" : merger,
                        List.of(partial),
                        false,
                        present);
            // At most one partial result has a value, as the group is recomputed whole.
            case OTHER -> AggregateCall.of(term -> Accumulator.folding("any_value", term), partial);
        };
    }

    /** The merge's result in the state's own type. */
    Expression merged(Column result) {
        if (rule == Rule.MERGED && isList()) {
            String sql = merger.contains("DISTINCT") ? "list_distinct(flatten($1))" : "flatten($1)";
            return Expressions.apply("flatten", result, term -> Term.of(column.type(), sql));
        }
        return rule == Rule.COUNT
                ? Expressions.apply("count", result, term -> Term.cast(column.type(), "coalesce($1, 0)"))
                : result;
    }
}
