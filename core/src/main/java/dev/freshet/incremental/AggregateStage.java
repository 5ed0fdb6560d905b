package dev.freshet.incremental;

import dev.freshet.collect.Lists;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One row for each group, with mergeable states and a row count. A group goes when its count reaches zero, except that of
 * an aggregate without keys.
 *
 * @param feeds compute the states. The first reads the source. Any others read stages of distinct values, and give only
 *     states that subtract.
 * @param bounds pair source columns that the keys depend on with the states that bound them
 */
record AggregateStage(
        Plan.Scan scan,
        List<Column> keys,
        List<GroupState> states,
        Column rowCount,
        List<Plan.Aggregate> feeds,
        List<Bound> bounds,
        String describe)
        implements Stage {
    record Bound(Column source, Column lower, Column upper) {}

    @Override
    public Plan build() {
        return feeds.size() == 1
                ? Plans.select(feeds.get(0), scan.columns())
                : combine(states, List.copyOf(feeds), false);
    }

    @Override
    public List<Column> identity() {
        return keys;
    }

    @Override
    public List<Column> order() {
        return keys;
    }

    @Override
    public Pending pending(ChangeRules changes, Use use, Evaluator evaluator) {
        return new GroupChange(
                        this,
                        feeds.stream().map(feed -> changes.of(feed.input())).toList(),
                        evaluator,
                        use.feedsAnother())
                .pending(use.storedRows());
    }

    /**
     * One row for each group, from partial results that have the keys and some of the states.
     *
     * @param inOrder says that several of them may have a value for one state, the older first
     */
    Plan combine(List<GroupState> wanted, List<Plan> partials, boolean inOrder) {
        Column age = new Column("part", Types.INT64);
        List<Column> columns = Lists.concat(columns(wanted), List.of(age));
        Plan all = Plans.union(
                columns,
                IntStream.range(0, partials.size())
                        .mapToObj(i -> Plans.extend(
                                align(wanted, List.of(partials.get(i))), Map.of(age, Expressions.literal(i))))
                        .toList());
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Map<Column, Expression> outputs = Plans.identity(keys);
        for (GroupState state : wanted) {
            AggregateCall call = state.merge(state.column(), other -> other);
            Column result = new Column(state.column().name(), call.type());
            calls.put(
                    result, inOrder && state.mergesInOrder() ? call.orderedBy(List.of(SortKey.ascending(age))) : call);
            outputs.put(state.column(), state.merged(result));
        }
        return Plans.project(new Plan.Aggregate(all, Plans.identity(keys), calls), outputs);
    }

    private List<Column> columns(List<GroupState> wanted) {
        return Lists.concat(keys, wanted.stream().map(GroupState::column).toList());
    }

    /** The partial results one after the other, each with all the wanted states. */
    Plan align(List<GroupState> wanted, List<Plan> partials) {
        return Plans.union(
                columns(wanted),
                partials.stream()
                        .map(partial -> {
                            Map<Column, Expression> outputs = Plans.identity(keys);
                            List<Column> present = partial.columns();
                            wanted.forEach(state -> outputs.put(
                                    state.column(),
                                    present.contains(state.column()) ? state.column() : state.absent()));
                            return Plans.project(partial, outputs);
                        })
                        .toList());
    }

    boolean has(Maintenance maintenance) {
        return states.stream().anyMatch(state -> state.maintenance() == maintenance);
    }

    /** Whether it has nothing but counts and exact sums of its source's rows. */
    boolean onlySubtracts() {
        return feeds.size() == 1 && states.stream().allMatch(GroupState::subtracts);
    }

    Plan living(Plan groups) {
        return keys.isEmpty() ? groups : Plans.filter(groups, Expressions.isPositive(rowCount));
    }
}
