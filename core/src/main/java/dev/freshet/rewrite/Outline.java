package dev.freshet.rewrite;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.primitive.Reduction;
import dev.freshet.incremental.StagedView;
import dev.freshet.incremental.StoredGroups;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinGraph;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The outline of an aggregate over one table: enough to tell in a fraction of a microsecond that a view cannot answer a query, where matching
 * them takes tens. It only ever rules out what {@link ViewMatcher} would.
 *
 * @param keys has a bit for each column that the keys use. Columns may share a bit.
 * @param sums are hashes of what is summed, as a sum can come from nothing but the same sum
 * @param hasChoice says that a condition has an OR, which can imply more than the comparisons here show
 */
public record Outline(long keys, List<Condition> conditions, Set<Integer> sums, boolean hasChoice) {
    /** A conjunct, with a bit for each of its columns. A comparison of a column has that column's stored name as its subject. */
    record Condition(long columns, @Nullable Comparison comparison) {}

    /** The outline of a view that stores nothing but one aggregate of one table. */
    public static Optional<Outline> of(StagedView view) {
        if (view.groups().size() != 1 || !view.rows().isEmpty()) {
            return Optional.empty();
        }
        StoredGroups groups = view.groups().get(0);
        return of(groups.input(), groups.keys().values(), groups.calls().keySet());
    }

    /** The outline of a normalized query's lowest aggregate. */
    static Optional<Outline> of(Plan query) {
        if (!(query instanceof Plan.Unary node)) {
            return Optional.empty();
        }
        return node instanceof Plan.Aggregate aggregate && !Plans.has(node.input(), Plan.Aggregate.class)
                ? of(
                        aggregate.input(),
                        aggregate.keys().values(),
                        aggregate.calls().values())
                : of(node.input());
    }

    private static Optional<Outline> of(Plan input, Collection<Expression> keys, Collection<AggregateCall> calls) {
        JoinGraph graph = JoinGraph.of(input);
        // Columns that a condition makes equal can stand for each other.
        if (graph.inputs().size() != 1
                || !(graph.inputs().get(0) instanceof Plan.Scan scan)
                || graph.conditions().stream()
                        .anyMatch(each -> Expressions.isCall(each, "equals")
                                && Expressions.columns(each).size() > 1)) {
            return Optional.empty();
        }
        return Optional.of(new Outline(
                bits(keys.stream().map(graph::restate).toList(), scan),
                graph.conditions().stream()
                        .map(each -> new Condition(bits(List.of(each), scan), comparison(each, scan)))
                        .toList(),
                calls.stream()
                        .filter(call ->
                                (call.reduction() == Reduction.EXACT_SUM || call.reduction() == Reduction.FLOAT_SUM)
                                        && !call.distinct())
                        .map(call -> hash(graph.restate(call.inputs().get(0)), scan))
                        .collect(Collectors.toSet()),
                graph.conditions().stream().anyMatch(each -> Expressions.isCall(each, "or"))));
    }

    private static long bits(List<Expression> expressions, Plan.Scan scan) {
        return Expressions.columns(expressions).stream()
                .mapToLong(column -> 1L << hash(column, scan))
                .reduce(0, (all, bit) -> all | bit);
    }

    private static int hash(Expression expression, Plan.Scan scan) {
        if (expression instanceof Expression.Literal literal) {
            return Objects.hashCode(literal.value());
        }
        int hash = expression instanceof Expression.Call call
                ? call.name().hashCode()
                : expression instanceof Column column
                        ? Objects.hashCode(scan.stored().get(column))
                        : 0;
        for (Expression child : expression.children()) {
            hash = 31 * hash + hash(child, scan);
        }
        return hash;
    }

    private static @Nullable Comparison comparison(Expression condition, Plan.Scan scan) {
        return Comparison.of(condition)
                .filter(each ->
                        each.subject() instanceof Column column && scan.stored().containsKey(column))
                .map(each -> new Comparison(
                        Expressions.literal(requireNonNull(scan.stored().get((Column) each.subject()))),
                        each.operator(),
                        each.constants()))
                .orElse(null);
    }

    /** Whether a view with this outline may answer a query with the other. */
    public boolean mayAnswer(Outline query) {
        if ((query.keys & ~keys) != 0 || !sums.containsAll(query.sums)) {
            return false;
        }
        for (Condition wanted : conditions) {
            if (wanted.columns != 0 && !query.mayImply(wanted)) {
                return false;
            }
        }
        return true;
    }

    private boolean mayImply(Condition wanted) {
        for (Condition given : conditions) {
            if ((given.columns & wanted.columns) != 0
                    && (hasChoice
                            || wanted.comparison == null
                            || given.comparison == null
                            || given.comparison.equals(wanted.comparison)
                            || given.comparison.implies(wanted.comparison))) {
                return true;
            }
        }
        return false;
    }
}
