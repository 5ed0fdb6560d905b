package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ValueCallback;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Functions that compare the elements of arrays with each other. */
final class ArrayComparisonFunctions {
    private ArrayComparisonFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("arrayEnumerateDense", 1, MANY)
                .is(call -> SortedRuns.firstPlaces(Composites.zip(call.each(call::array)))
                        .named(firsts -> Term.cast(
                                new Type.Array(Types.UINT32),
                                "list_select(%s, %s)",
                                call.call(
                                        "arrayCumSum",
                                        Term.of(
                                                new Type.Array(Types.UINT8),
                                                "list_transform(%s, lambda x, i: (x = i)::UTINYINT)",
                                                firsts)),
                                firsts)));
        table.scalar("arrayExcept", 2)
                .is(call -> SortedRuns.matching(call.array(0), common(call, 0), common(call, 1), false));
        table.scalar("arraySymmetricDifference", 1, MANY)
                .is(call -> call.call(
                        "arrayExcept",
                        call.call("arrayUnion", call.arguments()),
                        call.call("arrayIntersect", call.arguments())));
        table.scalar("arrayJaccardIndex", 2)
                .is(call -> Term.cast(Types.INT64, "len(%s)", call.call("arrayIntersect", call.arguments()))
                        .named(shared -> Term.of(
                                Types.FLOAT64,
                                "CASE WHEN len($1) + len($2) = 0 THEN %2 ELSE %1 / (len($1) + len($2) - %1) END",
                                shared,
                                Primitive.failure(
                                        ILLEGAL_TYPE_OF_ARGUMENT,
                                        "arrayJaccardIndex needs an array that is not empty"))));
        table.scalar("hasSubstr", 2)
                .is(call -> Term.condition(
                        "let(whole, %s, let(part, %s, list_contains(list_transform(range(len(whole) - len(part) + 1), "
                                + "lambda i: list_select(whole, range(i + 1, i + len(part) + 1)) IS NOT DISTINCT FROM part), true)))",
                        common(call, 0), common(call, 1)));
        table.scalar("indexOfAssumeSorted", 2).seesNulls().is(call -> call.call("indexOf", call.arguments()));
        ValueCallback area = new ValueCallback(
                table, "area_under_curve", a -> areaUnderCurve(ValueCallback.rows(a.get(0)), (Long) a.get(1) != 0));
        table.scalar("arrayROCAUC", 2, 3)
                .alias("arrayAUC")
                .is(call -> area.on(
                        Types.FLOAT64,
                        Composites.zip(List.of(reals(call, 0), reals(call, 1))),
                        Term.constant(Types.INT64, call.size() > 2 ? call.constantLong(2) : 1)));
    }

    /** Whether the first array starts, or ends, with the second. */
    static Term hasEnd(Invocation call, boolean atStart) {
        return Term.condition(
                atStart
                        ? "len($2) <= len($1) AND array_slice(%s, 1, len($2)) IS NOT DISTINCT FROM %s"
                        : "len($2) <= len($1) AND array_slice(%s, len($1) - len($2) + 1, len($1)) IS NOT DISTINCT FROM %s",
                common(call, 0),
                common(call, 1));
    }

    private static Term common(Invocation call, int index) {
        return Casts.to(
                call.array(index), new Type.Array(ComparisonFunctions.commonType(call.element(0), call.element(1))));
    }

    private static Term reals(Invocation call, int index) {
        if (call.element(index).isNullable()
                || !(Types.isNumber(call.element(index)) || call.element(index) instanceof Type.Enumeration)) {
            throw call.illegal(index, "an array of numbers");
        }
        return Casts.to(call.get(index), new Type.Array(Types.FLOAT64));
    }

    /** Counts the pairs of a positive and a negative label in which the positive one scores higher. A tie counts half. */
    private static double areaUnderCurve(double[][] scored, boolean asShare) {
        Arrays.sort(scored, Comparator.comparingDouble(row -> row[0]));
        double pairs = 0;
        double lower = 0;
        for (int start = 0, end = 0; start < scored.length; start = end) {
            double positives = 0;
            do {
                positives += scored[end++][1] > 0 ? 1 : 0;
            } while (end < scored.length && scored[end][0] == scored[start][0]);
            double negatives = end - start - positives;
            pairs += positives * (lower + negatives / 2);
            lower += negatives;
        }
        return asShare ? pairs / lower / (scored.length - lower) : pairs;
    }
}
