package dev.freshet.function.scalar;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;

/** Rounding to a number of digits, which keeps the type. Floats round halves to even; integers and Decimals, away from zero. */
final class RoundingFunctions {
    private static final int MAX_DIGITS = 37;

    private RoundingFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("round", 1, 2)
                .anyCase()
                .is(call -> round(call, "round_even(%s, 0)", "(%1 + sign(%1) * (%2 // 2)) // %2"));
        table.scalar("roundBankers", 1, 2)
                .is(call -> round(
                        call,
                        "round_even(%s, 0)",
                        "(%1 + sign(%1) * (%2 // 2 - CASE WHEN %1 // %2 % 2 = 0 THEN 1 ELSE 0 END)) // %2"));
        table.scalar("floor", 1, 2)
                .anyCase()
                .is(call -> round(call, "floor(%s)", "(%1 - CASE WHEN %1 < 0 THEN %2 - 1 ELSE 0 END) // %2"));
        table.scalar("ceil", 1, 2)
                .anyCase("ceiling")
                .is(call -> round(call, "ceil(%s)", "(%1 + CASE WHEN %1 > 0 THEN %2 - 1 ELSE 0 END) // %2"));
        table.scalar("trunc", 1, 2).anyCase("truncate").is(call -> round(call, "trunc(%s)", "%1 // %2"));
        table.scalar("isNaN", 1)
                .is(call -> Term.condition("isnan(%s::DOUBLE)", call.number(0)).keepingNull());
        table.scalar("isFinite", 1)
                .is(call ->
                        Term.condition("isfinite(%s::DOUBLE)", call.number(0)).keepingNull());
        table.scalar("isInfinite", 1)
                .is(call -> Term.condition("isinf(%s::DOUBLE)", call.number(0)).keepingNull());
    }

    /** The second pattern gives a count of units, from the unscaled value and the unit to which it is rounded. */
    private static Term round(Invocation call, String ofFloat, String ofUnscaled) {
        Term value = call.number(0);
        Type type = value.type();
        int digits = call.size() > 1 ? (int) Math.max(-MAX_DIGITS, Math.min(MAX_DIGITS, call.constantLong(1))) : 0;
        if (Types.isFloat(type)) {
            Primitive factor = Primitive.of("%s::%s", NumberConversions.powerOfTen(Math.abs(digits)), type);
            Term whole = Term.cast(
                    type,
                    ofFloat,
                    digits == 0 ? value : Primitive.of(digits > 0 ? "%s * %s" : "%s / %s", value, factor));
            return (digits == 0 ? whole : Term.cast(type, digits > 0 ? "%s / %s" : "%s * %s", whole, factor))
                    .keepingNull();
        }
        int scale = NumberConversions.scale(type);
        if (digits >= scale) {
            return value;
        }
        Primitive unit = Primitive.of("%s::HUGEINT", BigInteger.TEN.pow(Math.min(scale - digits, MAX_DIGITS + 1)));
        Primitive rounded =
                Operator.MULTIPLY.of(Primitive.of(ofUnscaled, NumberConversions.unscaled(value, scale), unit), unit);
        return type instanceof Type.Decimal decimal
                ? NumberConversions.fromUnscaled(rounded, decimal).keepingNull()
                : Term.cast(type, "%s", rounded).keepingNull();
    }
}
