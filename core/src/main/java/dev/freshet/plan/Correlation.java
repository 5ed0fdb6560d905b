package dev.freshet.plan;

import dev.freshet.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A subquery split into rows that use no enclosing query, and the conditions that tie them to it.
 *
 * @param outputs give the subquery's columns from the rows, and may use the enclosing query
 */
record Correlation(Plan rows, List<Expression> conditions, Map<Column, Expression> outputs) {
    /** Splits a subquery. That is impossible where the enclosing query is used under a union, an outer join's padded side or an aggregate's inequality. */
    static Optional<Correlation> of(Plan query) {
        if (Plans.outerColumns(query).isEmpty()) {
            return Optional.of(new Correlation(query, List.of(), Plans.identity(query.columns())));
        }
        JoinGraph graph = JoinGraph.of(query);
        List<Plan> inputs = new ArrayList<>();
        List<Expression> conditions = new ArrayList<>(graph.conditions());
        for (Plan input : graph.inputs()) {
            Optional<Correlation> pulled = pull(input);
            if (pulled.isEmpty()) {
                return Optional.empty();
            }
            inputs.add(pulled.get().rows());
            conditions.addAll(pulled.get().conditions());
        }
        Set<Column> own =
                inputs.stream().flatMap(input -> input.columns().stream()).collect(Collectors.toSet());
        List<Expression> inner = conditions.stream()
                .filter(each -> own.containsAll(Expressions.columns(each)))
                .toList();
        conditions.removeAll(inner);
        return Optional.of(new Correlation(
                new JoinGraph(inputs, inner, Map.of()).joined(input -> true), conditions, graph.outputs()));
    }

    /** Moves the conditions from under one node to above it. The rows keep the node's columns. */
    private static Optional<Correlation> pull(Plan node) {
        if (Plans.outerColumns(node).isEmpty()) {
            return of(node);
        }
        Set<Column> used = Expressions.columns(node.expressions());
        node.inputs().forEach(input -> input.columns().forEach(used::remove));
        if (!used.isEmpty() || node.inputs().isEmpty()) {
            return Optional.empty();
        }
        Plan first = node.inputs().get(0);
        if (node instanceof Plan.Join join) {
            return join.kind() == Plan.Join.Kind.FULL
                            || !Plans.outerColumns(join.right()).isEmpty()
                    ? Optional.empty()
                    : withColumns(first).map(left -> left.under(join.with(left.rows, join.right())));
        }
        if (node instanceof Plan.Unnest unnest) {
            return withColumns(first).map(input -> input.under(unnest.withInput(input.rows)));
        }
        if (node instanceof Plan.Aggregate aggregate && !aggregate.keys().isEmpty()) {
            return withColumns(first).flatMap(Correlation::keyed).map(input -> input.grouped(aggregate));
        }
        if (node instanceof Plan.Limit limit) {
            List<SortKey> order = first instanceof Plan.Sort sort ? sort.keys() : List.of();
            return withColumns(first instanceof Plan.Sort sort ? sort.input() : first)
                    .flatMap(Correlation::keyed)
                    .map(input -> input.under(Plans.limitEach(
                            input.rows, List.copyOf(input.keys()), order, limit.count(), limit.offset())));
        }
        return Optional.empty();
    }

    /** The rows have the plan's own columns, beside those that the conditions need. */
    static Optional<Correlation> withColumns(Plan plan) {
        return of(plan).filter(
                        found -> found.outputs.values().stream().allMatch(value -> Expressions.isOn(value, found.rows)))
                .map(found -> found.under(Plans.extend(found.rows, found.outputs)));
    }

    private Correlation under(Plan other) {
        return new Correlation(other, conditions, Plans.identity(other.columns()));
    }

    Correlation and(List<Expression> more) {
        return new Correlation(rows, Lists.concat(conditions, more), outputs);
    }

    /** This correlation with the inner values of its conditions as columns, if an enclosing row picks its rows by equalities alone. */
    Optional<Correlation> keyed() {
        Map<Column, Expression> computed = new LinkedHashMap<>();
        List<Expression> restated = new ArrayList<>();
        for (Expression condition : conditions) {
            Optional<JoinKey> key = JoinKey.of(condition, rows).filter(JoinKey::isExact);
            if (key.isEmpty() && JoinKey.uses(condition, rows)) {
                return Optional.empty();
            }
            restated.add(
                    key.isEmpty()
                            ? condition
                            : Expressions.replace(
                                    condition,
                                    Map.of(
                                            key.get().right(),
                                            Plans.name(key.get().right(), computed))));
        }
        return Optional.of(new Correlation(Plans.extend(rows, computed), restated, outputs));
    }

    /** The inner columns of the conditions. */
    List<Column> keys() {
        return Expressions.columns(conditions).stream()
                .filter(rows.columns()::contains)
                .toList();
    }

    /** The aggregate for all enclosing rows at once. This must be {@link #keyed}. */
    Correlation grouped(Plan.Aggregate aggregate) {
        Map<Column, Expression> keys = new LinkedHashMap<>(aggregate.keys());
        Map<Column, Column> copies = new HashMap<>();
        for (Column key : keys()) {
            Column copy = key.copy();
            copies.put(key, copy);
            keys.put(copy, key);
        }
        Plan groups = new Plan.Aggregate(rows, keys, aggregate.calls());
        return new Correlation(
                groups,
                conditions.stream()
                        .map(condition -> Expressions.substitute(condition, copies))
                        .toList(),
                Plans.identity(groups.columns()));
    }
}
