package dev.freshet.incremental;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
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
                switch (state.rule()) {
                    case COUNT, EXACT_SUM, LOWER_BOUND, UPPER_BOUND -> "counts and exact sums subtract";
                    case FLOAT_SUM -> "a float sum recomputes a group that lost rows";
                    case MIN, MAX, PICKED -> "min and max recompute a group that lost its extreme";
                    case MERGED -> "other states merge added rows, and recompute a group that lost rows";
                    case OTHER -> "other functions recompute each touched group";
                }));
        return ": " + String.join("; ", notes);
    }

    private GroupState state(AggregateCall call) {
        StoredGroups.Call known = stored.get(call);
        if (known != null) {
            return known.state();
        }
        GroupState.Rule rule = GroupState.ruleFor(call);
        boolean subtracts = rule == GroupState.Rule.COUNT || rule == GroupState.Rule.EXACT_SUM;
        Plan values = call.distinct() && subtracts ? distinctValues(call) : null;
        GroupState state = values == null ? own(call, rule) : distinctState(call, rule, values);
        stored.put(
                call,
                new StoredGroups.Call(
                        state,
                        rule == GroupState.Rule.EXACT_SUM ? sumOrNull(call, state.column()) : state.column(),
                        values));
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
                : Expressions.onlyIf(
                        Expressions.call("greater", state(count).column(), Expressions.literal(0)), sum, sum.type());
    }

    private GroupState own(AggregateCall call, GroupState.Rule rule) {
        GroupState extreme = null;
        if (rule == GroupState.Rule.PICKED) {
            extreme = state(AggregateCall.of(
                            call.template().startsWith("arg_min") ? Accumulator::min : Accumulator::max,
                            call.inputs().get(1))
                    .onlyIf(call.filter()));
        }
        GroupState state = new GroupState(new Column("state", call.type()), rule, call.template(), extreme);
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
    private GroupState distinctState(AggregateCall call, GroupState.Rule rule, Plan values) {
        GroupState state = new GroupState(new Column("state", call.type()), rule);
        states.add(state);
        AggregateCall plain = new AggregateCall(
                call.kind(),
                call.type(),
                call.template(),
                List.of(values.columns().get(keys.size())),
                false,
                null);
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
                bounds.add(new AggregateStage.Bound(
                        source,
                        bound(AggregateCall.of(Accumulator::min, source), GroupState.Rule.LOWER_BOUND),
                        bound(AggregateCall.of(Accumulator::max, source), GroupState.Rule.UPPER_BOUND)));
            }
        }
        return bounds;
    }

    /** The query's own min or max will do: until its group is recomputed, it only widens too. */
    private Column bound(AggregateCall call, GroupState.Rule rule) {
        GroupState exact = own.get(call);
        return (exact == null ? own(call, rule) : exact).column();
    }
}
