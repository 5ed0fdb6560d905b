package dev.freshet.view.refreshable;

import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the columns that tell a view's rows apart: the keys of its groups, or else those of its target. */
final class RowKeys {
    private RowKeys() {}

    /** Gives, for each such column of the target's scan, the query's value as the target would store it. */
    static Map<Column, Expression> of(RefreshableView view, Plan query, TableDefinition target, Plan.Scan scan) {
        Set<Column> groupKeys = groupKeys(query);
        Set<ColumnDefinition> tableKeys = Identifiers.keyColumns(target);
        List<ColumnDefinition> stored = target.storedColumns();
        Map<Column, Expression> keys = new LinkedHashMap<>();
        for (int i = 0; i < stored.size(); i++) {
            ColumnDefinition column = stored.get(i);
            int place = view.query().columns().indexOf(column.name());
            if (place >= 0) {
                Column value = query.columns().get(place);
                if (groupKeys.isEmpty() ? tableKeys.contains(column) : groupKeys.contains(value)) {
                    keys.put(scan.columns().get(i), ColumnDefaults.forStorage(value, column.type()));
                }
            }
        }
        return keys;
    }

    /** The plan's columns that follow from the keys of a GROUP BY alone. */
    private static Set<Column> groupKeys(Plan plan) {
        if (plan instanceof Plan.Aggregate groups) {
            return groups.keys().keySet();
        }
        Set<Column> keys = new HashSet<>();
        plan.inputs().forEach(input -> keys.addAll(groupKeys(input)));
        if (plan instanceof Plan.Project project) {
            project.outputs().forEach((column, value) -> {
                if (!Expressions.columns(value).isEmpty() && keys.containsAll(Expressions.columns(value))) {
                    keys.add(column);
                }
            });
        }
        keys.retainAll(plan.columns());
        return keys;
    }
}
