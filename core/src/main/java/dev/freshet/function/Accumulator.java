package dev.freshet.function;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Templates;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One DuckDB aggregate: a part of an aggregate function's state. Over no rows it is NULL, or 0 for a count.
 *
 * @param call is a single DuckDB aggregate call on {@code $1, $2..}, the inputs, so that FILTER or OVER can follow it
 * @param inputs are terms on the aggregate function's arguments
 * @param filter picks the rows that count
 * @param merge is a single DuckDB aggregate call that combines several results, {@code $1}
 * @param tidy turns what the call gives, {@code $1}, into a value of the type
 * @param tidyMerged does the same for what the merge gives
 */
public record Accumulator(
        Kind kind,
        Type type,
        String call,
        List<Term> inputs,
        boolean distinct,
        @Nullable Term filter,
        String tidy,
        String merge,
        String tidyMerged) {
    /** Another name for {@code list}, which says that what is made of the list does not depend on its order. */
    public static final String ANY_ORDER = "array_agg($1)";

    /** How a managed view keeps the accumulator up to date. Any kind but OTHER skips NULL and needs no tidying. */
    public enum Kind {
        COUNT,
        /** Of integers or Decimals, so removed rows can be subtracted. */
        EXACT_SUM,
        /** Subtracting would not bring back what rounding, inf or nan destroyed. */
        FLOAT_SUM,
        MIN,
        MAX,
        OTHER
    }

    /** Counts the rows, or the input's values that are not NULL. */
    public static Accumulator count(List<Term> input) {
        return simple(Kind.COUNT, Types.INT64, input.isEmpty() ? "count(*)" : "count($1)", input, "sum($1)");
    }

    public static Accumulator sum(Term input) {
        Type type = input.type().base();
        if (Types.isFloat(type)) {
            return simple(Kind.FLOAT_SUM, Types.FLOAT64.orNull(), "sum($1)", List.of(input), "sum($1)");
        }
        Type total = type instanceof Type.Decimal decimal
                ? new Type.Decimal(Type.Decimal.MAX_PRECISION, decimal.scale())
                : Types.INT128;
        // DuckDB would sum UHUGEINTs as doubles.
        Term addend = type.equals(Types.UINT128) ? Term.cast(Types.INT128, "%s", input) : input;
        return simple(Kind.EXACT_SUM, total.orNull(), "sum($1)", List.of(addend), "sum($1)");
    }

    public static Accumulator min(Term input) {
        return simple(Kind.MIN, input.type().base().orNull(), "min($1)", List.of(input), "min($1)");
    }

    public static Accumulator max(Term input) {
        return simple(Kind.MAX, input.type().base().orNull(), "max($1)", List.of(input), "max($1)");
    }

    /** A DuckDB aggregate that also combines its own results, such as any_value or bit_or. */
    public static Accumulator folding(String function, Term input) {
        return simple(Kind.OTHER, input.type().base().orNull(), function + "($1)", List.of(input), function + "($1)");
    }

    /** Gathers the values into a list. The tidying, on {@code $1}, may drop those that are not needed; over no rows it gets an empty list. */
    public static Accumulator collecting(Term input, boolean distinct, String tidy) {
        UnaryOperator<String> on = list -> tidy.equals("$1")
                ? list
                : "list_transform([%s], lambda m: %s)[1]".formatted(list, tidy.replace("$1", "m"));
        return new Accumulator(
                Kind.OTHER,
                new Type.Array(input.type()),
                distinct ? "list(DISTINCT $1)" : ANY_ORDER,
                List.of(input),
                false,
                null,
                on.apply("coalesce($1, [])"),
                "list($1)",
                on.apply("coalesce(flatten($1), [])"));
    }

    /** The result over the elements of an array, each of which stands for {@code $1} in the inputs and the filter. */
    Term over(Term array) {
        Matcher simple =
                Pattern.compile("(\\w+)\\((\\*|(DISTINCT )?\\$1|\\$1, \\$2)\\)").matcher(call);
        if (!simple.matches()) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "This aggregate function cannot run over the elements of an array");
        }
        Function<String, String> onElement = sql -> Templates.expand(sql, List.of(Term.of(Types.NOTHING, "item")));
        String rows = filter == null
                ? array.sql()
                : "list_filter(%s, lambda item: %s)".formatted(array, onElement.apply(filter.test()));
        String values = inputs.isEmpty()
                ? "list_transform(%s, lambda item: 1)".formatted(rows)
                : "list_transform(%s, lambda item: %s)"
                        .formatted(rows, onElement.apply(inputs.get(0).sql()));
        if (distinct) {
            values = "list_distinct(" + values + ")";
        }
        if (inputs.size() == 2) {
            return Term.of(
                    type,
                    "%s[list_grade_up(list_transform(%s, lambda item: %s), '%s')[1]]",
                    values,
                    rows,
                    onElement.apply(inputs.get(1).sql()),
                    simple.group(1).equals("arg_max") ? "DESC" : "ASC");
        }
        String result = simple.group(1).matches("list|array_agg")
                ? values
                : "list_aggregate(%s, '%s')".formatted(values, simple.group(1));
        return Term.of(type, Templates.expand(tidy, List.of(Term.of(type, result))));
    }

    private static Accumulator simple(Kind kind, Type type, String call, List<Term> inputs, String merge) {
        return new Accumulator(kind, type, call, inputs, false, null, "$1", merge, "$1");
    }

    /** For a list whose order shows in the result. */
    public Accumulator inOrder() {
        return new Accumulator(
                kind, type, call.replace(ANY_ORDER, "list($1)"), inputs, distinct, filter, tidy, merge, tidyMerged);
    }

    public Accumulator onlyDistinct() {
        return new Accumulator(kind, type, call, inputs, true, filter, tidy, merge, tidyMerged);
    }

    public Accumulator onlyIf(Term condition) {
        Term both = filter == null ? condition : Term.condition("%s AND %s", filter.test(), condition.test());
        return new Accumulator(kind, type, call, inputs, distinct, both, tidy, merge, tidyMerged);
    }

    /** The accumulator that combines stored results of this one. */
    Accumulator merging(Term stored) {
        return kind == Kind.COUNT
                ? new Accumulator(
                        Kind.OTHER,
                        type,
                        merge,
                        List.of(stored),
                        false,
                        null,
                        "coalesce($1, 0)::BIGINT",
                        merge,
                        "coalesce($1, 0)::BIGINT")
                : new Accumulator(
                        kind,
                        type,
                        merge,
                        List.of(stored),
                        false,
                        kind == Kind.OTHER ? Term.condition("%s IS NOT NULL", stored) : null,
                        tidyMerged,
                        merge,
                        tidyMerged);
    }
}
