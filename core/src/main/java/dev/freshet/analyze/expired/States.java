package dev.freshet.analyze.expired;

import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Accumulators whose partial results merge, each in a column. */
final class States {
    private final Map<AggregateCall, GroupState> states = new LinkedHashMap<>();

    /** Whether results over parts of the rows give the result over all, either as states or as distinct values. */
    static boolean canKeep(AggregateCall call) {
        return needsValues(call)
                ? call.inputs().size() == 1 && call.orderBy().isEmpty()
                : call.maintenance() != Maintenance.RECOMPUTE;
    }

    /** A distinct count of two parts needs the values themselves, as both parts may have one. */
    static boolean needsValues(AggregateCall call) {
        return call.distinct() && call.reduction().maintenance() != Maintenance.EXTREME;
    }

    GroupState add(AggregateCall call) {
        GroupState known = states.get(call);
        if (known != null) {
            return known;
        }
        GroupState extreme = call.maintenance() == Maintenance.PICK ? add(call.extreme()) : null;
        GroupState state =
                new GroupState(new Column("state", call.type()), call.reduction(), call.maintenance(), extreme);
        states.put(call, state);
        return state;
    }

    Map<AggregateCall, GroupState> all() {
        return Collections.unmodifiableMap(states);
    }

    /** The states of each group of the rows. */
    Plan of(Plan rows, Map<Column, Expression> keys) {
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        states.forEach((call, state) -> calls.put(state.column(), call));
        return new Plan.Aggregate(rows, keys, calls);
    }

    /**
     * The keys, the merged states and the other calls for each group of partial results.
     *
     * @param age is lower for the result of older rows
     */
    Plan merged(Plan partials, List<Column> keys, Column age, Map<Column, AggregateCall> others) {
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Map<Column, Expression> outputs = Plans.identity(keys);
        for (GroupState state : states.values()) {
            AggregateCall merge = state.merge(state.column(), other -> other);
            Column result = new Column("merged", merge.type());
            calls.put(
                    result,
                    state.reduction().dependsOnOrder() ? merge.orderedBy(List.of(SortKey.ascending(age))) : merge);
            outputs.put(state.column(), state.merged(result));
        }
        calls.putAll(others);
        outputs.putAll(Plans.identity(others.keySet()));
        return Plans.project(new Plan.Aggregate(partials, Plans.identity(keys), calls), outputs);
    }
}
