package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import dev.freshet.type.ValueOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Conditions with a few literal ranges, which DuckDB prunes by, also on a monotonic expression. */
final class KeyRanges {
    /** Past this many distinct keys, a scan costs little beside the change itself. */
    static final int MAX_KEYS = 5000;

    private static final int MAX_RANGES = 16;

    record Range(Object lower, Object upper) {}

    private KeyRanges() {}

    /** A condition on the keys that is true at least where they equal the values of one of the few rows. */
    static Expression probe(
            List<? extends Expression> keys, Plan few, List<? extends Expression> values, Evaluator evaluator) {
        List<Integer> places = IntStream.range(0, keys.size())
                .filter(i -> ValueOrder.covers(keys.get(i).type()))
                .boxed()
                .toList();
        if (places.isEmpty() || !evaluator.prunesByRanges()) {
            return Expressions.TRUE;
        }
        Map<Column, Expression> groups = new LinkedHashMap<>();
        places.forEach(i -> groups.put(new Column("key", values.get(i).type().orNull()), values.get(i)));
        List<List<@Nullable Object>> rows =
                evaluator.probe(new Plan.Limit(new Plan.Aggregate(few, groups, Map.of()), MAX_KEYS, 0));
        return rows.size() == MAX_KEYS
                ? Expressions.TRUE
                : Expressions.and(IntStream.range(0, places.size())
                        .mapToObj(i -> cover(
                                keys.get(places.get(i)),
                                values.get(places.get(i)).type(),
                                rows,
                                i,
                                i))
                        .toList());
    }

    /** True at least where the key lies between two of a row's values, which have the given type, or is NULL as they are. */
    static Expression cover(Expression key, Type type, List<List<@Nullable Object>> rows, int lower, int upper) {
        List<Range> ranges = rows.stream()
                .filter(row -> row.get(lower) != null)
                .map(row -> new Range(requireNonNull(row.get(lower)), requireNonNull(row.get(upper))))
                .distinct()
                .sorted(Comparator.comparing(Range::lower, ValueOrder::compare))
                .toList();
        List<Expression> tests = new ArrayList<>();
        int from = 0;
        for (int to : cuts(ranges)) {
            Object last = ranges.subList(from, to).stream()
                    .map(Range::upper)
                    .max(ValueOrder::compare)
                    .orElseThrow();
            tests.add(Expressions.and(List.of(
                    Expressions.call(
                            "greaterOrEquals",
                            key,
                            new Expression.Literal(type.base(), ranges.get(from).lower())),
                    Expressions.call("lessOrEquals", key, new Expression.Literal(type.base(), last)))));
            from = to;
        }
        if (rows.stream().anyMatch(row -> row.get(lower) == null)) {
            tests.add(Expressions.call("isNull", key));
        }
        return Expressions.or(tests);
    }

    /** Where each run of ranges ends: at the widest gaps, or evenly for values without a distance. */
    private static List<Integer> cuts(List<Range> ranges) {
        int step = ranges.size() / MAX_RANGES + 1;
        ToDoubleFunction<Integer> gap = i -> ranges.get(i).lower() instanceof String
                ? (i % step == 0 ? 2 : 0)
                : position(ranges.get(i).lower()) - position(ranges.get(i - 1).upper());
        return Stream.concat(
                        IntStream.range(1, ranges.size())
                                .boxed()
                                .filter(i -> gap.applyAsDouble(i) > 1)
                                .sorted(Comparator.comparingDouble(gap).reversed())
                                .limit(MAX_RANGES - 1),
                        Stream.of(ranges.size()).filter(size -> size > 0))
                .sorted()
                .toList();
    }

    private static double position(Object value) {
        if (value instanceof LocalDate date) {
            return (double) date.toEpochDay();
        }
        return value instanceof Instant instant ? (double) instant.getEpochSecond() : ((Number) value).doubleValue();
    }
}
