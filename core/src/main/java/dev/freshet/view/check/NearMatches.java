package dev.freshet.view.check;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts missing and extra rows, less the pairs that differ only by rounding. Such pairs must arrive close together. */
final class NearMatches {
    /** The relative error of a float sum, and the absolute one of a sum near zero. */
    private static final double DOUBLE_TOLERANCE = 1e-9;

    private static final double FLOAT_TOLERANCE = 1e-5;
    private static final int MAX_WAITING = 256;

    private record Surplus(List<@Nullable Object> row, long count) {}

    private final int[] exactColumns;
    private final Deque<Surplus> waiting = new ArrayDeque<>();
    private long missing;
    private long extra;

    NearMatches(List<Type> types) {
        exactColumns = IntStream.range(0, types.size())
                .filter(i -> !hasFloat(types.get(i)))
                .toArray();
    }

    static double tolerance(Type type) {
        return type.base().equals(Types.FLOAT32) ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE;
    }

    static boolean hasFloat(Type type) {
        Type base = type.base();
        return Types.isFloat(base)
                || (base instanceof Type.Array array && hasFloat(array.element()))
                || (base instanceof Type.Mapping map && (hasFloat(map.key()) || hasFloat(map.value())))
                || (base instanceof Type.Tuple tuple && tuple.fields().stream().anyMatch(NearMatches::hasFloat));
    }

    /** The surplus is how much more often the row is stored than expected. */
    void add(List<@Nullable Object> row, long surplus) {
        extra += Math.max(surplus, 0);
        missing += Math.max(-surplus, 0);
        if (!waiting.isEmpty()
                && !Arrays.stream(exactColumns)
                        .allMatch(i -> Objects.equals(
                                row.get(i), waiting.getFirst().row().get(i)))) {
            waiting.clear();
        }
        long left = surplus;
        for (int turns = waiting.size(); turns > 0; turns--) {
            Surplus other = waiting.removeFirst();
            long pairs = Long.signum(left) * Long.signum(other.count()) < 0 && isNear(row, other.row())
                    ? Math.min(Math.abs(left), Math.abs(other.count()))
                    : 0;
            missing -= pairs;
            extra -= pairs;
            left -= Long.signum(left) * pairs;
            keep(other.row(), other.count() - Long.signum(other.count()) * pairs);
        }
        keep(row, left);
    }

    private void keep(List<@Nullable Object> row, long count) {
        if (count != 0) {
            waiting.addLast(new Surplus(row, count));
        }
        if (waiting.size() > MAX_WAITING) {
            waiting.removeFirst();
        }
    }

    private static boolean isNear(@Nullable Object left, @Nullable Object right) {
        if (left instanceof List<?> first && right instanceof List<?> second) {
            return first.size() == second.size()
                    && IntStream.range(0, first.size()).allMatch(i -> isNear(first.get(i), second.get(i)));
        }
        if (left instanceof Double first && right instanceof Double second) {
            return isNear(first, second, DOUBLE_TOLERANCE);
        }
        if (left instanceof Float first && right instanceof Float second) {
            return isNear(first, second, FLOAT_TOLERANCE);
        }
        return Objects.equals(left, right);
    }

    private static boolean isNear(double left, double right, double tolerance) {
        return (Double.isFinite(left) && Double.isFinite(right))
                ? Math.abs(left - right) <= tolerance * Math.max(1, Math.max(Math.abs(left), Math.abs(right)))
                : Double.compare(left, right) == 0;
    }

    long missing() {
        return missing;
    }

    long extra() {
        return extra;
    }
}
