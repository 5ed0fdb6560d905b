package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Casts between numbers. ClickHouse wraps and cuts where DuckDB would fail and round. */
public final class NumberConversions {
    private NumberConversions() {}

    public static Term to(Term term, Type target) {
        Type from = term.type().base();
        if (from.equals(target)) {
            return term;
        }
        if (target == Types.BOOL) {
            return Term.condition("%s <> 0", term).as(target).keepingNull();
        }
        if (target instanceof Type.Decimal decimal) {
            return toDecimal(term, decimal).keepingNull();
        }
        if (target instanceof Type.Int integer) {
            return toInteger(term, integer);
        }
        if (target.equals(Types.FLOAT32) && from.equals(Types.FLOAT64)) {
            return term.let(x -> Term.of(target, "coalesce(TRY_CAST(%1 AS FLOAT), sign(%1) * 'inf'::FLOAT)", x))
                    .keepingNull();
        }
        return Term.cast(target, "%s", term).keepingNull();
    }

    private static Term toInteger(Term term, Type.Int target) {
        if (Types.isFloat(term.type())) {
            Primitive failure = Primitive.of(
                    "CASE WHEN isfinite(%s) THEN %s ELSE %s END",
                    term,
                    Primitive.failure(
                            VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The value is too large for an integer: ", term),
                    Primitive.failure(CANNOT_CONVERT_TYPE, "Cannot convert inf or nan to an integer"));
            Term whole = Term.of(Types.INT128, "coalesce(TRY_CAST(trunc(%s) AS HUGEINT), %s)", term, failure);
            if (target.equals(Types.UINT64)) {
                // Wrapping would test the cast in an inner CASE, which DuckDB does for a constant even in a branch that
                // is not taken.
                return Term.of(
                        target,
                        "CASE WHEN %1 >= 0 AND %1 < 9e18 THEN trunc(%1)::UBIGINT ELSE %2 END",
                        term,
                        wrap(whole, target, false));
            }
            Term small = Term.of(Types.INT64, "trunc(%s)::BIGINT", term);
            return Term.of(
                    target,
                    "CASE WHEN abs(%s) < 9e18 THEN %s ELSE %s END",
                    term,
                    wrap(small, target, false),
                    wrap(whole, target, false));
        }
        return Types.isDecimal(term.type())
                ? Term.cast(target, "trunc(%s)", term).keepingNull()
                : wrap(term, target, true);
    }

    private static Term wrap(Term term, Type.Int target, boolean keepsNull) {
        Type.Int from = Types.asInt(term.type());
        Term result;
        if (target.bits() == 128 || (target.holds(from.min()) && target.holds(from.max()))) {
            result = Term.cast(target, "%s", term);
        } else if (target.bits() == 64) {
            result = term.let(x -> to64Bits(x, from, target));
        } else {
            result = lowBits(term, from.bits() >= 64 ? from : Types.INT64, target);
        }
        return keepsNull ? result.keepingNull() : result;
    }

    /** 128-bit arithmetic is slow, and a TRY_CAST that fails is slower, so both are kept for numbers that are that wide. */
    private static Term to64Bits(Term x, Type.Int from, Type.Int target) {
        if (from.bits() > 64) {
            return Term.of(
                    target,
                    "coalesce(TRY_CAST(%1 AS %2), CASE WHEN %1 IS NOT NULL THEN %3 END)",
                    x,
                    target,
                    lowBits(x, Types.INT128, target));
        }
        Term half = Term.constant(Types.UINT64, BigInteger.ONE.shiftLeft(63));
        return target.signed()
                ? Term.of(
                        target,
                        "CASE WHEN %1 > %3 THEN xor((%1 - %2)::BIGINT, %4) ELSE %1::BIGINT END",
                        x,
                        half,
                        Term.constant(Types.UINT64, Types.INT64.max()),
                        Term.constant(Types.INT64, Long.MIN_VALUE))
                : Term.of(
                        target,
                        "CASE WHEN %1 < 0 THEN (%1::BIGINT & %3)::UBIGINT + %2 ELSE %1::UBIGINT END",
                        x,
                        half,
                        Long.MAX_VALUE);
    }

    private static Term lowBits(Term term, Type.Int wide, Type.Int target) {
        Primitive bits = Primitive.of("%1::%2 & %3::%2", term, wide, new Type.Int(target.bits(), false).max());
        if (!target.signed()) {
            return Term.cast(target, bits);
        }
        return Term.cast(
                target,
                "xor(%1::%2, %3) - %3",
                bits,
                target.bits() == 64 ? Types.INT128 : Types.INT64,
                target.min().negate());
    }

    private static Term toDecimal(Term term, Type.Decimal target) {
        if (Types.isFloat(term.type())) {
            // The product is rounded to the float's own width before it is cut.
            return fromUnscaled(
                    Primitive.of("trunc(%1::%2 * %3::%2)::HUGEINT", term, term.type(), powerOfTen(target.scale())),
                    target);
        }
        boolean losesDigits = term.type().base() instanceof Type.Decimal from && from.scale() > target.scale();
        return losesDigits ? Term.cast(target, "trunc(%s, %s)", term, target.scale()) : Term.cast(target, "%s", term);
    }

    public static int scale(Type type) {
        return type.base() instanceof Type.Decimal decimal ? decimal.scale() : 0;
    }

    /** The nearest double to a power of ten, which Math.pow can miss. */
    public static double powerOfTen(int digits) {
        return BigInteger.TEN.pow(digits).doubleValue();
    }

    /** An integer or a Decimal times ten to the given power, as a HUGEINT. The power is at least its scale. */
    public static Primitive unscaled(Term term, int power) {
        int scale = scale(term.type());
        Primitive whole = scale == 0
                ? Primitive.of("%s::HUGEINT", term)
                : Primitive.of("(%s::%s * %s)::HUGEINT", term, new Type.Decimal(38, scale), BigInteger.TEN.pow(scale));
        return power == scale ? whole : Primitive.of("%s * %s::HUGEINT", whole, BigInteger.TEN.pow(power - scale));
    }

    public static Term fromUnscaled(Primitive hugeint, Type.Decimal target) {
        return fromUnscaled(hugeint, 38, target);
    }

    /** The Decimal for a number of units of its last place, which has at most so many digits. */
    static Term fromUnscaled(Primitive units, int digits, Type.Decimal target) {
        Term unit = Term.constant(new Type.Decimal(digits, target.scale()), BigDecimal.valueOf(1, target.scale()));
        return Term.cast(target, "%s::%s * %s", units, new Type.Decimal(digits, 0), unit);
    }
}
