package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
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
            return term.let(x -> Term.of(target, "coalesce(TRY_CAST(%s AS FLOAT), sign(%s) * 'inf'::FLOAT)", x, x))
                    .keepingNull();
        }
        return Term.cast(target, "%s", term).keepingNull();
    }

    private static Term toInteger(Term term, Type.Int target) {
        if (Types.isFloat(term.type())) {
            String failure = "CASE WHEN isfinite(%s) THEN %s ELSE %s END"
                    .formatted(
                            term,
                            SqlLiterals.failure(
                                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                                    "The value is too large for an integer: ",
                                    term.sql()),
                            SqlLiterals.failure(CANNOT_CONVERT_TYPE, "Cannot convert inf or nan to an integer"));
            Term whole = Term.of(Types.INT128, "coalesce(TRY_CAST(trunc(%s) AS HUGEINT), %s)", term, failure);
            return wrap(whole, target, false);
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
            // 128-bit arithmetic is slow, so only values that do not fit pay for it.
            result = term.let(x -> Term.of(
                    target,
                    "coalesce(TRY_CAST(%s AS %s), %s)",
                    x,
                    SqlTypes.of(target),
                    lowBits(x, Types.INT128, target)));
        } else {
            result = lowBits(term, from.bits() >= 64 ? from : Types.INT64, target);
        }
        return keepsNull ? result.keepingNull() : result;
    }

    private static Term lowBits(Term term, Type.Int wide, Type.Int target) {
        String type = SqlTypes.of(wide);
        String bits = "(CAST(%s AS %s) & %s::%s)".formatted(term, type, new Type.Int(target.bits(), false).max(), type);
        if (!target.signed()) {
            return Term.cast(target, bits);
        }
        BigInteger half = target.min().negate();
        return Term.cast(target, "xor(%s::%s, %s) - %s", bits, target.bits() == 64 ? "HUGEINT" : "BIGINT", half, half);
    }

    private static Term toDecimal(Term term, Type.Decimal target) {
        if (Types.isFloat(term.type())) {
            // The product is rounded to the float's own width before it is cut.
            String width = SqlTypes.of(term.type());
            return fromUnscaled(
                    "CAST(trunc(%s::%s * 1e%d::%s) AS HUGEINT)".formatted(term, width, target.scale(), width), target);
        }
        boolean losesDigits = term.type().base() instanceof Type.Decimal from && from.scale() > target.scale();
        return losesDigits ? Term.cast(target, "trunc(%s, %s)", term, target.scale()) : Term.cast(target, "%s", term);
    }

    public static int scale(Type type) {
        return type.base() instanceof Type.Decimal decimal ? decimal.scale() : 0;
    }

    /** SQL for an integer or a Decimal times ten to the given power, as a HUGEINT. The power is at least its scale. */
    public static String unscaled(Term term, int power) {
        int scale = scale(term.type());
        String whole = scale == 0
                ? "CAST(%s AS HUGEINT)".formatted(term)
                : "CAST(CAST(%s AS DECIMAL(38,%d)) * %s AS HUGEINT)".formatted(term, scale, BigInteger.TEN.pow(scale));
        return power == scale ? whole : "(%s * %s::HUGEINT)".formatted(whole, BigInteger.TEN.pow(power - scale));
    }

    public static Term fromUnscaled(String hugeint, Type.Decimal target) {
        return Term.cast(
                target,
                "CAST(%s AS DECIMAL(38,0)) * '%s'::DECIMAL(38,%s)",
                hugeint,
                BigDecimal.valueOf(1, target.scale()).toPlainString(),
                target.scale());
    }
}
