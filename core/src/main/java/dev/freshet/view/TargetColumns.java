package dev.freshet.view;

import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.format.read.InputRows;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import java.util.LinkedHashMap;
import java.util.Map;

/** Matches the columns of a view's query to those of its target, by name. */
public final class TargetColumns {
    private TargetColumns() {}

    /** A column that the target lacks, as after MODIFY QUERY, is passed over. */
    public static InputRows byName(Plan rows, TableDefinition target) {
        Map<String, Expression> values = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            target.find(column.name()).filter(ColumnDefinition::isInsertable).ifPresent(to -> {
                Expression value = InputRows.valueOf(rows, column);
                values.put(
                        to.name(),
                        to.type().isNullable()
                                ? ColumnDefaults.forStorage(value, to.type())
                                : Expressions.cast(value, to.type()));
            });
        }
        return new InputRows(rows, values, Map.of());
    }

    /** Matches by name as INSERT SELECT does: NULL, where the type cannot hold it, means the default. */
    public static InputRows asSelected(Plan rows, TableDefinition target) {
        InputRows strict = byName(rows, target);
        Map<String, Expression> values = new LinkedHashMap<>(strict.values());
        Map<String, Expression> missing = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            target.find(column.name())
                    .filter(to -> to.isInsertable()
                            && column.type().isNullable()
                            && !to.type().isNullable())
                    .ifPresent(to -> {
                        values.put(to.name(), ColumnDefaults.forStorage(column, to.type()));
                        missing.put(to.name(), Expressions.call("isNull", column));
                    });
        }
        return new InputRows(rows, values, missing);
    }
}
