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
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Splits an aggregate that counts or tallies distinct values in two. The lower one groups by the value too, which DuckDB does quickly
 * and can spill, so the upper one meets each value once. Integers are counted 64 at a time, as the bits of a word.
 */
final class AggregateByValue {
    /** Each other call widens every group of the lower aggregate. */
    private static final int MAX_OTHER_CALLS = 4;

    private AggregateByValue() {}

    /**
     * A plan with the same rows, if this is an aggregate that gains by it. It must have a call that is not plain.
     *
     * @param sharesWords tells the integers that are worth counting as bits
     */
    static Optional<Plan> of(Plan.Aggregate aggregate, Predicate<Expression> sharesWords) {
        List<AggregateCall> byValue = aggregate.calls().values().stream()
                .filter(call -> !TwoAggregates.isPlain(call))
                .toList();
        AggregateCall first = byValue.get(0);
        // The calls may differ in their filters alone.
        if (aggregate.calls().size() - byValue.size() > MAX_OTHER_CALLS
                || !first.orderBy().isEmpty()
                || byValue.stream().anyMatch(call -> !call.onlyIf(null).equals(first.onlyIf(null)))) {
            return Optional.empty();
        }
        if (first.reduction() == Reduction.COUNT
                && first.inputs().get(0).type().base() instanceof Type.Int integer
                && integer.bits() <= Long.SIZE
                && sharesWords.test(first.inputs().get(0))) {
            return Optional.of(count(aggregate, first.inputs().get(0)));
        }
        return first.reduction() == Reduction.TALLY && !first.distinct()
                ? Optional.of(tally(aggregate, first.inputs().get(0)))
                : Optional.empty();
    }

    /** Wider integers are often hashes, of which no two share a word. Counting those as bits takes nearly twice as long. */
    static boolean isNarrow(Expression integer) {
        return Types.asInt(integer.type().base()).bits() < Long.SIZE;
    }

    private static Plan count(Plan.Aggregate aggregate, Expression value) {
        TwoAggregates split = new TwoAggregates(aggregate);
        Type type = value.type().base().orNull();
        Expression bit =
                Expressions.primitive("bit", Term.of(Types.UINT64.orNull(), "1::UBIGINT << ($1 & 63)::UBIGINT"), value);
        // The low bits are set rather than shifted out, which is the same for negative numbers.
        Plans.name(Expressions.primitive("word", Term.of(type, "$1 | 63"), value), split.lowerKeys);
        aggregate.calls().forEach((column, call) -> {
            if (TwoAggregates.isPlain(call)) {
                split.merge(column, call);
            } else {
                Column word = split.addLower(
                        AggregateCall.folding(Reduction.BIT_OR, bit).onlyIf(call.filter()));
                // DuckDB's count of bits is a TINYINT.
                split.sumOfCounts(
                        column, Expressions.primitive("bits", Term.cast(Types.INT64.orNull(), "bit_count($1)"), word));
            }
        });
        return split.over(aggregate.input());
    }

    private static Plan tally(Plan.Aggregate aggregate, Expression input) {
        TwoAggregates split = new TwoAggregates(aggregate);
        Plan rows = aggregate.input();
        Expression entry = input;
        Expression isFirst = null;
        if (input.type().plain() instanceof Type.Array list) {
            // A row becomes one for each of its entries. One without entries must still make its group, and count once.
            Column numbered = new Column("numbered", new Type.Tuple(List.of(list.element(), Types.INT64)));
            boolean isAlone = aggregate.calls().values().stream().noneMatch(TwoAggregates::isPlain);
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
        split.lowerKeys.put(value, Expressions.field(entry, 0));
        for (Map.Entry<Column, AggregateCall> named : aggregate.calls().entrySet()) {
            AggregateCall call = named.getValue();
            if (TwoAggregates.isPlain(call)) {
                split.merge(named.getKey(), isFirst == null ? call : call.onlyIf(both(isFirst, call.filter())));
                continue;
            }
            Expression filter = both(isEntry, call.filter());
            List<Expression> parts = new ArrayList<>(List.of(value));
            for (int i = 1; i < fields.size(); i++) {
                Type type = fields.get(i);
                Column sum = split.addLower(AggregateCall.of(Accumulator::sum, Expressions.field(entry, i))
                        .onlyIf(filter));
                parts.add(Expressions.apply(
                        "weight",
                        sum,
                        total -> NumberConversions.to(total.as(total.type().base()), type.base())
                                .as(type)));
            }
            Expression tallied = Expressions.apply(
                    "entry", parts, Term.tuple(Expressions.terms(parts)).as(entry.type()), Stability.IMMUTABLE);
            Column count = split.addLower(AggregateCall.countRows().onlyIf(filter));
            Expression gathered = entry.equals(input)
                    ? tallied
                    : Expressions.primitive("entries", Term.of(input.type(), "[$1]"), tallied);
            split.outputs.put(
                    named.getKey(),
                    split.addUpper(new AggregateCall(Reduction.BAG, call.type(), List.of(gathered))
                            .onlyIf(Expressions.isPositive(count))));
        }
        return split.over(rows);
    }

    private static @Nullable Expression both(Expression one, @Nullable Expression other) {
        Expression both = other == null ? one : Expressions.and(List.of(one, other));
        return both.equals(Expressions.TRUE) ? null : both;
    }
}
