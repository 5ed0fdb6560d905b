package dev.freshet.function;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One part of an aggregate function's state. Over no rows it is NULL, or 0 for a count.
 *
 * @param inputs are terms on the aggregate function's arguments
 * @param filter picks the rows that count
 * @param tidy turns what the reduction gives, {@code $1}, into a value of the type
 */
public record Accumulator(
        Reduction reduction,
        Type type,
        List<Term> inputs,
        boolean distinct,
        @Nullable Term filter,
        Primitive tidy,
        Merge merge) {
    /**
     * How several stored results combine into one.
     *
     * @param key is a term on a stored result, and is the reduction's second input
     */
    public record Merge(Reduction reduction, @Nullable Term key, Primitive tidy) {}

    /** Counts the rows, or the input's values that are not NULL. */
    public static Accumulator count(List<Term> input) {
        return of(Reduction.COUNT, Types.INT64, input)
                .mergedBy(Reduction.COUNT_SUM, null, Primitive.of("coalesce($1, 0)::BIGINT"));
    }

    public static Accumulator sum(Term input) {
        Type type = input.type().base();
        if (Types.isFloat(type)) {
            return of(Reduction.FLOAT_SUM, Types.FLOAT64.orNull(), List.of(input));
        }
        Type total = type instanceof Type.Decimal ? sumType(type) : Types.INT128;
        // DuckDB would sum UHUGEINTs as doubles.
        Term addend = type.equals(Types.UINT128) ? Term.cast(Types.INT128, input.value()) : input;
        return of(Reduction.EXACT_SUM, total.orNull(), List.of(addend));
    }

    /** The type that ClickHouse gives a sum of numbers. */
    public static Type sumType(Type type) {
        if (type.base() instanceof Type.Decimal decimal) {
            return new Type.Decimal(Type.Decimal.MAX_PRECISION, decimal.scale());
        }
        return Types.isFloat(type)
                ? Types.FLOAT64
                : new Type.Int(
                        Math.max(64, Types.asInt(type).bits()),
                        Types.asInt(type).signed());
    }

    public static Accumulator min(Term input) {
        return folding(Reduction.MIN, input);
    }

    public static Accumulator max(Term input) {
        return folding(Reduction.MAX, input);
    }

    /** A reduction that has its input's type and also combines its own results, such as FIRST or BIT_OR. */
    public static Accumulator folding(Reduction reduction, Term input) {
        return of(reduction, input.type().base().orNull(), List.of(input));
    }

    /** Gathers the values into a list. The tidying, on {@code $1}, may drop those that are not needed; over no rows it gets an empty list. */
    public static Accumulator collecting(Reduction reduction, Term input, Primitive tidy) {
        Function<String, Primitive> tidied = list -> tidy.equals(Primitive.Argument.FIRST)
                ? Primitive.of(list)
                : new Primitive.Let("m", Primitive.of(list), tidy.on(List.of(Term.of(input.type(), "m"))));
        Merge merge = new Merge(Reduction.LIST, null, tidied.apply("coalesce(flatten($1), [])"));
        return new Accumulator(
                reduction,
                new Type.Array(input.type()),
                List.of(input),
                false,
                null,
                tidied.apply("coalesce($1, [])"),
                merge);
    }

    /** Gathers the elements of arrays into one list, which is tidied as in {@link #collecting}. */
    public static Accumulator concatenating(Reduction reduction, Term array, Primitive tidy) {
        Merge merge = collecting(Reduction.BAG, array, tidy).merge;
        return new Accumulator(reduction, array.type(), List.of(array), false, null, merge.tidy, merge);
    }

    public static Accumulator of(Reduction reduction, Type type, List<Term> inputs) {
        return new Accumulator(
                reduction,
                type,
                inputs,
                false,
                null,
                Primitive.Argument.FIRST,
                new Merge(reduction, null, Primitive.Argument.FIRST));
    }

    public Accumulator mergedBy(Reduction merger, @Nullable Term key, Primitive tidyMerged) {
        return new Accumulator(reduction, type, inputs, distinct, filter, tidy, new Merge(merger, key, tidyMerged));
    }

    public Accumulator onlyDistinct() {
        return new Accumulator(reduction, type, inputs, true, filter, tidy, merge);
    }

    public Accumulator onlyIf(Term condition) {
        Term both = filter == null ? condition : Term.condition("%s AND %s", filter.test(), condition.test());
        return new Accumulator(reduction, type, inputs, distinct, both, tidy, merge);
    }

    /** The accumulator that combines stored results of this one. */
    Accumulator merging(Term stored) {
        List<Term> given = merge.key == null ? List.of(stored) : List.of(stored, merge.key.on(List.of(stored)));
        Term isPresent = reduction.isBasic() ? null : Term.condition("%s IS NOT NULL", stored);
        return new Accumulator(merge.reduction, type, given, false, isPresent, merge.tidy, merge);
    }

    /** The result over the elements of an array, each of which stands for {@code $1} in the inputs and the filter. */
    Term over(Term array) {
        List<Term> item = List.of(Term.of(Types.NOTHING, "item"));
        Primitive rows = filter == null
                ? array.value()
                : Primitive.of(
                        "list_filter(%s, lambda item: %s)", array, filter.test().on(item));
        IntFunction<Primitive> input =
                i -> !inputs.isEmpty() && inputs.get(i).value().equals(Primitive.Argument.FIRST)
                        ? rows
                        : Primitive.of(
                                "list_transform(%s, lambda item: %s)",
                                rows, inputs.isEmpty() ? 1 : inputs.get(i).on(item));
        Primitive values = distinct ? Primitive.call("list_distinct", input.apply(0)) : input.apply(0);
        Primitive result = switch (reduction) {
            case LIST, BAG, TALLY, SET -> values;
            case ARG_MIN, MIN_BY_KEY -> Primitive.of("%s[list_grade_up(%s, 'ASC')[1]]", values, input.apply(1));
            case ARG_MAX, MAX_BY_KEY -> Primitive.of("%s[list_grade_up(%s, 'DESC')[1]]", values, input.apply(1));
            case MIN_PAIR, MAX_PAIR ->
                Primitive.of(
                        "%1[list_grade_up(list_transform(%1, lambda item: item.f2), %2)[1]]",
                        values, reduction == Reduction.MAX_PAIR ? "DESC" : "ASC");
            default -> Primitive.call("list_aggregate", values, reduction.sqlName());
        };
        return Term.of(type, tidy.on(List.of(Term.of(type, result))));
    }
}
