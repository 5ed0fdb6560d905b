package dev.freshet.engine.memory;

import dev.freshet.plan.Expression;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code count} and {@code sum} make of their stored states, worked out in Java. */
final class Totals {
    private static final Pattern NAMES = Pattern.compile("(?i:count|sum)(If)?");

    private Totals() {}

    /** The function fails with an {@link ArithmeticException} where the type cannot hold the total, which is left to DuckDB. */
    static Optional<UnaryOperator<@Nullable Object>> finisher(Expression.Call call) {
        if (call.children().size() != 1 || !NAMES.matcher(call.name()).matches()) {
            return Optional.empty();
        }
        Object ofNoRows = Types.defaultValue(call.type());
        if (call.type().base() instanceof Type.Int integer) {
            BigInteger least = integer.min();
            BigInteger most = integer.max().min(Types.INT128.max());
            return Optional.of(state -> {
                if (state == null) {
                    return ofNoRows;
                }
                BigInteger total = state instanceof Long count ? BigInteger.valueOf(count) : (BigInteger) state;
                require(total.compareTo(least) >= 0 && total.compareTo(most) <= 0);
                return integer.box(total);
            });
        }
        if (call.type().base() instanceof Type.Decimal decimal) {
            return Optional.of(state -> {
                require(state == null || ((BigDecimal) state).precision() <= decimal.precision());
                return state == null ? ofNoRows : state;
            });
        }
        return Optional.empty();
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw new ArithmeticException("The total is outside its type's range");
        }
    }
}
