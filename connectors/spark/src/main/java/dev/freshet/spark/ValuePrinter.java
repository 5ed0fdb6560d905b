package dev.freshet.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.external.spark.SparkPlan;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Prints expressions, aggregates and windows. The function names a column. */
record ValuePrinter(Function<Column, String> names) {
    private static final Set<Reduction> WITHOUT_FRAME = EnumSet.of(
            Reduction.ROW_NUMBER,
            Reduction.RANK,
            Reduction.DENSE_RANK,
            Reduction.PERCENT_RANK,
            Reduction.CUME_DIST,
            Reduction.LAG,
            Reduction.LEAD);

    Sql value(Expression expression) {
        if (expression instanceof Column column) {
            return Sql.of(SparkPlan.held(column.type()), "%s", names.apply(column));
        }
        if (expression instanceof Expression.Literal literal) {
            return PrimitivePrinter.literal(literal.type(), literal.value());
        }
        if (expression instanceof Expression.Call call) {
            // This text only tells values apart, so any engine's will do.
            return call.name().equals("text")
                    ? Sql.of(
                            Types.STRING,
                            "CAST(%s AS STRING)",
                            value(call.children().get(0)))
                    : translate(call, call.term().onText().value(), true);
        }
        throw UnsupportedOnSpark.of(
                expression instanceof Expression.Transform ? "a lambda" : "a subquery that is no join");
    }

    Sql test(Expression condition) {
        return condition instanceof Expression.Call call
                ? translate(call, call.term().onText().test(), false)
                : Sql.of(Types.BOOL, "(%s <> 0)", value(condition));
    }

    private Sql translate(Expression.Call call, Primitive tree, boolean isValue) {
        try {
            Sql result = PrimitivePrinter.print(tree, argument -> {
                Expression child = call.children().get(argument.index());
                return argument.truth() ? test(child) : value(child);
            });
            return result.as(isValue ? SparkPlan.held(call.type()) : Types.BOOL);
        } catch (UnsupportedOnSpark failure) {
            throw failure.in(call.name());
        } catch (QueryException noSuchType) {
            throw UnsupportedOnSpark.of(call.name());
        }
    }

    String order(List<SortKey> keys) {
        return keys.stream()
                .map(key -> value(key.expression())
                        + (key.descending() ? " DESC" : "")
                        + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
                .collect(joining(", ", " ORDER BY ", ""));
    }

    Sql aggregate(AggregateCall call) {
        return call(call, "");
    }

    Sql window(WindowCall window) {

        WindowCall.Frame frame = window.frame();
        boolean takesFrame = !WITHOUT_FRAME.contains(window.call().reduction());
        if (window.call().distinct() || !window.call().orderBy().isEmpty()) {
            throw UnsupportedOnSpark.of(window.call());
        }
        return call(
                window.call(),
                " OVER ("
                        + (window.partitionBy().isEmpty()
                                ? ""
                                : "PARTITION BY "
                                        + Sql.list(window.partitionBy().stream()
                                                .map(this::value)
                                                .toList()))
                        + (window.orderBy().isEmpty()
                                ? (takesFrame && frame == null ? "" : " ORDER BY 0L")
                                : order(window.orderBy()))
                        + (frame == null || !takesFrame ? "" : " " + frame.clause())
                        + ")");
    }

    private Sql call(AggregateCall call, String over) {
        String name = call.reduction().sqlName();
        // Spark's windows take no FILTER, and most functions skip NULL.
        UnaryOperator<Sql> filtered = value -> call.filter() == null
                ? value
                : Sql.of(value.type(), "CASE WHEN %s THEN %s END", test(requireNonNull(call.filter())), value);
        IntFunction<Sql> input = i -> value(call.inputs().get(i));
        String distinct = call.distinct() ? "DISTINCT " : "";
        String sql = switch (call.reduction()) {
            case COUNT ->
                "count(%s%s)"
                        .formatted(
                                distinct,
                                filtered.apply(call.inputs().isEmpty() ? Primitives.number("1") : input.apply(0)));
            case EXACT_SUM, FLOAT_SUM, COUNT_SUM -> {
                Sql addend = input.apply(0);
                yield "sum(%s%s)".formatted(distinct, filtered.apply(addend.isWhole() ? addend.as(Sql.WIDE) : addend));
            }
            case MIN, MAX -> "%s(%s)".formatted(name, filtered.apply(input.apply(0)));
            case ANY_VALUE -> "first(%s, true)".formatted(filtered.apply(input.apply(0)));
            case ARG_MIN, ARG_MAX ->
                "%s_by(%s, CASE WHEN %2$s IS NOT NULL THEN %s END)"
                        .formatted(name.substring(4), input.apply(0), filtered.apply(input.apply(1)));
            case FIRST, LAST -> ends(call, name, false);
            case FIRST_VALUE, LAST_VALUE -> ends(call, name, true);
            case LAG, LEAD -> {
                if (!Expressions.columns(call.inputs().get(1)).isEmpty()) {
                    throw UnsupportedOnSpark.of(call);
                }
                yield "%s(%s, CAST(%s AS INT), %s)".formatted(name, input.apply(0), input.apply(1), input.apply(2));
            }
            case ROW_NUMBER, RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST -> name + "()";
            default -> throw UnsupportedOnSpark.of(call);
        };
        Type type = SparkPlan.held(call.type());
        return Sql.of(type, "CAST(%s%s AS %s)", sql, over, Sql.spell(type));
    }

    /** The first or the last value, in the order of one key if there is any. */
    private String ends(AggregateCall call, String name, boolean skipsNull) {
        Sql value = value(call.inputs().get(0));
        String filter = call.filter() == null ? "" : " FILTER (WHERE " + test(call.filter()) + ")";
        if (call.orderBy().isEmpty()) {
            return "%s(%s, %s)%s".formatted(name, value, skipsNull, filter);
        }
        SortKey key = call.orderBy().get(0);
        if (call.orderBy().size() > 1 || key.expression().type().isNullable()) {
            throw UnsupportedOnSpark.of(call);
        }
        return "%s_by(%s, %s)%s"
                .formatted(
                        name.startsWith("first") == key.descending() ? "max" : "min",
                        value,
                        value(key.expression()),
                        filter);
    }
}
