package dev.freshet.view.check;

import dev.freshet.function.Aggregates;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Invocation;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A target that does not merge holds a row for each group of each insert. This combines them, as its readers must. */
final class PartialAggregates {
    private static final Map<String, String> COMBINERS =
            Map.of("sum", "sum", "sumif", "sum", "count", "sum", "countif", "sum", "min", "min", "max", "max");

    private final boolean grouped;

    /** The aggregate function that combines each column, by name. Any other column must agree as it is. */
    private final Map<String, String> combiners = new HashMap<>();

    /** The plans are those of the queries that write to the target. */
    PartialAggregates(List<Plan> queries) {
        grouped = queries.stream().allMatch(query -> groups(query).isPresent());
        for (Plan query : queries) {
            query.columns()
                    .forEach(column -> function(query, column)
                            .map(COMBINERS::get)
                            .ifPresent(combiner -> combiners.put(column.name(), combiner)));
        }
    }

    private static Optional<Plan> groups(Plan plan) {
        return plan instanceof Plan.Aggregate
                ? Optional.of(plan)
                : plan instanceof Plan.Unary node ? groups(node.input()) : Optional.empty();
    }

    /** The aggregate function whose result the value is, through projections and conversions between numbers. */
    private static Optional<String> function(Plan plan, Expression value) {
        if (value instanceof Expression.Call call) {
            if (call.name().matches("CAST|to(U?Int|Float|Decimal)\\d+") && Types.isNumber(call.type())) {
                return function(plan, call.children().get(0));
            }
            return Optional.of(call.name()).filter(Aggregates::isAggregate).map(name -> name.toLowerCase(Locale.ROOT));
        }
        if (!(value instanceof Column column && plan instanceof Plan.Unary node)) {
            return Optional.empty();
        }
        if (node instanceof Plan.Aggregate groups) {
            return Optional.ofNullable(groups.calls().get(column))
                    .filter(call -> !call.distinct())
                    .map(call -> switch (call.reduction()) {
                        case COUNT, EXACT_SUM, FLOAT_SUM -> "sum";
                        case MIN -> "min";
                        case MAX -> "max";
                        default -> null;
                    });
        }
        return function(
                node.input(),
                node instanceof Plan.Project project ? project.outputs().getOrDefault(column, column) : column);
    }

    Plan combine(Plan rows) {
        if (!grouped) {
            return rows;
        }
        Map<Column, Expression> keys = new LinkedHashMap<>();
        // Without any key, no rows would give one row.
        keys.put(new Column("all", Types.UINT8), Expressions.call("materialize", Expressions.TRUE));
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            String function = column.type() instanceof Type.AggregateState state
                    ? state.function() + "MergeState"
                    : combiners.get(column.name());
            Expression value = column;
            if (function == null) {
                keys.put(column, column);
            } else {
                Aggregation aggregation = Aggregates.bind(
                        function,
                        Invocation.internal(function, Expressions.terms(List.of(column))),
                        Invocation.internal(function, List.of()));
                value = AggregateCall.finish(function, aggregation, List.of(column), call -> {
                    Column part = new Column("part", call.type());
                    calls.put(part, call);
                    return part;
                });
                // A sum of Float32 is no more precise for being wider.
                value = Types.isFloat(column.type()) ? Expressions.cast(value, column.type()) : value;
            }
            outputs.put(new Column(column.name(), value.type()), value);
        }
        return Plans.project(new Plan.Aggregate(rows, keys, calls), outputs);
    }
}
