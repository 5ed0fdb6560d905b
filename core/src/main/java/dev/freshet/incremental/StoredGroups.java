package dev.freshet.incremental;

import dev.freshet.collect.Maps;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What an aggregate stage holds, for those who read it: the view itself, a filter on the clock, and queries on its tables.
 * The keys and the calls are expressions on the input.
 */
public record StoredGroups(
        Plan input, Plan.Scan scan, Map<Column, Expression> keys, Map<AggregateCall, Call> calls, Column rowCount) {
    /**
     * How one call is stored.
     *
     * @param value is the call's result, on the scan
     * @param distinctValues is, for a distinct count or sum, the keys and then each group's values
     */
    public record Call(
            GroupState state, Expression value, @Nullable Plan distinctValues) {}

    /** These groups with their keys and calls restated by the function. */
    public StoredGroups map(UnaryOperator<Expression> spelling) {
        Map<AggregateCall, Call> respelled = new LinkedHashMap<>();
        calls.forEach((call, stored) -> respelled.put(call.map(spelling), stored));
        return new StoredGroups(input, scan, Maps.mapValues(keys, spelling), respelled, rowCount);
    }

    /** An expression on the input as one on the keys' columns, if it has the same value throughout a group. */
    public Optional<Expression> onKeys(Expression expression) {
        Map<Expression, Column> columns = new HashMap<>();
        keys.forEach((column, value) -> columns.putIfAbsent(value, column));
        columns.keySet().removeIf(Expression.Literal.class::isInstance);
        return Optional.of(Expressions.replace(expression, columns))
                .filter(each -> keys.keySet().containsAll(Expressions.columns(each)));
    }
}
