package dev.freshet.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.external.spark.client.SparkPlan;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prints expressions, aggregates and windows. The function names a column. */
record ValuePrinter(Function<Column, String> names) {
    private static final Pattern CALL =
            Pattern.compile("(\\w+)\\((DISTINCT )?(\\*|(?:\\$\\d(?:, )?)*)( IGNORE NULLS)?\\)");
    private static final Set<String> RANKS = Set.of("row_number", "rank", "dense_rank", "percent_rank", "cume_dist");

    Sql value(Expression expression) {
        if (expression instanceof Column column) {
            return Sql.of(SparkPlan.held(column.type()), "%s", names.apply(column));
        }
        if (expression instanceof Expression.Literal literal) {
            if (Bytes.areIn(literal.value())) {
                throw Unspellable.of("a string that is not UTF-8 text");
            }
            Type type = SparkPlan.held(literal.type());
            return (literal.value() == null ? Sql.NULL : Sql.string(SqlLiterals.scalarText(literal.value()))).as(type);
        }
        if (expression instanceof Expression.Call call) {
            // This text only tells values apart, so any engine's will do.
            return call.name().equals("text")
                    ? Sql.of(
                            Types.STRING,
                            "CAST(%s AS STRING)",
                            value(call.children().get(0)))
                    : translate(call, call.term().onText().sql(), true);
        }
        throw Unspellable.of(expression instanceof Expression.Transform ? "a lambda" : "a subquery that is no join");
    }

    Sql test(Expression condition) {
        return condition instanceof Expression.Call call
                ? translate(call, call.term().onText().test(), false)
                : Sql.of(Types.BOOL, "(%s <> 0)", value(condition));
    }

    private Sql translate(Expression.Call call, String term, boolean isValue) {
        try {
            Sql result = TermTranslator.translate(
                    term,
                    (index, truth) -> truth
                            ? test(call.children().get(index))
                            : value(call.children().get(index)));
            return result.as(isValue ? SparkPlan.held(call.type()) : Types.BOOL);
        } catch (Unspellable failure) {
            throw failure.in(call.name());
        } catch (QueryException noSuchType) {
            throw Unspellable.of(call.name());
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
        String name = window.call().template().replaceFirst("\\(.*", "");
        WindowCall.Frame frame = window.frame();
        boolean takesFrame =
                !RANKS.contains(name) && !Set.of("lag", "lead", "ntile").contains(name);
        if (window.call().distinct() || !window.call().orderBy().isEmpty()) {
            throw Unspellable.of(window.call());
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
        Matcher parts = CALL.matcher(call.template());
        if (!parts.matches()) {
            throw Unspellable.of(call);
        }
        String name = parts.group(1);
        // Spark's windows take no FILTER, and most functions skip NULL.
        UnaryOperator<Sql> filtered = value -> call.filter() == null
                ? value
                : Sql.of(value.type(), "CASE WHEN %s THEN %s END", test(requireNonNull(call.filter())), value);
        IntFunction<Sql> input = i -> value(call.inputs().get(i));
        String distinct = call.distinct() || parts.group(2) != null ? "DISTINCT " : "";
        String sql = switch (name) {
            case "count" ->
                "count(%s%s)"
                        .formatted(
                                distinct,
                                filtered.apply(call.inputs().isEmpty() ? Primitives.number("1") : input.apply(0)));
            case "sum" ->
                "sum(%s%s)"
                        .formatted(
                                distinct,
                                filtered.apply(input.apply(0)
                                        .as(
                                                input.apply(0).isWhole()
                                                        ? Sql.WIDE
                                                        : input.apply(0).type())));
            case "min", "max" -> "%s(%s)".formatted(name, filtered.apply(input.apply(0)));
            case "any_value" -> "first(%s, true)".formatted(filtered.apply(input.apply(0)));
            case "arg_min", "arg_max" ->
                "%s_by(%s, CASE WHEN %2$s IS NOT NULL THEN %s END)"
                        .formatted(name.substring(4), input.apply(0), filtered.apply(input.apply(1)));
            case "first", "last", "first_value", "last_value" -> ends(call, name, parts.group(4) != null);
            case "lag", "lead", "nth_value" ->
                "%s(%s, CAST(%s AS INT)%s)"
                        .formatted(
                                name,
                                input.apply(0),
                                constant(call, 1),
                                call.inputs().size() > 2 ? ", " + input.apply(2) : "");
            case "ntile" -> "ntile(CAST(%s AS INT))".formatted(constant(call, 0));
            default -> {
                if (!RANKS.contains(name)) {
                    throw Unspellable.of(call);
                }
                yield name + "()";
            }
        };
        Type type = SparkPlan.held(call.type());
        return Sql.of(type, "CAST(%s%s AS %s)", sql, over, Sql.spell(type));
    }

    private Sql constant(AggregateCall call, int index) {
        if (index >= call.inputs().size()
                || !Expressions.columns(call.inputs().get(index)).isEmpty()) {
            throw Unspellable.of(call);
        }
        return value(call.inputs().get(index));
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
            throw Unspellable.of(call);
        }
        return "%s_by(%s, %s)%s"
                .formatted(
                        name.startsWith("first") == key.descending() ? "max" : "min",
                        value,
                        value(key.expression()),
                        filter);
    }
}
