package dev.freshet.query.profile;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Names the keys and the aggregates of a plan after the result's columns that they end up in, as their own names are made up. */
final class ColumnLabels {
    private final Map<Column, String> labels = new HashMap<>();

    ColumnLabels(Plan plan) {
        List<Plan> topFirst = Plans.nodes(plan);
        Set<Column> stored = new HashSet<>();
        Plans.scans(plan).forEach(scan -> stored.addAll(scan.columns()));
        for (Plan node : topFirst) {
            if (node instanceof Plan.Project project) {
                project.outputs()
                        .forEach((column, value) -> Expressions.columns(value).stream()
                                .filter(used -> !stored.contains(used))
                                .forEach(used -> labels.putIfAbsent(used, of(column))));
            }
        }
    }

    String of(Column column) {
        return labels.getOrDefault(column, column.name());
    }
}
