package dev.freshet.analyze;

import static java.util.Objects.requireNonNull;

import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Window;
import dev.freshet.type.Type;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The parts of a SELECT's expressions that need a plan node of their own. Each stands in the expression as a column, and
 * {@link PlanBuilder} computes it. Equal parts share one column, so {@code rand() AS r} or an arrayJoin happens once.
 */
final class Deferred {
    final Map<Column, AggregateCall> aggregates = new LinkedHashMap<>();
    final Map<Column, WindowCall> windows = new LinkedHashMap<>();
    final Map<Column, Expression> arrayJoins = new LinkedHashMap<>();
    final Map<Column, Expression> volatiles = new LinkedHashMap<>();
    final Map<String, Window> namedWindows;
    private final Map<Object, Column> known = new HashMap<>();

    /** In a correlated subquery an aggregate of no rows is NULL, as in standard SQL, and not its type's default. */
    final boolean nullOverNoRows;

    Deferred(Map<String, Window> namedWindows, boolean nullOverNoRows) {
        this.nullOverNoRows = nullOverNoRows;
        this.namedWindows = namedWindows;
    }

    Column aggregate(String name, AggregateCall call) {
        return add(aggregates, name, call.type(), call);
    }

    Column window(String name, WindowCall call) {
        return add(windows, name, call.call().type(), call);
    }

    Column arrayJoin(Expression array, Type element) {
        return add(arrayJoins, "arrayJoin", element, array);
    }

    Column volatileCall(Expression.Call call) {
        return add(volatiles, call.name(), call.type(), call);
    }

    private <T> Column add(Map<Column, T> parts, String name, Type type, T part) {
        Column earlier = known.get(part);
        if (earlier != null && parts.containsKey(earlier)) {
            return earlier;
        }
        Column column = new Column(name, type);
        known.put(part, column);
        parts.put(column, part);
        return column;
    }

    boolean hasAggregate(Expression expression) {
        return Expressions.columns(expression).stream()
                .anyMatch(column -> aggregates.containsKey(column)
                        || windows.containsKey(column)
                        || (arrayJoins.containsKey(column) && hasAggregate(requireNonNull(arrayJoins.get(column)))));
    }
}
