package dev.freshet.engine.duckdb;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An INSERT's plan in which each row of one source gives one row, is numbered, may be checked, and may be sorted. A source knows the
 * places of its rows, so it can stand in for the numbering, and any part of it can be inserted without the others.
 *
 * @param steps are the projections and checks, from the source upwards
 * @param belowNumber is how many of them come before the numbering
 */
record RowPipeline(Plan source, List<Plan.Unary> steps, int belowNumber, Column number, List<SortKey> keys) {
    static Optional<RowPipeline> of(Plan plan) {
        List<Plan.Unary> steps = new ArrayList<>();
        Column number = null;
        int aboveNumber = 0;
        Plan node = plan instanceof Plan.Sort sort ? sort.input() : plan;
        for (; node instanceof Plan.Unary unary; node = unary.input()) {
            if (node instanceof Plan.Project || (number == null && node instanceof Plan.Filter)) {
                steps.add(0, unary);
            } else if (number == null && node instanceof Plan.Windowed window && isNumbering(window)) {
                number = window.calls().keySet().iterator().next();
                aboveNumber = steps.size();
            } else {
                return Optional.empty();
            }
        }
        List<SortKey> keys = plan instanceof Plan.Sort sort ? sort.keys() : List.of();
        return number == null
                ? Optional.empty()
                : Optional.of(new RowPipeline(node, steps, steps.size() - aboveNumber, number, keys));
    }

    private static boolean isNumbering(Plan.Windowed window) {
        return List.copyOf(window.calls().values()).equals(List.of(WindowCall.rowNumber(List.of(), List.of())));
    }

    /** A subquery would be evaluated again for each part, and could see the parts before it. */
    boolean isDivisible() {
        return Stream.concat(
                        steps.stream().flatMap(step -> step.expressions().stream()),
                        keys.stream().map(SortKey::expression))
                .noneMatch(Expressions::hasSubquery);
    }

    /** The steps over other rows, which have the source's columns and the number. */
    Plan over(Plan numbered) {
        Plan rows = numbered;
        for (int i = 0; i < steps.size(); i++) {
            if (i < belowNumber && steps.get(i) instanceof Plan.Project project) {
                Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
                outputs.put(number, number);
                rows = new Plan.Project(rows, outputs);
            } else {
                rows = steps.get(i).withInput(rows);
            }
        }
        return rows;
    }

    Plan sortedOver(Plan numbered) {
        return keys.isEmpty() ? over(numbered) : new Plan.Sort(over(numbered), keys);
    }

    /** Whether the sort's last key is the number, so that the order in which rows reach it does not show. */
    boolean endsWithNumber() {
        Expression last =
                keys.isEmpty() ? null : onSource(keys.get(keys.size() - 1).expression());
        return last != null
                && Expressions.isCall(last, "minus")
                && last.children().get(0).equals(number)
                && last.children().get(1) instanceof Expression.Literal;
    }

    /**
     * The columns of a spool whose order is that of the sort's first keys. There are none if the order in which rows reach the sort
     * would show, as it does in the row that a check fails on.
     */
    List<Integer> leadingKeysInSpool() {
        return !mayReorder()
                ? List.of()
                : ownKeys().stream()
                        .takeWhile(key -> Expressions.isCall(key, FileLayout.Blocks.IN_ORDER)
                                && key.children().get(0) instanceof Column)
                        .map(key ->
                                source.columns().indexOf((Column) key.children().get(0)))
                        .toList();
    }

    /** Whether those columns, with ties left as they came, give the whole order. */
    boolean isSortedBySpool() {
        return mayReorder() && leadingKeysInSpool().size() == ownKeys().size();
    }

    private boolean mayReorder() {
        return endsWithNumber()
                && keys.stream().noneMatch(key -> key.descending() || key.nullsFirst())
                && steps.stream().noneMatch(Plan.Filter.class::isInstance);
    }

    /** The keys before the number, on the source's columns and without constants. */
    private List<Expression> ownKeys() {
        return keys.subList(0, keys.size() - 1).stream()
                .map(key -> onSource(key.expression()))
                .filter(key -> !(key instanceof Expression.Literal))
                .toList();
    }

    private Expression onSource(Expression value) {
        Expression result = value;
        for (int i = steps.size() - 1; i >= 0; i--) {
            if (steps.get(i) instanceof Plan.Project project) {
                result = Expressions.substitute(result, project.outputs());
            }
        }
        return result;
    }
}
