package dev.freshet.function.scalar;

import static dev.freshet.function.Invocation.MANY;
import static java.util.Objects.requireNonNull;

import dev.freshet.function.Accumulator;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.StringTokenizer;

/**
 * Functions on arrays that take a lambda. Each sees the array of the lambda's results first and then the arrays themselves;
 * without a lambda, the one array is both.
 */
final class HigherOrderFunctions {
    private HigherOrderFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("arrayMap", 1, MANY).needsLambda().is(call -> call.get(0));
        table.scalar("arrayFilter", 1, MANY).needsLambda().is(HigherOrderFunctions::filter);
        table.scalar("arrayExists", 1, MANY)
                .takesLambda()
                .is(call -> Term.condition("list_contains(%s, true)", truths(call)));
        table.scalar("arrayAll", 1, MANY)
                .takesLambda()
                .is(call -> Term.condition("NOT list_contains(%s, false)", truths(call)));
        table.scalar("arrayCount", 1, MANY)
                .takesLambda()
                .is(call -> Term.cast(Types.UINT32, "len(list_filter(%s, lambda x: x))", truths(call)));
        Map.of("First", 1L, "Last", -1L).forEach((end, index) -> {
            table.scalar("array" + end, 1, MANY)
                    .needsLambda()
                    .is(call -> call.call("arrayElement", filter(call), Term.constant(Types.INT64, index)));
            table.scalar("array" + end + "OrNull", 1, MANY)
                    .needsLambda()
                    .is(call -> call.call("arrayElementOrNull", filter(call), Term.constant(Types.INT64, index)));
            table.scalar("array" + end + "Index", 1, MANY)
                    .needsLambda()
                    .is(call -> Term.cast(
                            Types.UINT32,
                            "coalesce(list_where(range(1, len(%s) + 1), %s)[%s], 0)",
                            source(call),
                            truths(call),
                            index));
        });
        // An element whose condition is false takes the value of the nearest one before it, or after it, whose
        // condition is true.
        table.scalar("arrayFill", 1, MANY).needsLambda().is(call -> fill(call, source(call), truths(call)));
        table.scalar("arrayReverseFill", 1, MANY).needsLambda().is(call -> {
            Term reversed = Term.of(source(call).type(), "list_reverse(%s)", source(call));
            return Term.of(
                    reversed.type(),
                    "list_reverse(%s)",
                    fill(call, reversed, Primitive.call("list_reverse", truths(call))));
        });
        table.scalar("arraySplit", 1, MANY).needsLambda().is(call -> split(call, 0));
        table.scalar("arrayReverseSplit", 1, MANY).needsLambda().is(call -> split(call, 1));
        table.scalar("arraySort", 1, MANY).takesLambda().is(call -> sort(call, "ASC"));
        table.scalar("arrayReverseSort", 1, MANY).takesLambda().is(call -> sort(call, "DESC"));
        // The order beyond the limit is not defined, so the whole array may be sorted.
        Map.of("", "ASC", "Reverse", "DESC")
                .forEach((reverse, direction) -> table.scalar("arrayPartial" + reverse + "Sort", 2, MANY)
                        .takesLambda()
                        .takesCountFirst()
                        .is(call -> sort(call, direction)));
        table.scalar("arrayCumSumNonNegative", 1, MANY).takesLambda().is(call -> {
            Term sums = call.call("arrayCumSum", numbers(call));
            Type type = Composites.element(sums);
            return Term.of(
                    sums.type(),
                    "list_reduce($1, lambda done, x: done || [greatest(coalesce(done[-1], 0) + x, 0)::%s], %s)",
                    type,
                    Term.defaultOf(sums.type()));
        });
        for (String function : List.of("Sum", "Min", "Max")) {
            table.scalar("array" + function, 1, MANY)
                    .takesLambda()
                    .is(call -> Aggregates.ofArray(function.toLowerCase(Locale.ROOT), call.array(0)));
        }
        table.scalar("arrayAvg", 1, MANY)
                .takesLambda()
                .is(call -> Term.of(
                        Types.FLOAT64, "coalesce(list_sum(%s)::DOUBLE / nullif(len($1), 0), 0)", numbers(call)));
        table.scalar("arrayProduct", 1, MANY)
                .takesLambda()
                .is(call -> Term.of(
                        Types.FLOAT64,
                        "coalesce(list_product(%s::%s), 0)",
                        numbers(call),
                        new Type.Array(Types.FLOAT64)));
        JavaFunction sums = table.register(JavaFunction.of(
                "running_sums",
                String.class,
                List.of(String.class, Long.class),
                a -> runningSums((String) a[0], (Long) a[1] == 1)));
        table.scalar("arrayCumSum", 1, MANY).takesLambda().is(call -> {
            Type element = ((Type.Array) numbers(call).type()).element().base();
            Type type = element == Types.NOTHING ? Types.UINT64 : Accumulator.sumType(element);
            Type exact = type instanceof Type.Int ? Types.INT128 : type;
            return Casts.to(
                    sums.on(
                            new Type.Array(exact),
                            Primitive.of(
                                    "CAST(list_transform($1, lambda x: coalesce(CAST(x AS %s), 0)) AS VARCHAR)", exact),
                            Term.constant(Types.INT64, Types.isFloat(type) ? 1L : 0L)),
                    new Type.Array(type));
        });
        table.scalar("arrayDifference", 1, MANY).takesLambda().is(call -> {
            Term step = call.call(
                    "minus", Term.of(call.element(0), "y"), Term.of(call.element(0), "z[greatest(i - 1, 1)]"));
            return Term.of(new Type.Array(step.type()), "let(z, $1, list_transform(z, lambda y, i: %s))", step);
        });
    }

    /** Takes and gives a list as DuckDB prints it. In SQL each sum would start again from the first element. */
    private static String runningSums(String list, boolean floats) {
        StringJoiner sums = new StringJoiner(",", "[", "]");
        BigDecimal exact = BigDecimal.ZERO;
        double rounded = 0;
        for (StringTokenizer numbers = new StringTokenizer(list, "[], "); numbers.hasMoreTokens(); ) {
            String number = numbers.nextToken();
            if (floats) {
                rounded += (Double) requireNonNull(ValueParser.parse(Types.FLOAT64, number));
            } else {
                exact = exact.add(new BigDecimal(number));
            }
            sums.add(floats ? Double.toString(rounded) : exact.toPlainString());
        }
        return sums.toString();
    }

    /** The places at which runs start: the first, and each that lies so far after a true condition. */
    private static Primitive runStarts(Primitive truths, int shift) {
        return Primitive.of(
                "let(marks, %s, list_filter(range(1, len(marks) + 1), lambda i: i = 1 OR marks[i - %s]))",
                truths, shift);
    }

    private static Term fill(Invocation call, Term array, Primitive truths) {
        return Term.of(
                source(call).type(),
                "let(items, %s, let(starts, %s, list_select(items, flatten(list_transform(starts, lambda place, i: "
                        + "list_resize([place], coalesce(starts[i + 1], len(items) + 1) - place, place))))))",
                array,
                runStarts(truths, 0));
    }

    private static Term split(Invocation call, int shift) {
        return Term.of(
                new Type.Array(source(call).type()),
                "let(items, %s, let(starts, %s, list_transform(starts, lambda place, i: "
                        + "list_slice(items, place, coalesce(starts[i + 1] - 1, len(items))))))",
                source(call),
                runStarts(truths(call), shift));
    }

    static Term source(Invocation call) {
        return call.get(call.lambda() ? 1 : 0);
    }

    private static Term numbers(Invocation call) {
        if (!Types.isNumber(call.element(0)) && call.element(0) != Types.NOTHING) {
            throw call.illegal(0, "an array of numbers");
        }
        return call.get(0);
    }

    private static Primitive truths(Invocation call) {
        Term values = truthValues(call);
        return Types.isInteger(call.element(0)) && !call.element(0).isNullable()
                ? new Primitive.ForeignCast(values.value(), "BOOLEAN[]")
                : Primitive.of("list_transform(%s, lambda x: coalesce(x <> 0, false))", values);
    }

    private static Term truthValues(Invocation call) {
        Type type = call.element(0);
        if (!Types.isInteger(type) && type.base() != Types.NOTHING) {
            throw call.illegal(0, "conditions");
        }
        return call.get(0);
    }

    static Term filter(Invocation call) {
        return Term.of(source(call).type(), "list_where(%s, %s)", source(call), truths(call));
    }

    /** NaN and then NULL come last, in both directions. */
    static Term sort(Invocation call, String direction) {
        Term source = call.lambda() ? call.array(1) : call.array(0);
        boolean descending = direction.equals("DESC");
        boolean negates = descending && Types.isFloat(call.element(0));
        Term keys = Composites.map(
                call.get(0),
                call.element(0),
                "x",
                x -> negates ? Term.of(x.type(), "-%s", x) : Ordering.key(x, descending));
        return keys.value().equals(source.value())
                ? Term.of(source.type(), "list_sort(%s, %s, 'NULLS LAST')", source, direction)
                : Term.of(
                        source.type(),
                        "list_select(%s, list_grade_up(%s, %s, 'NULLS LAST'))",
                        source,
                        keys,
                        negates ? "ASC" : direction);
    }
}
