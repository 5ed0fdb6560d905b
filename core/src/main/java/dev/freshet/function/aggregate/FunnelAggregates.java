package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Aggregates over sequences of events. */
final class FunnelAggregates {
    private static final int MAX_STEPS = 32;
    private static final List<String> MODES = List.of("strict_deduplication", "strict_order", "strict_increase");

    private static final String EVENTS_AS_TEXT =
            "coalesce(array_to_string(list_transform(list_sort($1), lambda e: e.f1 || ' ' || e.f2), ' '), '')";

    private FunnelAggregates() {}

    static void declare(Functions.Registry table) {
        table.aggregate("retention", 2, MAX_STEPS)
                .isNeverNull()
                .is(call -> Aggregation.of(
                        call.arguments()
                                .each(i -> Accumulator.max(
                                        Term.condition(call.arguments().truth(i).test()))),
                        seen -> Term.of(
                                new Type.Array(Types.UINT8),
                                "[%s]",
                                seen.stream()
                                        .map(step -> Primitive.of("coalesce($1 & %s, 0::UTINYINT)", step))
                                        .toList())));
        JavaFunction depth = table.register(JavaFunction.of(
                "funnel",
                Long.class,
                List.of(String.class, Long.class, Long.class),
                a -> depth((String) a[0], (Long) a[1], (Long) a[2])));
        table.aggregate("windowFunnel", 2, MAX_STEPS + 1)
                .takesParameters()
                .isNeverNull()
                .is(call -> funnel(call, depth));
        JavaFunction matches = table.register(JavaFunction.of(
                "sequences",
                Long.class,
                List.of(String.class, String.class),
                a -> new SequencePattern((String) a[1], MAX_STEPS).count(numbers((String) a[0]))));
        table.aggregate("sequenceCount", 2, MAX_STEPS + 1)
                .takesParameters()
                .is(call -> sequences(call, matches, (count, pattern) -> count));
        table.aggregate("sequenceMatch", 2, MAX_STEPS + 1)
                .takesParameters()
                .is(call -> sequences(
                        call,
                        matches,
                        (count, pattern) -> Term.condition("%s > 0 OR %s", count, pattern.matchesNoEvents())));
    }

    private static Aggregation sequences(
            AggregateFunction.Call call, JavaFunction matches, BiFunction<Term, SequencePattern, Term> result) {
        call.parameters().requireCount(1, 1);
        String text = call.parameters().constantString(0);
        SequencePattern pattern = new SequencePattern(text, call.arguments().size() - 1);
        Accumulator events = events(call.arguments())
                .onlyIf(Term.condition(steps(call.arguments()).test()));
        // Rows that meet no condition are no events, but they do make the result something other than NULL.
        return Aggregation.of(List.of(Accumulator.count(List.of()), events), parts -> {
            Term found = result.apply(
                    matches.on(Types.UINT64, Primitive.of(EVENTS_AS_TEXT).on(List.of(parts.get(1))), text), pattern);
            return Term.of(found.type(), "CASE WHEN %s > 0 THEN %s END", parts.get(0), found);
        });
    }

    private static Aggregation funnel(AggregateFunction.Call call, JavaFunction depth) {
        Invocation arguments = call.arguments();
        Invocation parameters = call.parameters();
        parameters.requireCount(1, MODES.size() + 1);
        long modes = 0;
        for (int i = 1; i < parameters.size(); i++) {
            if (!MODES.contains(parameters.constantString(i))) {
                throw new QueryException(BAD_ARGUMENTS, "The modes of windowFunnel are " + MODES);
            }
            modes |= 1L << MODES.indexOf(parameters.constantString(i));
        }
        Term steps = steps(arguments);
        Accumulator events = events(arguments);
        Term window = Term.constant(Types.INT64, parameters.constantLong(0));
        Term options = Term.constant(Types.INT64, modes | (long) (arguments.size() - 1) << MODES.size());

        return Aggregation.of(
                isOn(modes, "strict_order") ? events : events.onlyIf(Term.condition(steps.test())),
                list -> depth.on(Types.UINT8, Primitive.of(EVENTS_AS_TEXT), window, options));
    }

    /** Gathers each row's time and {@link #steps}. */
    private static Accumulator events(Invocation arguments) {
        Term time = Casts.to(
                arguments.get(
                        0,
                        type -> Types.isInteger(type) || Types.isDate(type) || type instanceof Type.DateTime,
                        "an integer, a Date or a DateTime"),
                Types.INT64);
        return Accumulator.collecting(
                Reduction.LIST, arguments.call("tuple", time, steps(arguments)), Primitive.Argument.FIRST);
    }

    /** A number with a bit for each condition that the row meets. */
    private static Term steps(Invocation arguments) {
        return Term.cast(
                Types.INT64,
                Operator.ADD.of(IntStream.range(1, arguments.size())
                        .mapToObj(i -> Primitive.of(
                                "CASE WHEN %s THEN %s::BIGINT ELSE 0 END",
                                arguments.truth(i).test(), 1L << (i - 1)))
                        .toList()));
    }

    private static long[] numbers(String text) {
        return text.isEmpty()
                ? new long[0]
                : Pattern.compile(" ")
                        .splitAsStream(text)
                        .mapToLong(Long::parseLong)
                        .toArray();
    }

    private static boolean isOn(long options, String mode) {
        return (options >> MODES.indexOf(mode) & 1) == 1;
    }

    /** The events are pairs of a time and the bits of the steps that it meets. The options are the modes' bits, then the step count. */
    private static long depth(String text, long window, long options) {
        int steps = (int) (options >> MODES.size());
        // For each step, the start and the end of the latest chain that reached it.
        long[][] chains = new long[steps][];
        for (long[] event : events(text, steps)) {
            long time = event[0];
            int step = (int) event[1];
            if (step == 0) {
                chains[0] = new long[] {time, time};
            } else if (isOn(options, "strict_order") && chains[0] != null && (step < 0 || chains[step - 1] == null)) {
                break;
            } else if (step > 0 && isOn(options, "strict_deduplication") && chains[step] != null) {
                break;
            } else if (step > 0
                    && chains[step - 1] != null
                    && time <= chains[step - 1][0] + window
                    && !(isOn(options, "strict_increase") && time <= chains[step - 1][1])) {
                chains[step] = new long[] {chains[step - 1][0], time};
            }
        }
        return Arrays.stream(chains).filter(Objects::nonNull).count();
    }

    /** Pairs of a time and a step, in that order. An event that meets no step has step -1. */
    private static List<long[]> events(String text, int steps) {
        long[] numbers = numbers(text);
        List<long[]> events = new ArrayList<>();
        for (int i = 0; i < numbers.length; i += 2) {
            for (int step = -1; step < steps; step++) {
                if (step < 0 ? numbers[i + 1] == 0 : (numbers[i + 1] >> step & 1) == 1) {
                    events.add(new long[] {numbers[i], step});
                }
            }
        }
        events.sort(Arrays::compare);
        return events;
    }
}
