package dev.freshet.function.aggregate;
import java.util.Arrays;
import dev.freshet.function.cast.Composites;
import java.util.function.Function;
import dev.freshet.function.primitive.JavaFunction;
import java.util.List;
import java.util.function.LongUnaryOperator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.function.UnaryOperator;
import java.nio.LongBuffer;

/** Finds the element of a list that would be at some place if the list were sorted, in a few passes and without a copy of it. */
final class Ranks {
    /** Each takes a list without NULL or nan, and a rank from 1. It gives the place of that element, or NULL if there is none. */
    private static final JavaFunction OF_SIGNED = declare("rank_signed", Long[].class, bits -> bits);

    private static final JavaFunction OF_UNSIGNED = declare("rank_unsigned", JavaFunction.Unsigned[].class, bits -> bits ^ Long.MIN_VALUE);
    private static final JavaFunction OF_FLOATS = declare("rank_float", Double[].class, bits -> bits ^ ((bits >> (Long.SIZE - 1)) & Long.MAX_VALUE));

    static final List<JavaFunction> CALLBACKS = List.of(OF_SIGNED, OF_UNSIGNED, OF_FLOATS);

    /** The driver cannot show Java more than 2 GB of a vector. */
    private static final int MAX_LENGTH = 100_000_000;

    /** So many values are sorted outright. Each pass over more of them narrows their range to one of so many parts. */
    private static final int PARTS = 1 << 12;

    private Ranks() {}

    /** Gives the body a way to ask for the element of each rank, which may use {@code len(v)}. */
    static Term in(Primitive list, Type element, Function<UnaryOperator<Primitive>, Term> body) {
        boolean isNarrow = element instanceof Type.Decimal decimal ? decimal.precision() <= 18 : !(element instanceof Type.Int integer) || integer.bits() <= Long.SIZE;
        if (!isNarrow) {
            Term picked = body.apply(rank -> Primitive.of("v[%s]", rank));
            return Term.of(picked.type(), "let(v, list_sort(%s), %s)", list, picked);
        }
        JavaFunction finder = Types.isFloat(element) ? OF_FLOATS : element.equals(Types.UINT64) ? OF_UNSIGNED : OF_SIGNED;
        Type key = Types.isFloat(element) ? Types.FLOAT64 : element.equals(Types.UINT64) ? element : Types.INT64;
        Term keys = Term.cast(new Type.Array(key), "%s", Composites.map(Term.of(new Type.Array(element), "v"), element, "x", x -> Term.of(key, QuantileAggregates.ticks(x))));
        Term picked = body.apply(rank -> Primitive.of("v[CASE WHEN len(v) > %1 THEN %2 ELSE %3 END]", MAX_LENGTH, rank, Primitive.call(finder.name(), Primitive.of("keys"), rank)));
        return Term.of(
                picked.type(),
                "let(v, let(bag, %1, CASE WHEN len(bag) > %2 THEN list_sort(bag) ELSE bag END), let(keys, CASE WHEN len(v) <= %2 THEN %3 END, %4))",
                list, MAX_LENGTH, keys, picked);
    }

    

    private static JavaFunction declare(String name, Class<?> list, LongUnaryOperator order) {
        return JavaFunction.ofKernel(name, Long.class, List.of(list, Long.class), chunk -> {
            long[] ranks = chunk.longs(1);
            for (int row = 0; row < ranks.length; row++) {
                LongBuffer values = chunk.list(0, row);
                if (ranks[row] < 1 || ranks[row] > values.limit()) {
                    chunk.giveNull(row);
                } else {
                    ranks[row] = 1 + place(values, order, (int) ranks[row] - 1);
                }
            }
            chunk.give(ranks);
        });
    }

    private static int place(LongBuffer values, LongUnaryOperator order, int rank) {
        long wanted = keyAt(values, order, rank);
        int place = 0;
        while (order.applyAsLong(values.get(place)) != wanted) {
            place++;
        }
        return place;
    }

    /** The candidates are the keys from {@code low} to {@code high}, and the rank counts among them from 0. */
    private static long keyAt(LongBuffer values, LongUnaryOperator order, int firstRank) {
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int i = 0; i < values.limit(); i++) {
            long key = order.applyAsLong(values.get(i));
            low = Math.min(low, key);
            high = Math.max(high, key);
        }
        int rank = firstRank;
        int candidates = values.limit();
        while (candidates > PARTS && low < high) {
            // The width of the range may need all 64 bits, without a sign.
            int shift = Math.max(0, Long.numberOfLeadingZeros(PARTS - 1) - Long.numberOfLeadingZeros(high - low));
            int[] counts = new int[PARTS];
            for (int i = 0; i < values.limit(); i++) {
                long key = order.applyAsLong(values.get(i));
                if (key >= low && key <= high) {
                    counts[(int) ((key - low) >>> shift)]++;
                }
            }
            int part = 0;
            for (; rank >= counts[part]; part++) {
                rank -= counts[part];
            }
            candidates = counts[part];
            low += (long) part << shift;
            long width = (1L << shift) - 1;
            high = Long.compareUnsigned(high - low, width) > 0 ? low + width : high;
        }
        if (low == high) {
            return low;
        }
        long[] keys = new long[candidates];
        for (int i = 0, count = 0; count < candidates; i++) {
            long key = order.applyAsLong(values.get(i));
            if (key >= low && key <= high) {
                keys[count++] = key;
            }
        }
        Arrays.sort(keys);
        return keys[rank];
    }
}
