package dev.freshet.function.scalar;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;

/** Rounding to a number of digits, which keeps the type. Floats round halves to even; integers and Decimals, away from zero. */
public final class RoundingFunctions {
    private static final int MAX_DIGITS = 37;

    private RoundingFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("round")
                .anyCase()
                .takes(1, 2)
                .is(call -> round(call, "round_even(%s, 0)", "(%s + sign(%s) * (unit // 2)) // unit"));
        table.scalar("floor")
                .anyCase()
                .takes(1, 2)
                .is(call -> round(call, "floor(%s)", "(%s - CASE WHEN %s < 0 THEN unit - 1 ELSE 0 END) // unit"));
        table.scalar("ceil")
                .anyCase("ceiling")
                .takes(1, 2)
                .is(call -> round(call, "ceil(%s)", "(%s + CASE WHEN %s > 0 THEN unit - 1 ELSE 0 END) // unit"));
        table.scalar("trunc").anyCase("truncate").takes(1, 2).is(call -> round(call, "trunc(%s)", "%s // unit"));
        table.scalar("isNaN")
                .takes(1)
                .is(call -> Term.condition("isnan(%s::DOUBLE)", call.number(0)).keepingNull());
        table.scalar("isFinite")
                .takes(1)
                .is(call ->
                        Term.condition("isfinite(%s::DOUBLE)", call.number(0)).keepingNull());
        table.scalar("isInfinite")
                .takes(1)
                .is(call -> Term.condition("isinf(%s::DOUBLE)", call.number(0)).keepingNull());
    }

    private static Term round(Invocation call, String ofFloat, String ofUnscaled) {
        Term value = call.number(0);
        Type type = value.type();
        int digits = call.size() > 1 ? (int) Math.max(-MAX_DIGITS, Math.min(MAX_DIGITS, call.constantLong(1))) : 0;
        if (Types.isFloat(type)) {
            String factor = "1e" + Math.abs(digits) + "::" + SqlTypes.of(type);
            String scaled = digits == 0 ? value.sql() : value + (digits > 0 ? " * " : " / ") + factor;
            Term whole = Term.cast(type, ofFloat, scaled);
            return (digits == 0 ? whole : Term.cast(type, "%s %s %s", whole, digits > 0 ? "/" : "*", factor))
                    .keepingNull();
        }
        int scale = NumberConversions.scale(type);
        if (digits >= scale) {
            return value;
        }
        String unit = BigInteger.TEN.pow(Math.min(scale - digits, MAX_DIGITS + 1)) + "::HUGEINT";
        String rounded = "((%s) * %s)"
                .formatted(
                        ofUnscaled.replace("unit", unit).replace("%s", NumberConversions.unscaled(value, scale)), unit);
        return type instanceof Type.Decimal decimal
                ? NumberConversions.fromUnscaled(rounded, decimal).keepingNull()
                : Term.cast(type, "%s", rounded).keepingNull();
    }
}
