package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The functions that exist only with OVER. lagInFrame and leadInFrame are lag and lead, kept within the frame by the analyzer. */
public final class WindowFunctions {
    private static final Map<String, Reduction> RANKS = Map.of(
            "row_number", Reduction.ROW_NUMBER,
            "rank", Reduction.RANK,
            "dense_rank", Reduction.DENSE_RANK,
            "denserank", Reduction.DENSE_RANK,
            "percent_rank", Reduction.PERCENT_RANK,
            "percentrank", Reduction.PERCENT_RANK,
            "cume_dist", Reduction.CUME_DIST);
    private static final Set<String> OTHERS = Set.of("ntile", "nth_value", "lag", "lead", "laginframe", "leadinframe");

    private WindowFunctions() {}

    /** The names of the window functions, in lower case. */
    public static Set<String> names() {
        return Stream.concat(RANKS.keySet().stream(), OTHERS.stream()).collect(Collectors.toSet());
    }

    public static boolean exists(String name) {
        return RANKS.containsKey(name.toLowerCase(Locale.ROOT)) || OTHERS.contains(name.toLowerCase(Locale.ROOT));
    }

    public static Aggregation bind(Invocation call) {
        String name = call.name().toLowerCase(Locale.ROOT).replace("inframe", "");
        Reduction rank = RANKS.get(name);
        if (rank != null) {
            call.requireCount(0, 0);
            boolean share = rank == Reduction.PERCENT_RANK || rank == Reduction.CUME_DIST;
            return Aggregation.of(
                    Accumulator.of(rank, share ? Types.FLOAT64 : Types.INT64, List.of()),
                    value -> share ? value : BasicAggregates.asCount(value));
        }
        if (name.equals("ntile")) {
            call.requireCount(1, 1);
            return Aggregation.of(
                    Accumulator.of(Reduction.NTILE, Types.INT64, List.of(positive(call, 0))), BasicAggregates::asCount);
        }
        Type type = call.size() == 0 ? Types.NOTHING : call.type(0).plain();
        if (name.equals("nth_value")) {
            call.requireCount(2, 2);
            return Aggregation.of(
                    Accumulator.of(Reduction.NTH_VALUE, type, List.of(call.get(0), positive(call, 1))),
                    value -> value.orDefault(type));
        }
        call.requireCount(1, 3);
        Term offset = call.size() > 1 ? Casts.to(call.integer(1), Types.INT64) : Term.constant(Types.INT64, 1L);
        return Aggregation.of(
                Accumulator.of(
                        name.equals("lag") ? Reduction.LAG : Reduction.LEAD,
                        type,
                        List.of(call.get(0), offset, fallback(call))),
                value -> value);
    }

    /** What lag and lead give when there is no such row. */
    public static Term fallback(Invocation call) {
        Type type = call.type(0).plain();
        if (call.size() < 3) {
            return Term.defaultOf(type);
        }
        if (!SqlTypes.areSame(Supertypes.of(List.of(type, call.type(2))), type)
                || (call.type(2).isNullable() && !type.isNullable())) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The default of %s must fit the type %s, but is a %s".formatted(call.name(), type, call.type(2)));
        }
        return Casts.to(call.get(2), type);
    }

    private static Term positive(Invocation call, int index) {
        long value = call.constantLong(index);
        if (value < 1) {
            throw new QueryException(BAD_ARGUMENTS, "The number in " + call.name() + " must be at least 1");
        }
        return Term.constant(Types.INT64, value);
    }
}
