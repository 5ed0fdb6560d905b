package dev.freshet.plan;

import dev.freshet.collect.Maps;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Moves each sort up to the operator that depends on it, and drops those on which nothing does. Storage keeps no order, so
 * an order must be said where it is needed. Every column must be made by one node only.
 */
public final class LiftSorts {
    /** The rows have the original's columns, and those of the order that they are to be given. */
    private record Unsorted(Plan rows, List<SortKey> order) {
        Plan sorted() {
            return order.isEmpty() ? rows : new Plan.Sort(rows, order);
        }
    }

    /** Rows that arrive sorted are in the order of the sort's keys. */
    private final Map<Expression, List<SortKey>> arrivals = new HashMap<>();

    private LiftSorts() {}

    /** Lifts the sorts. Afterwards a sort's keys are columns, and it stands directly under a limit, a window or the top projection. */
    public static Plan of(Plan plan) {
        return Plans.select(new LiftSorts().lift(plan).sorted(), plan.columns());
    }

    /** The same rows in no order. */
    public static Plan dropped(Plan plan) {
        return new LiftSorts().unordered(plan);
    }

    private Plan unordered(Plan plan) {
        return Plans.select(lift(plan).rows(), plan.columns());
    }

    private Unsorted lift(Plan original) {
        Plan plan = original.map(input -> input, expression -> Expressions.mapSubqueries(expression, this::unordered));
        if (plan instanceof Plan.Join join && join.kind() != Plan.Join.Kind.FULL) {
            // As in ClickHouse, a join keeps the order of its left side.
            Unsorted left = lift(join.left());
            return new Unsorted(
                    new Plan.Join(join.kind(), left.rows(), unordered(join.right()), join.condition()), left.order());
        }
        if (!(plan instanceof Plan.Unary node)) {
            return new Unsorted(plan.map(this::unordered, expression -> expression), List.of());
        }
        Unsorted input = lift(node.input());
        List<SortKey> order = input.order();
        if (node instanceof Plan.Sort sort) {
            Map<Column, Expression> computed = new LinkedHashMap<>();
            List<SortKey> keys = expanded(sort.keys()).stream()
                    .map(key -> key.map(value -> Plans.name(value, computed)))
                    .toList();
            return new Unsorted(Plans.extend(input.rows(), computed), keys);
        }
        if (node instanceof Plan.Project project) {
            Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
            project.outputs().forEach((column, value) -> {
                if (value instanceof Column source && arrivals.containsKey(source)) {
                    arrivals.put(column, arrivals.get(source));
                }
            });
            order.forEach(key -> outputs.put((Column) key.expression(), key.expression()));
            return new Unsorted(new Plan.Project(input.rows(), outputs), order);
        }
        if (node instanceof Plan.Limit) {
            return new Unsorted(node.withInput(input.sorted()), order);
        }
        if (node instanceof Plan.Arrival arrival && !order.isEmpty()) {
            arrivals.put(arrival.number(), order);
            return new Unsorted(Plans.extend(input.rows(), Map.of(arrival.number(), Expressions.literal(0))), order);
        }
        if (node instanceof Plan.Aggregate aggregate) {
            Map<Column, AggregateCall> calls = Maps.mapValues(
                    aggregate.calls(),
                    call -> call.orderedBy(
                            call.reduction().dependsOnOrder() && call.orderBy().isEmpty()
                                    ? order
                                    : expanded(call.orderBy())));
            return new Unsorted(new Plan.Aggregate(input.rows(), aggregate.keys(), calls), List.of());
        }
        if (node instanceof Plan.Windowed window) {
            Map<Column, WindowCall> calls = Maps.mapValues(
                    window.calls(),
                    call -> new WindowCall(call.call(), call.partitionBy(), expanded(call.orderBy()), call.frame()));
            boolean seesOrder =
                    calls.values().stream().anyMatch(call -> call.orderBy().isEmpty());
            return new Unsorted(new Plan.Windowed(seesOrder ? input.sorted() : input.rows(), calls), order);
        }
        return new Unsorted(node.withInput(input.rows()), order);
    }

    private List<SortKey> expanded(List<SortKey> keys) {
        return keys.stream()
                .flatMap(key -> key.expression() instanceof Column column
                        ? arrivals.getOrDefault(column, List.of(key)).stream()
                        : Stream.of(key))
                .toList();
    }
}
