package dev.freshet.incremental;

import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a stage that must be recomputed.
 *
 * @param sourceFilter is true for all their source rows
 */
record StaleGroups(boolean isEmpty, Expression sourceFilter) {
    static final StaleGroups NONE = new StaleGroups(true, Expressions.FALSE);

    static StaleGroups probe(AggregateStage stage, Plan stale, Evaluator evaluator) {
        if (!evaluator.prunesByRanges()) {
            return new StaleGroups(false, Expressions.TRUE);
        }
        List<Column> columns = new ArrayList<>(List.of(stage.rowCount()));
        stage.bounds().forEach(bound -> columns.addAll(List.of(bound.lower(), bound.upper())));
        Map<Column, Expression> outputs =
                Maps.zip(columns.stream().map(Column::copy).toList(), columns);
        List<List<@Nullable Object>> groups =
                evaluator.probe(new Plan.Limit(Plans.project(stale, outputs), KeyRanges.MAX_KEYS, 0));
        List<Expression> filters = new ArrayList<>();
        for (int i = 0; i < stage.bounds().size() && groups.size() < KeyRanges.MAX_KEYS; i++) {
            Column source = stage.bounds().get(i).source();
            filters.add(KeyRanges.cover(source, source.type(), groups, 1 + 2 * i, 2 + 2 * i));
        }
        return new StaleGroups(groups.isEmpty(), Expressions.and(filters));
    }
}
