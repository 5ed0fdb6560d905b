package dev.freshet.function.aggregate;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Variance and its relatives. Like ClickHouse's, they come from sums of powers; the -Stable forms lose less to rounding. */
public final class StatisticalAggregates {
    private StatisticalAggregates() {}

    public static void declare(Functions.Registry table) {
        for (int lost = 0; lost <= 1; lost++) {
            String kind = lost == 0 ? "Pop" : "Samp";
            int freedom = lost;
            table.aggregate("var" + kind)
                    .anyCase("var_" + kind)
                    .isNanWhenEmpty()
                    .is(call -> variance(call, freedom, "%s"));
            table.aggregate("stddev" + kind)
                    .anyCase("stddev_" + kind)
                    .isNanWhenEmpty()
                    .is(call -> variance(call, freedom, "sqrt(%s)"));
            table.aggregate("covar" + kind)
                    .anyCase("covar_" + kind)
                    .takes(2, 2)
                    .isNanWhenEmpty()
                    .is(call -> moments(
                            call,
                            sums -> fromEnough(
                                    sums,
                                    freedom,
                                    "%s / (%s - %d)".formatted(centred(sums, 3, 1, 2), sums.get(0), freedom)),
                            "x",
                            "y",
                            "x * y"));
            for (String name : List.of("var", "stddev")) {
                table.aggregate(name + kind + "Stable")
                        .isNanWhenEmpty()
                        .is(call -> call.needsState()
                                ? variance(call, freedom, name.equals("var") ? "%s" : "sqrt(%s)")
                                : Aggregation.of(
                                        Accumulator.folding(
                                                name + "_" + kind.toLowerCase(Locale.ROOT),
                                                Casts.to(call.arguments().number(0), Types.FLOAT64)),
                                        result -> result));
            }
        }
        table.aggregate("corr")
                .anyCase()
                .takes(2, 2)
                .isNanWhenEmpty()
                .is(call -> moments(
                        call,
                        sums -> "%s / sqrt(%s * %s)"
                                .formatted(centred(sums, 3, 1, 2), centred(sums, 4, 1, 1), centred(sums, 5, 2, 2)),
                        "x",
                        "y",
                        "x * y",
                        "x * x",
                        "y * y"));
    }

    private static Aggregation variance(AggregateFunction.Call call, int freedom, String outer) {
        return moments(
                call,
                sums -> outer.formatted(fromEnough(
                        sums,
                        freedom,
                        "greatest(%s / (%s - %d), 0)".formatted(centred(sums, 2, 1, 1), sums.get(0), freedom))),
                "x",
                "x * x");
    }

    /** One value is too few for a sample, which gives nan. Only no value at all gives NULL. */
    private static String fromEnough(List<Term> sums, int freedom, String value) {
        return "CASE WHEN %1$s > %2$d THEN %3$s WHEN %1$s > 0 THEN 'nan'::DOUBLE END"
                .formatted(sums.get(0), freedom, value);
    }

    private static String centred(List<Term> sums, int product, int left, int right) {
        return "(%s - %s * %s / %s)".formatted(sums.get(product), sums.get(left), sums.get(right), sums.get(0));
    }

    /** The accumulators are the count, then the sum of each product of the arguments x and y. */
    private static Aggregation moments(
            AggregateFunction.Call call, Function<List<Term>, String> finish, String... products) {
        Invocation arguments = call.arguments();
        List<Term> values = IntStream.range(0, arguments.size())
                .mapToObj(i -> Casts.to(arguments.number(i), Types.FLOAT64))
                .toList();
        List<Accumulator> parts = new ArrayList<>(List.of(Accumulator.count(List.of(values.get(0)))));
        for (String product : products) {
            parts.add(Accumulator.sum(Term.of(
                    Types.FLOAT64,
                    Pattern.compile(" \\* ")
                            .splitAsStream(product)
                            .map(factor ->
                                    values.get(factor.equals("x") ? 0 : 1).sql())
                            .collect(joining(" * ", "(", ")")))));
        }
        Type type = arguments.types().stream().allMatch(Types.FLOAT32::equals) ? Types.FLOAT32 : Types.FLOAT64;
        return Aggregation.of(parts, sums -> Term.cast(type, finish.apply(sums)));
    }
}
