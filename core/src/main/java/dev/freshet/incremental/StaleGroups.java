package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.type.Type;
import dev.freshet.type.ValueOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a stage that must be recomputed.
 *
 * @param rows is the number of their source rows, or of the first groups' if there are very many
 * @param sourceFilter is true for all those rows. Its ranges are literals, because DuckDB prunes by them and not by a join.
 */
record StaleGroups(boolean isEmpty, long rows, Expression sourceFilter) {
    static final StaleGroups NONE = new StaleGroups(true, 0, Expressions.FALSE);

    private static final int MOST_GROUPS = 5000;
    private static final int MOST_RANGES = 16;

    static StaleGroups probe(AggregateStage stage, Plan stale, Evaluator evaluator) {
        List<Column> columns = new ArrayList<>(List.of(stage.rowCount()));
        stage.bounds().forEach(bound -> columns.addAll(List.of(bound.lower(), bound.upper())));
        Map<Column, Expression> outputs =
                Plans.zip(columns.stream().map(Column::copy).toList(), columns);
        List<SortKey> order = stage.bounds().stream()
                .limit(1)
                .map(bound -> SortKey.ascending(bound.lower()))
                .toList();
        Plan ordered = order.isEmpty() ? stale : new Plan.Sort(stale, order);
        List<List<@Nullable Object>> groups =
                evaluator.probe(new Plan.Limit(Plans.project(ordered, outputs), MOST_GROUPS, 0));
        if (groups.isEmpty()) {
            return NONE;
        }
        long rows = groups.stream()
                .mapToLong(group -> (Long) requireNonNull(group.get(0)))
                .sum();
        List<Expression> filters = new ArrayList<>();
        for (int i = 0; i < stage.bounds().size() && groups.size() < MOST_GROUPS; i++) {
            filters.add(ranges(stage.bounds().get(i).source(), groups, 1 + 2 * i));
        }
        return new StaleGroups(false, rows, Expressions.and(filters));
    }

    /** A few ranges that cover all the groups' own. */
    private static Expression ranges(Column source, List<List<@Nullable Object>> groups, int lowerIndex) {
        List<List<Object>> ranges = groups.stream()
                .map(group -> List.of(requireNonNull(group.get(lowerIndex)), requireNonNull(group.get(lowerIndex + 1))))
                .distinct()
                .sorted(Comparator.comparing(range -> range.get(0), ValueOrder::compare))
                .toList();
        int step = (ranges.size() + MOST_RANGES - 1) / MOST_RANGES;
        List<Expression> tests = new ArrayList<>();
        for (int from = 0; from < ranges.size(); from += step) {
            List<List<Object>> run = ranges.subList(from, Math.min(from + step, ranges.size()));
            Object upper = run.stream()
                    .map(range -> range.get(1))
                    .max(ValueOrder::compare)
                    .orElseThrow();
            tests.add(Expressions.and(List.of(
                    Expressions.call(
                            "greaterOrEquals",
                            source,
                            new Expression.Literal(
                                    source.type().base(), run.get(0).get(0))),
                    Expressions.call(
                            "lessOrEquals",
                            source,
                            new Expression.Literal(source.type().base(), upper)))));
        }
        return Expressions.or(tests);
    }

    static boolean canBound(Type type) {
        return !type.isNullable() && ValueOrder.covers(type);
    }
}
