package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.primitive.Maintenance;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Computes an aggregate from the stored groups of a finer one over the same rows, by merging their states. */
public final class Regroup {
    private final StoredGroups stored;
    private final Function<Expression, Optional<Expression>> onKeys;
    private final Map<Column, Expression> states = new LinkedHashMap<>();
    private final Map<Plan, Column> distinctValues = new LinkedHashMap<>();
    private final Map<Column, AggregateCall> merges = new LinkedHashMap<>();

    /** The function restates an expression on the input as one on the stored keys. */
    public Regroup(StoredGroups stored, Function<Expression, Optional<Expression>> onKeys) {
        this.stored = stored;
        this.onKeys = onKeys;
    }

    /**
     * A plan with the wanted keys and calls, or nothing if a call cannot be had.
     *
     * @param filter and the keys are on the stored keys' columns, and the calls are on the input
     */
    public Optional<Plan> of(Expression filter, Map<Column, Expression> keys, Map<Column, AggregateCall> calls) {
        Map<Column, Expression> outputs = new LinkedHashMap<>(keys);
        boolean sameGroups = keys.values().containsAll(stored.keys().keySet())
                && keys.isEmpty() == stored.keys().isEmpty()
                && (!keys.isEmpty() || filter.equals(Expressions.TRUE));
        if (sameGroups && stored.calls().keySet().containsAll(calls.values())) {
            calls.forEach((column, call) ->
                    outputs.put(column, requireNonNull(stored.calls().get(call)).value()));
            return Optional.of(Plans.project(Plans.filter(stored.scan(), filter), outputs));
        }
        outputs.putAll(Plans.identity(keys.keySet()));
        for (Map.Entry<Column, AggregateCall> call : calls.entrySet()) {
            Optional<Expression> value = merged(call.getValue());
            if (value.isEmpty()) {
                return Optional.empty();
            }
            outputs.put(call.getKey(), value.get());
        }
        List<Column> columns = Stream.of(stored.keys().keySet(), states.keySet(), distinctValues.values())
                .flatMap(Collection::stream)
                .toList();
        // A stage without keys has its row even when it has no source rows.
        Plan living = stored.keys().isEmpty() ? Plans.filter(stored.scan(), stored.rowCount()) : stored.scan();
        Plan rows = Plans.union(
                columns,
                Stream.concat(Stream.of(Plans.extend(living, states)), distinctValues.keySet().stream())
                        .map(part -> Plans.padded(part, columns))
                        .toList());
        return Optional.of(Plans.project(new Plan.Aggregate(Plans.filter(rows, filter), keys, merges), outputs));
    }

    private Optional<Expression> merged(AggregateCall call) {
        List<Expression> conjuncts = call.filter() == null ? List.of() : Expressions.conjuncts(call.filter());
        Optional<Expression> whole = fromState(call, Expressions.TRUE);
        if (whole.isPresent()) {
            return whole;
        }
        // Conditions on the keys pick groups. The others must be the stored call's own.
        List<Expression> others =
                conjuncts.stream().filter(each -> onKeys.apply(each).isEmpty()).toList();
        Expression groups = Expressions.and(
                conjuncts.stream().flatMap(each -> onKeys.apply(each).stream()).toList());
        AggregateCall rest = call.onlyIf(others.isEmpty() ? null : Expressions.and(others));
        return fromState(rest, groups).or(() -> others.isEmpty() ? fromKeys(rest, groups) : Optional.empty());
    }

    private Optional<Expression> fromState(AggregateCall call, Expression groups) {
        StoredGroups.Call found = stored.calls().get(call);
        if (found == null || found.state().maintenance() == Maintenance.RECOMPUTE) {
            return Optional.empty();
        }
        Plan values = found.distinctValues();
        if (values != null) {
            Column value = distinctValues.computeIfAbsent(
                    values, rows -> rows.columns().get(stored.keys().size()));
            return Optional.of(compute(call.on(value, true), groups));
        }
        GroupState state = found.state();

        return Optional.of(state.merged(compute(state.merge(read(found.value()), this::read), groups)));
    }

    /** Functions of the keys themselves, where it does not matter how many rows a group has. */
    private Optional<Expression> fromKeys(AggregateCall call, Expression groups) {
        Optional<Expression> input =
                call.inputs().size() == 1 ? onKeys.apply(call.inputs().get(0)) : Optional.empty();
        if (call.reduction() == Reduction.COUNT && !call.distinct()) {
            return input.flatMap(value -> fromState(
                    AggregateCall.countRows(), Expressions.and(List.of(groups, Expressions.call("isNotNull", value)))));
        }
        boolean ignoresRepeats = call.maintenance() == Maintenance.EXTREME
                || (call.distinct() && call.reduction().isBasic());
        return input.filter(value -> ignoresRepeats).map(value -> compute(call.on(value, call.distinct()), groups));
    }

    private Column read(Expression value) {
        Column column = new Column("state", value.type().orNull());
        states.put(column, value);
        return column;
    }

    private Column compute(AggregateCall call, Expression groups) {
        Expression filter =
                Expressions.and(List.of(groups, Objects.requireNonNullElse(call.filter(), Expressions.TRUE)));
        Column column = new Column("merged", call.type());
        merges.put(column, call.onlyIf(filter.equals(Expressions.TRUE) ? null : filter));
        return column;
    }
}
