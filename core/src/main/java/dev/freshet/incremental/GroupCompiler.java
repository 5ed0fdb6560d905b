package dev.freshet.incremental;

import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** Compiles one aggregate into stages: one for each argument of a distinct count or sum, then one for the groups. */
final class GroupCompiler {
    private final Plan.Aggregate aggregate;
    private final List<Stage> stages;
    private final IntFunction<String> tables;
    private final List<Column> keys;
    private final Map<Column, AggregateCall> ownCalls = new LinkedHashMap<>();
    private final List<GroupState> states = new ArrayList<>();
    private final List<Plan.Aggregate> distinctFeeds = new ArrayList<>();
    private final Map<List<Expression>, Plan> distinctValues = new HashMap<>();

    GroupCompiler(Plan.Aggregate aggregate, List<Stage> stages, IntFunction<String> tables) {
        this.aggregate = aggregate;
        this.stages = stages;
        this.tables = tables;
        this.keys = aggregate.keys().keySet().stream().map(Column::copy).toList();
    }

    /** Adds the stages, and returns the aggregate's result as a plan on the last of them. */
    Plan compile(String description) {
        Column rowCount = state(AggregateCall.countRows());
        Map<Column, Expression> outputs = Plans.zip(List.copyOf(aggregate.keys().keySet()), keys);
        aggregate.calls().forEach((column, call) -> outputs.put(column, result(call)));
        List<AggregateStage.Bound> bounds = states.stream().anyMatch(GroupState::isRecomputed) ? bounds() : List.of();
        Plan.Aggregate feed = new Plan.Aggregate(
                aggregate.input(), Plans.zip(keys, List.copyOf(aggregate.keys().values())), ownCalls);
        Plan.Scan scan = Stage.scanOf(
                tables.apply(stages.size()),
                Plans.concat(keys, states.stream().map(GroupState::column).toList()));
        stages.add(new AggregateStage(
                scan,
                keys,
                List.copyOf(states),
                rowCount,
                Plans.concat(List.of(feed), distinctFeeds),
                bounds,
                description + upkeep()));
        return Plans.project(scan, outputs);
    }

    private String upkeep() {
        Set<String> notes = new LinkedHashSet<>();
        states.forEach(state -> notes.add(
                switch (state.rule()) {
                    case COUNT, EXACT_SUM, LOWER_BOUND, UPPER_BOUND -> "counts and exact sums subtract";
                    case FLOAT_SUM -> "a float sum recomputes a group that lost rows";
                    case MIN, MAX -> "min and max recompute a group that lost its extreme";
                    case OTHER -> "other functions recompute each touched group";
                }));
        return ": " + String.join("; ", notes);
    }

    /** A sum that has lost all its values is 0 in storage, and must read as NULL: a count beside it tells. */
    private Expression result(AggregateCall call) {
        Column state = state(call);
        if (call.kind() != Accumulator.Kind.EXACT_SUM) {
            return state;
        }
        AggregateCall count = AggregateCall.of(
                        term -> call.distinct()
                                ? Accumulator.count(List.of(term)).onlyDistinct()
                                : Accumulator.count(List.of(term)),
                        call.inputs().get(0))
                .onlyIf(call.filter());
        if (count.equals(AggregateCall.countRows()) && !keys.isEmpty()) {
            return state;
        }
        return Expressions.call(
                "if",
                Expressions.call("greater", state(count), Expressions.literal(0)),
                state,
                new Expression.Literal(state.type(), null));
    }

    private Column state(AggregateCall call) {
        boolean subtracts = call.kind() == Accumulator.Kind.COUNT || call.kind() == Accumulator.Kind.EXACT_SUM;
        if (call.distinct() && subtracts) {
            return distinctState(call);
        }
        return ownCalls.keySet().stream()
                .filter(column -> call.equals(ownCalls.get(column)))
                .findFirst()
                .orElseGet(() -> own(
                        call,
                        call.distinct() && call.kind() == Accumulator.Kind.FLOAT_SUM
                                ? GroupState.Rule.OTHER
                                : GroupState.Rule.of(call.kind())));
    }

    private Column own(AggregateCall call, GroupState.Rule rule) {
        Column column = new Column("state", call.type());
        ownCalls.put(column, call);
        states.add(new GroupState(column, rule));
        return column;
    }

    /** A distinct count is a plain count over a stage that has one row for each group and value. */
    private Column distinctState(AggregateCall call) {
        Plan values = distinctValues.computeIfAbsent(call.expressions(), key -> {
            Expression value = call.inputs().get(0);
            Map<Column, Expression> pair =
                    Plans.zip(keys, List.copyOf(aggregate.keys().values()));
            pair.put(new Column("value", value.type()), value);
            Plan rows = call.filter() == null ? aggregate.input() : Plans.filter(aggregate.input(), call.filter());
            return new GroupCompiler(new Plan.Aggregate(rows, pair, Map.of()), stages, tables)
                    .compile("each group's distinct values");
        });
        Column value = values.columns().get(keys.size());
        Column column = new Column("state", call.type());
        states.add(new GroupState(column, GroupState.Rule.of(call.kind())));
        distinctFeeds.add(new Plan.Aggregate(
                values,
                Plans.identity(keys),
                Map.of(
                        column,
                        new AggregateCall(call.kind(), call.type(), call.template(), List.of(value), false, null))));
        return column;
    }

    /** A plain key is its own bound. For a computed one, such as a day, the group keeps the range of what it came from. */
    private List<AggregateStage.Bound> bounds() {
        List<Expression> expressions = List.copyOf(aggregate.keys().values());
        List<AggregateStage.Bound> bounds = new ArrayList<>();
        for (Column source : Expressions.columns(expressions)) {
            int place = expressions.indexOf(source);
            if (StaleGroups.canBound(source.type()) && (place >= 0 || !Types.isString(source.type()))) {
                bounds.add(
                        place >= 0
                                ? new AggregateStage.Bound(source, keys.get(place), keys.get(place))
                                : new AggregateStage.Bound(
                                        source,
                                        own(AggregateCall.of(Accumulator::min, source), GroupState.Rule.LOWER_BOUND),
                                        own(AggregateCall.of(Accumulator::max, source), GroupState.Rule.UPPER_BOUND)));
            }
        }
        return bounds;
    }
}
