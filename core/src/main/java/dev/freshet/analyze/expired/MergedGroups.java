package dev.freshet.analyze.expired;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * aggregate(live + expired) = merge(aggregate(live), partial results of the folded rows). The live rows keep an aggregate of their
 * own, so a change of them costs what it does in any view, and that stage can still answer queries on the table.
 */
final class MergedGroups {
    /** The reductions whose result is the same however often a row comes. */
    private static final Set<Reduction> IGNORE_REPEATS = Set.of(
            Reduction.MIN,
            Reduction.MAX,
            Reduction.ARG_MIN,
            Reduction.ARG_MAX,
            Reduction.MIN_PAIR,
            Reduction.MAX_PAIR,
            Reduction.BIT_AND,
            Reduction.BIT_OR,
            Reduction.FIRST,
            Reduction.LAST);

    /** The columns in which distinct values travel. The flag is true in the rows that have one. */
    private record Slot(Column value, Column flag) {}

    private final Plan.Aggregate aggregate;
    private final Refusals refusals;
    private final List<Column> keys;
    private final Column age = new Column("age", Types.INT64);
    private final States states = new States();
    private final Map<TableFold.Values, Slot> slots = new LinkedHashMap<>();
    private final Map<Column, AggregateCall> ofValues = new LinkedHashMap<>();
    private final Map<Column, Expression> results;

    /** The function that each state serves, for messages. */
    private final Map<GroupState, String> functions = new HashMap<>();

    private final List<Plan> partials = new ArrayList<>();

    MergedGroups(Plan.Aggregate aggregate, Refusals refusals) {
        this.aggregate = aggregate;
        this.refusals = refusals;
        this.keys = List.copyOf(aggregate.keys().keySet());
        this.results = Plans.identity(keys);
        aggregate.calls().forEach(this::declare);
        partials.add(partial(states.of(aggregate.input(), aggregate.keys()), 1, Map.of()));
        slots.forEach((values, slot) -> {
            Map<Column, Expression> pairs = new LinkedHashMap<>(aggregate.keys());
            pairs.put(slot.value, values.value());
            Plan live = new Plan.Aggregate(Plans.filter(aggregate.input(), values.condition()), pairs, Map.of());
            partials.add(partial(live, 1, Map.of(slot.flag, Expressions.TRUE)));
        });
    }

    private void declare(Column result, AggregateCall call) {
        if (!States.canKeep(call)) {
            throw refusals.ofFunction(result.name(), !call.orderBy().isEmpty());
        }
        if (States.needsValues(call)) {
            Expression value = call.inputs().get(0);
            Slot slot = slots.computeIfAbsent(
                    new TableFold.Values(value, Objects.requireNonNullElse(call.filter(), Expressions.TRUE)),
                    any -> new Slot(new Column("value", value.type()), new Column("has value", Types.UINT8)));
            ofValues.put(result, call.on(slot.value, true).onlyIf(slot.flag));
            results.put(result, result);
        } else {
            GroupState state = states.add(call);
            functions.put(state, result.name());
            results.put(result, state.column());
        }
    }

    /** Adds what the folded rows of one branch give. The scan stands for the table that keeps them. */
    void add(Branch branch, TableFold fold, Supplier<Plan> scan) {
        List<Expression> conditions = branch.steps().stream()
                .map(step -> fold.keyed(step.expression()))
                .toList();
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        aggregate.keys().forEach((key, value) -> {
            fold.groupKeys().put(key, branch.value(value));
            outputs.put(key, fold.keyed(branch.value(value)));
        });
        states.all().forEach((call, state) -> outputs.put(state.column(), state(call.map(branch::value), state, fold)));
        slots.forEach((values, slot) -> {
            Expression value = branch.value(values.value());
            Conditions where = Conditions.of(branch.value(values.condition()), fold);
            Expression isPresent;
            if (fold.own().decide(value)) {
                TableFold.Values kept = new TableFold.Values(value, where.own);
                outputs.put(slot.value, fold.value(kept));
                isPresent = fold.holds(kept);
            } else {
                outputs.put(slot.value, fold.keyed(value));
                isPresent = Expressions.isPositive(count(where, fold));
            }
            outputs.put(
                    slot.flag,
                    either(Expressions.and(List.of(isPresent, where.others)), Expressions.TRUE, Expressions.FALSE));
        });
        Plan rows = Plans.filter(scan.get(), fold.isOwn());
        for (int i = 0; i < conditions.size(); i++) {
            rows = branch.steps().get(i).node().apply(rows, conditions.get(i));
        }
        partials.add(partial(rows, 0, outputs));
    }

    /** A call's filter in two parts: what is applied as rows are folded, and what is applied to the folded rows. */
    private record Conditions(Expression own, Expression others) {
        static Conditions of(Expression filter, TableFold fold) {
            Map<Boolean, List<Expression>> parts =
                    Expressions.conjuncts(filter).stream().collect(Collectors.partitioningBy(fold.own()::decide));
            return new Conditions(
                    Expressions.and(requireNonNull(parts.get(true))),
                    Expressions.and(requireNonNull(parts.get(false)).stream()
                            .map(fold::keyed)
                            .toList()));
        }

        AggregateCall restrict(AggregateCall call) {
            return call.onlyIf(own.equals(Expressions.TRUE) ? null : own);
        }
    }

    private static Column count(Conditions where, TableFold fold) {
        return fold.states().add(where.restrict(AggregateCall.countRows())).column();
    }

    /** The partial result that one folded row gives for a call. */
    private Expression state(AggregateCall call, GroupState state, TableFold fold) {
        Conditions where = Conditions.of(Objects.requireNonNullElse(call.filter(), Expressions.TRUE), fold);
        if (call.inputs().stream().allMatch(fold.own()::decide)) {
            return either(where.others, fold.states().add(where.restrict(call)).column(), state.absent());
        }
        // The value depends on another table, so it is computed at the read, once for all the rows of a key.
        Column count = count(where, fold);
        Expression value = fold.keyed(call.inputs().get(0));
        Expression counts = Expressions.and(List.of(Expressions.isPositive(count), where.others));
        Type type = call.type();
        if (call.reduction() == Reduction.COUNT) {
            return either(
                    Expressions.and(List.of(counts, Expressions.call("isNotNull", value))), count, state.absent());
        }
        if (call.reduction() == Reduction.EXACT_SUM || call.reduction() == Reduction.FLOAT_SUM) {
            Expression wide = Expressions.primitive("CAST", Term.cast(type, "$1"), value);
            return either(
                    counts, Expressions.primitive("multiply", Term.cast(type, "$1 * $2"), wide, count), state.absent());
        }
        if (!IGNORE_REPEATS.contains(call.reduction())) {
            throw refusals.ofJoinedValue(functions.getOrDefault(state, "an aggregate"), fold.table());
        }
        return either(counts, value, state.absent());
    }

    private static Expression either(Expression condition, Expression value, Expression otherwise) {
        return condition.equals(Expressions.TRUE)
                ? value
                : Expressions.primitive(
                        "if",
                        Term.of(otherwise.type(), "CASE WHEN ?1 THEN $2 ELSE $3 END"),
                        condition,
                        value,
                        otherwise);
    }

    /** The rows with all the columns of a partial result. Those that neither they nor the given values have say nothing. */
    private Plan partial(Plan rows, long ofAge, Map<Column, Expression> given) {
        Map<Column, Expression> outputs = Plans.identity(keys);
        outputs.put(age, Expressions.literal(ofAge));
        states.all().values().forEach(state -> outputs.put(state.column(), state.absent()));
        for (Slot slot : slots.values()) {
            outputs.put(slot.value, Expressions.defaultOf(slot.value.type()));
            outputs.put(slot.flag, Expressions.FALSE);
        }
        rows.columns().stream().filter(outputs::containsKey).forEach(column -> outputs.put(column, column));
        outputs.putAll(given);
        return Plans.project(rows, outputs);
    }

    /** The aggregate's columns, over the live rows and the folded ones. */
    Plan plan() {
        return Plans.project(
                states.merged(Plans.union(partials.get(0).columns(), partials), keys, age, ofValues), results);
    }
}
