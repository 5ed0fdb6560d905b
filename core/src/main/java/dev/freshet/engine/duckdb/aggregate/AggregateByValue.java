package dev.freshet.engine.duckdb.aggregate;

import dev.freshet.function.Accumulator;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.ZonedRanges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Splits an aggregate that counts or tallies distinct values in two. The lower one groups by the value too, which DuckDB does quickly
 * and can spill, so the upper one meets each value once. Integers are counted 64 at a time, as the bits of a word.
 * Likewise, totals by the days of a time zone are first made by quarters of an hour, so that only those need its offsets.
 */
public final class AggregateByValue {
    /** Each other call widens every group of the lower aggregate. */
    private static final int MAX_OTHER_CALLS = 4;

    private static final long QUARTER_HOUR = 900_000_000;

    private final Map<Column, Expression> lowerKeys;
    private final Map<Column, Expression> upperKeys;
    private final Map<Column, AggregateCall> lower = new LinkedHashMap<>();
    private final Map<Column, AggregateCall> upper = new LinkedHashMap<>();
    private final Map<Column, Expression> outputs;

    private AggregateByValue(Plan.Aggregate aggregate) {
        lowerKeys = new LinkedHashMap<>(aggregate.keys());
        upperKeys = Plans.identity(aggregate.keys().keySet());
        outputs = Plans.identity(aggregate.keys().keySet());
    }

    /** A plan with the same rows, if this is an aggregate that gains by it. */
    public static Optional<Plan> of(Plan.Aggregate aggregate) {
        List<AggregateCall> byValue = aggregate.calls().values().stream()
                .filter(call -> !isPlain(call))
                .toList();
        Optional<Expression> time = byValue.isEmpty() ? zonedTime(aggregate) : Optional.empty();
        if ((time.isEmpty() && (byValue.isEmpty() || aggregate.calls().size() - byValue.size() > MAX_OTHER_CALLS))
                || !aggregate.groupingSets().isEmpty()
                || aggregate.expressions().stream()
                        .anyMatch(each -> Expressions.has(each, Stability.VOLATILE) || Expressions.hasSubquery(each))) {
            return Optional.empty();
        }
        if (time.isPresent()) {
            return Optional.of(new AggregateByValue(aggregate).byQuarterHours(aggregate, time.get()));
        }
        AggregateCall first = byValue.get(0);
        // The calls may differ in their filters alone.
        if (!first.orderBy().isEmpty()
                || byValue.stream().anyMatch(call -> !call.onlyIf(null).equals(first.onlyIf(null)))) {
            return Optional.empty();
        }
        AggregateByValue split = new AggregateByValue(aggregate);
        if (first.reduction() == Reduction.COUNT
                && first.inputs().get(0).type().base() instanceof Type.Int integer
                && integer.bits() <= Long.SIZE) {
            return Optional.of(split.count(aggregate, first.inputs().get(0)));
        }
        return first.reduction() == Reduction.TALLY && !first.distinct()
                ? Optional.of(split.tally(aggregate, first.inputs().get(0)))
                : Optional.empty();
    }

    private static boolean isPlain(AggregateCall call) {
        return call.reduction().isBasic() && !call.distinct() && call.orderBy().isEmpty();
    }

    /** The instant whose periods are the keys, beside at most one of few values. With more, the lower groups would be nearly as many as the rows. */
    private static Optional<Expression> zonedTime(Plan.Aggregate aggregate) {
        Map<Optional<Expression>, List<Expression>> byTime =
                aggregate.keys().values().stream().collect(Collectors.groupingBy(ZonedRanges::byQuarterHours));
        List<Expression> others = Objects.requireNonNullElse(byTime.remove(Optional.empty()), List.of());
        boolean areFew = others.size() <= 1
                && others.stream()
                        .allMatch(key -> key.type() instanceof Type.LowCardinality
                                || key.type().base() instanceof Type.Enumeration);
        return areFew && byTime.size() == 1
                ? byTime.keySet()
                        .iterator()
                        .next()
                        .filter(time -> time instanceof Column
                                && ((Type.Moment) time.type().base()).precision() <= 6)
                : Optional.empty();
    }

    private Plan byQuarterHours(Plan.Aggregate aggregate, Expression time) {
        // Times before 1970 stay apart, as the zones had odd offsets then.
        Column step = new Column("step", Types.INT64.orNull());
        lowerKeys.put(
                step,
                Expressions.primitive(
                        "step",
                        Term.of(
                                step.type(),
                                "CASE WHEN epoch_us($1) < 0 THEN epoch_us($1) ELSE epoch_us($1) // %s END",
                                QUARTER_HOUR),
                        time));
        Expression start = Expressions.primitive(
                "start",
                Term.of(time.type(), "make_timestamp(CASE WHEN $1 < 0 THEN $1 ELSE $1 * %s END)", QUARTER_HOUR),
                step);
        aggregate.keys().forEach((column, key) -> {
            if (ZonedRanges.byQuarterHours(key).isPresent()) {
                lowerKeys.remove(column);
                upperKeys.put(column, Expressions.replace(key, Map.of(time, start)));
            }
        });
        aggregate.calls().forEach(this::merge);
        return plan(aggregate.input());
    }

    private Plan count(Plan.Aggregate aggregate, Expression value) {
        Type type = value.type().base().orNull();
        Expression bit =
                Expressions.primitive("bit", Term.of(Types.UINT64.orNull(), "1::UBIGINT << ($1 & 63)::UBIGINT"), value);
        // The low bits are set rather than shifted out, which is the same for negative numbers.
        Plans.name(Expressions.primitive("word", Term.of(type, "$1 | 63"), value), lowerKeys);
        aggregate.calls().forEach((column, call) -> {
            if (isPlain(call)) {
                merge(column, call);
            } else {
                Column word =
                        add(lower, AggregateCall.folding(Reduction.BIT_OR, bit).onlyIf(call.filter()));
                // DuckDB's count of bits is a TINYINT.
                sumOfCounts(
                        column, Expressions.primitive("bits", Term.cast(Types.INT64.orNull(), "bit_count($1)"), word));
            }
        });
        return plan(aggregate.input());
    }

    private Plan tally(Plan.Aggregate aggregate, Expression input) {
        Plan rows = aggregate.input();
        Expression entry = input;
        Expression isFirst = null;
        if (input.type().plain() instanceof Type.Array list) {
            // A row becomes one for each of its entries. One without entries must still make its group, and count once.
            Column numbered = new Column("numbered", new Type.Tuple(List.of(list.element(), Types.INT64)));
            boolean isAlone = aggregate.calls().values().stream().noneMatch(AggregateByValue::isPlain);
            Column element = isAlone ? new Column("entry", list.element()) : numbered;
            Primitive entries = Primitive.of("CASE WHEN len($1) > 0 THEN $1 ELSE [NULL] END");
            Term each = isAlone
                    ? Term.of(list, entries)
                    : Term.of(
                            new Type.Array(numbered.type()),
                            "list_transform(%s, lambda entry, place: %s)",
                            entries,
                            Primitive.tuple(List.of(Primitive.of("entry"), Primitive.of("place"))));
            rows = new Plan.Unnest(rows, element, Expressions.primitive("entries", each, input));
            entry = isAlone ? element : Expressions.field(numbered, 0);
            isFirst = isAlone ? null : Expressions.primitive("isFirst", Term.condition("$1.f2 = 1"), numbered);
        }
        Expression isEntry = entry.equals(input)
                ? Expressions.TRUE
                : Expressions.primitive("isEntry", Term.condition("$1 IS NOT NULL"), entry);
        List<Type> fields = ((Type.Tuple) entry.type().base()).fields();
        Column value = new Column("value", fields.get(0));
        lowerKeys.put(value, Expressions.field(entry, 0));
        for (Map.Entry<Column, AggregateCall> named : aggregate.calls().entrySet()) {
            AggregateCall call = named.getValue();
            if (isPlain(call)) {
                merge(named.getKey(), isFirst == null ? call : call.onlyIf(both(isFirst, call.filter())));
                continue;
            }
            Expression filter = both(isEntry, call.filter());
            List<Expression> parts = new ArrayList<>(List.of(value));
            for (int i = 1; i < fields.size(); i++) {
                Type type = fields.get(i);
                Column sum = add(
                        lower,
                        AggregateCall.of(Accumulator::sum, Expressions.field(entry, i))
                                .onlyIf(filter));
                parts.add(Expressions.apply(
                        "weight",
                        sum,
                        total -> NumberConversions.to(total.as(total.type().base()), type.base())
                                .as(type)));
            }
            Expression tallied = Expressions.apply(
                    "entry", parts, Term.tuple(Expressions.terms(parts)).as(entry.type()), Stability.IMMUTABLE);
            Column count = add(lower, AggregateCall.countRows().onlyIf(filter));
            Expression gathered = entry.equals(input)
                    ? tallied
                    : Expressions.primitive("entries", Term.of(input.type(), "[$1]"), tallied);
            outputs.put(
                    named.getKey(),
                    add(
                            upper,
                            new AggregateCall(Reduction.BAG, call.type(), List.of(gathered))
                                    .onlyIf(Expressions.isPositive(count))));
        }
        return plan(rows);
    }

    private static @Nullable Expression both(Expression one, @Nullable Expression other) {
        Expression both = other == null ? one : Expressions.and(List.of(one, other));
        return both.equals(Expressions.TRUE) ? null : both;
    }

    private void merge(Column column, AggregateCall call) {
        Column part = add(lower, call);
        if (call.reduction() == Reduction.COUNT) {
            sumOfCounts(column, part);
        } else {
            outputs.put(column, add(upper, call.on(part, false)));
        }
    }

    private void sumOfCounts(Column column, Expression count) {
        Column total = add(upper, new AggregateCall(Reduction.COUNT_SUM, Types.INT128.orNull(), List.of(count)));
        outputs.put(column, Expressions.primitive("count", Term.cast(Types.INT64, "coalesce($1, 0)"), total));
    }

    private static Column add(Map<Column, AggregateCall> calls, AggregateCall call) {
        Column column = new Column("part", call.type());
        calls.put(column, call);
        return column;
    }

    private Plan plan(Plan rows) {
        Plan values = new Plan.Aggregate(rows, lowerKeys, lower);
        return new Plan.Project(new Plan.Aggregate(values, upperKeys, upper), outputs);
    }
}
