package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compiles a window or a limit into a stage. */
final class WindowCompiler {
    private final Map<Column, Expression> computed = new LinkedHashMap<>();
    private final Map<Expression, Column> names = new HashMap<>();
    private final Stages stages;

    WindowCompiler(Stages stages) {
        this.stages = stages;
    }

    /** The values by which all the calls are partitioned. */
    static List<Expression> keys(Plan.Windowed window) {
        return window.calls().values().iterator().next().partitionBy().stream()
                .distinct()
                .filter(key -> window.calls().values().stream()
                        .allMatch(call -> call.partitionBy().contains(key)))
                .toList();
    }

    /** The greatest number that a filter lets through, if the window does nothing but number rows. */
    static OptionalLong bound(Plan.Windowed window, List<Expression> conditions) {
        Map.Entry<Column, WindowCall> only =
                window.calls().entrySet().iterator().next();
        if (window.calls().size() > 1
                || !Set.of(Reduction.ROW_NUMBER, Reduction.RANK)
                        .contains(only.getValue().call().reduction())) {
            return OptionalLong.empty();
        }
        return conditions.stream()
                .filter(condition -> Stream.of("less", "lessOrEquals", "equals")
                        .anyMatch(name -> Expressions.isCall(condition, name)))
                .map(Expression::children)
                .filter(sides -> isNumber(sides.get(0), only.getKey()))
                .flatMapToLong(
                        sides -> sides.get(1) instanceof Expression.Literal limit && limit.value() instanceof Long last
                                ? LongStream.of(last)
                                : LongStream.empty())
                .min();
    }

    private static boolean isNumber(Expression value, Column number) {
        return value.equals(number)
                || (value instanceof Expression.Call call
                        && Set.of("row_number", "rank", "tidy")
                                .contains(call.name().toLowerCase(Locale.ROOT))
                        && isNumber(call.children().get(0), number));
    }

    private Column name(Expression value) {
        return names.computeIfAbsent(value, key -> Plans.name(key, computed));
    }

    /**
     * @param sort is the order in which the input's rows must reach the windows, if any
     * @param wanted are those of the window's columns that must be stored
     */
    Stage compile(Plan.Windowed window, List<SortKey> sort, Collection<Column> wanted, OptionalLong bound) {
        List<Column> keys = keys(window).stream().map(this::name).toList();
        Map<Column, WindowCall> calls = Maps.mapValues(window.calls(), call -> call.mapKeys(this::name));
        Column number = calls.keySet().iterator().next();
        WindowCall first = requireNonNull(calls.get(number));
        boolean isNumbered = first.call().equals(AggregateCall.numbering(Reduction.ROW_NUMBER));
        // The one row of a partition is known by its keys, as FINAL's is. Any other stays the row that it was.
        RowIdentities.Identified source = isNumbered && bound.orElse(0) == 1 && !keys.isEmpty()
                ? new RowIdentities.Identified(window.input(), keys)
                : new RowIdentities(stages::find).of(window.input());
        List<Column> sorted =
                first.orderBy().stream().map(key -> (Column) key.expression()).toList();
        boolean merges = bound.isPresent() && sort.isEmpty() && !(source.rows() instanceof Plan.Arrival);
        List<Column> stored = Stream.of(
                        keys, source.identity(), merges ? sorted : List.<Column>of(), List.copyOf(wanted))
                .flatMap(List::stream)
                .distinct()
                .toList();

        Plan input = source.rows() instanceof Plan.Arrival arrival
                        && computed.values().stream().allMatch(value -> Expressions.isOn(value, arrival.input()))
                ? arrival.withInput(Plans.extend(arrival.input(), computed))
                : Plans.extend(source.rows(), computed);
        UnaryOperator<Plan> body = rows -> {
            Plan ready = sort.isEmpty() ? rows : new Plan.Sort(rows, sort);
            if (bound.isEmpty()) {
                return Plans.select(new Plan.Windowed(ready, calls), stored);
            }
            if (keys.isEmpty() && isNumbered) {
                ready = new Plan.Limit(
                        first.orderBy().isEmpty() ? ready : new Plan.Sort(ready, first.orderBy()),
                        Math.max(0, bound.getAsLong()),
                        0);
            }
            return Plans.select(
                    Plans.filter(
                            new Plan.Windowed(ready, calls),
                            Expressions.call("lessOrEquals", number, Expressions.literal(bound.getAsLong()))),
                    stored);
        };
        Plan.Scan scan = stages.table(stored);
        return merges
                ? new TopStage(
                        new WindowStage(
                                scan,
                                Plans.select(
                                        input,
                                        stored.stream()
                                                .filter(input.columns()::contains)
                                                .toList()),
                                keys,
                                source.identity(),
                                body),
                        sorted)
                : new WindowStage(scan, input, keys, source.identity(), body);
    }
}
