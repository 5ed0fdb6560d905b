package dev.freshet.function.aggregate;

import static dev.freshet.function.Invocation.MANY;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.DoubleFunction;

/** Distinct counts. In a query all are exact. Only a stored state of uniq is an estimate, which keeps it bounded. */
final class DistinctAggregates {
    /** The standard error is one over the root of this: 0.55%. Up to this many values are counted one by one. */
    private static final int HASHES_KEPT = 32_768;

    private DistinctAggregates() {}

    static void declare(Functions.Registry table) {
        JavaFunction mix =
                table.register(JavaFunction.of("mix", Long.class, List.of(Long.class), a -> mix((Long) a[0])));
        table.aggregate("uniqExact", 1, MANY)
                .isNeverNull()
                .is(call -> call.needsState()
                        ? Aggregation.of(
                                Accumulator.collecting(Reduction.SET, value(call), Primitive.of("list_distinct($1)")),
                                values -> Term.cast(Types.UINT64, "len(%s)", values))
                        : exact(call));
        for (String name : List.of("uniq", "uniqCombined", "uniqCombined64", "uniqHLL12", "uniqTheta")) {
            table.aggregate(name, 1, MANY)
                    .takesParameters()
                    .isNeverNull()
                    .is(call -> call.needsState() ? sketch(hash(value(call), mix)) : exact(call));
        }
    }

    /** Stored states depend on this. An integer of up to 64 bits is mixed. Anything else gives the first four bytes, little-endian, of the MD5 of its text in UTC. */
    private static Term hash(Term value, JavaFunction mix) {
        if (Types.isInteger(value.type()) && Types.asInt(value.type()).bits() <= 64) {
            return mix.on(Types.UINT32, Casts.to(value, Types.INT64));
        }
        Term text = TextConversions.print(
                value.type() instanceof Type.Moment moment ? value.as(moment.withZone(null)) : value);
        return Term.cast(Types.UINT32, "md5_number_upper(%s) & 4294967295::UBIGINT", text);
    }

    /** The upper half of SplitMix64's output for this seed. */
    private static long mix(long value) {
        long z = value + 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return (z ^ (z >>> 31)) >>> 32;
    }

    /** The smallest elements of the list {@code $1}, in order. Each element {@code x} has a share from 0 to 1 that is
     * spread evenly, so most can be dropped before the slow steps. If too few are left, as with many duplicates, more are taken.
     */
    static Primitive smallest(String prepare, String share, int count) {
        Primitive all = Primitive.of(prepare, Primitive.Argument.FIRST);
        DoubleFunction<Primitive> few = margin -> Primitive.of(
                prepare,
                Primitive.of("list_filter($1, lambda x: %s < %s / len($1))", Primitive.of(share), margin * count));
        return Primitive.of(
                "array_slice(list_sort(CASE WHEN len($1) <= %1 THEN %2 WHEN len(%3) >= %1 THEN %3 WHEN len(%4) >= %1 THEN %4 ELSE %2 END), 1, %1)",
                count, all, few.apply(1.25), few.apply(20));
    }

    static Term value(AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        return arguments.size() == 1 ? arguments.get(0) : arguments.call("tuple", arguments.arguments());
    }

    private static Aggregation exact(AggregateFunction.Call call) {
        return Aggregation.of(Accumulator.count(List.of(value(call))).onlyDistinct(), BasicAggregates::asCount);
    }

    /**
     * The smallest hashes, in order. If the last of k kept hashes is h, then about (k - 1) / h of all 2^32 are taken; the logarithm allows for collisions.
     */
    private static Aggregation sketch(Term hash) {
        return Aggregation.of(
                Accumulator.collecting(
                        Reduction.SET, hash, smallest("list_distinct(%s)", "x / 4294967296", HASHES_KEPT)),
                hashes -> Term.cast(
                        Types.UINT64,
                        "CASE WHEN len(%1) < %2 THEN len(%1) ELSE -4294967296 * ln(1 - %3 / %1[-1]::DOUBLE) END",
                        hashes,
                        HASHES_KEPT,
                        HASHES_KEPT - 1));
    }
}
