package dev.freshet.incremental;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.type.Types;
import dev.freshet.type.ValueOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compiles one aggregate into stages: one for each argument of a distinct count or sum, then one for the groups. */
final class GroupCompiler {
    private final Plan.Aggregate aggregate;
    private final Stages stages;
    private final List<Column> keys;
    private final Map<AggregateCall, GroupState> own = new LinkedHashMap<>();
    private final List<GroupState> states = new ArrayList<>();
    private final List<Plan.Aggregate> distinctFeeds = new ArrayList<>();
    private final Map<List<Expression>, Plan> distinctValues = new HashMap<>();
    private final Map<AggregateCall, StoredGroups.Call> stored = new LinkedHashMap<>();

    GroupCompiler(Plan.Aggregate aggregate, Stages stages) {
        this.aggregate = aggregate;
        this.stages = stages;
        this.keys = aggregate.keys().keySet().stream().map(Column::copy).toList();
    }

    StoredGroups compile() {
        return compile(keys.isEmpty() ? "one row of totals" : "one row for each group");
    }

    private StoredGroups compile(String description) {
        Column rowCount = state(AggregateCall.countRows()).column();
        aggregate.calls().values().forEach(this::state);
        List<AggregateStage.Bound> bounds = states.stream().anyMatch(GroupState::isRecomputed) ? bounds() : List.of();
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        own.forEach((call, state) -> calls.put(state.column(), call));
        Plan.Aggregate feed = new Plan.Aggregate(
                aggregate.input(), Maps.zip(keys, List.copyOf(aggregate.keys().values())), calls);
        Plan.Scan scan = stages.table(
                Lists.concat(keys, states.stream().map(GroupState::column).toList()));
        stages.add(new AggregateStage(
                scan,
                keys,
                List.copyOf(states),
                rowCount,
                Lists.concat(List.of(feed), distinctFeeds),
                bounds,
                description + upkeep()));
        return new StoredGroups(aggregate.input(), scan, feed.keys(), stored, rowCount);
    }

    private String upkeep() {
        Set<String> notes = new LinkedHashSet<>();
        states.forEach(state -> notes.add(
                switch (state.maintenance()) {
                    case SUBTRACT, WIDEN -> "counts and exact sums subtract";
                    case ADD -> "a float sum recomputes a group that lost rows";
                    case EXTREME, PICK -> "min and max recompute a group that lost its extreme";
                    case MERGE -> "other states merge added rows, and recompute a group that lost rows";
                    case RECOMPUTE -> "other functions recompute each touched group";
                }));
        return ": " + String.join("; ", notes);
    }

    private GroupState state(AggregateCall call) {
        StoredGroups.Call known = stored.get(call);
        if (known != null) {
            return known.state();
        }
        Plan values = call.distinct() && call.maintenance() == Maintenance.SUBTRACT ? distinctValues(call) : null;
        GroupState state = values == null ? own(call, call.maintenance()) : distinctState(call, values);
        Expression value = call.reduction() == Reduction.EXACT_SUM ? sumOrNull(call, state.column()) : state.column();
        stored.put(call, new StoredGroups.Call(state, value, values));
        return state;
    }

    /** A sum that has lost all its values is 0 in storage, and must read as NULL: a count beside it tells. */
    private Expression sumOrNull(AggregateCall call, Column sum) {
        AggregateCall count = AggregateCall.of(
                        term -> call.distinct()
                                ? Accumulator.count(List.of(term)).onlyDistinct()
                                : Accumulator.count(List.of(term)),
                        call.inputs().get(0))
                .onlyIf(call.filter());
        return count.equals(AggregateCall.countRows()) && !keys.isEmpty()
                ? sum
                : Expressions.onlyIf(Expressions.isPositive(state(count).column()), sum, sum.type());
    }

    private GroupState own(AggregateCall call, Maintenance maintenance) {
        GroupState extreme = maintenance == Maintenance.PICK ? state(call.extreme()) : null;
        GroupState state = new GroupState(new Column("state", call.type()), call.reduction(), maintenance, extreme);
        own.put(call, state);
        states.add(state);
        return state;
    }

    /** A stage that has one row for each group and value. */
    private Plan distinctValues(AggregateCall call) {
        return distinctValues.computeIfAbsent(call.expressions(), key -> {
            Expression value = call.inputs().get(0);
            Map<Column, Expression> pair =
                    Maps.zip(keys, List.copyOf(aggregate.keys().values()));
            pair.put(new Column("value", value.type()), value);
            Plan rows = call.filter() == null ? aggregate.input() : Plans.filter(aggregate.input(), call.filter());
            StoredGroups pairs = new GroupCompiler(new Plan.Aggregate(rows, pair, Map.of()), stages)
                    .compile("each group's distinct values");
            return Plans.rename(
                    PruneColumns.copy(Plans.select(pairs.scan(), pairs.keys().keySet())), List.copyOf(pair.keySet()));
        });
    }

    /** A distinct count is a plain count over the distinct values. */
    private GroupState distinctState(AggregateCall call, Plan values) {
        GroupState state = new GroupState(new Column("state", call.type()), call.reduction());
        states.add(state);
        AggregateCall plain = call.on(values.columns().get(keys.size()), false);
        distinctFeeds.add(new Plan.Aggregate(values, Plans.identity(keys), Map.of(state.column(), plain)));
        return state;
    }

    /** A plain key is its own bound. For a computed one, such as a day, the group keeps the range of what it came from. */
    private List<AggregateStage.Bound> bounds() {
        List<Expression> expressions = List.copyOf(aggregate.keys().values());
        List<AggregateStage.Bound> bounds = new ArrayList<>();
        for (Column source : Expressions.columns(expressions)) {
            int place = expressions.indexOf(source);
            if (ValueOrder.covers(source.type()) && place >= 0) {
                bounds.add(new AggregateStage.Bound(source, keys.get(place), keys.get(place)));
            } else if (ValueOrder.covers(source.type())
                    && !Types.isString(source.type())
                    && !source.type().isNullable()) {
                bounds.add(
                        new AggregateStage.Bound(source, bound(Reduction.MIN, source), bound(Reduction.MAX, source)));
            }
        }
        return bounds;
    }

    /** The query's own min or max will do: until its group is recomputed, it only widens too. */
    private Column bound(Reduction end, Column source) {
        AggregateCall call = AggregateCall.folding(end, source);
        GroupState exact = own.get(call);
        return (exact == null ? own(call, Maintenance.WIDEN) : exact).column();
    }
}
