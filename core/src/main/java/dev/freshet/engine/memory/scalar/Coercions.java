package dev.freshet.engine.memory.scalar;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * DuckDB's casts, and the types that it gives to mixed operands. Where it is uncertain how wide DuckDB makes a type, the narrowest is taken.
 * That can only decline a value that DuckDB would have taken.
 */
public final class Coercions {
    static final long MICROS_IN_A_DAY = 86_400_000_000L;

    /** Doubles hold all the integers up to this one, so that converting them does not round. */
    private static final long EXACT_IN_DOUBLES = 1L << 53;

    private static final long EXACT_IN_FLOATS = 1L << 24;
    private static final Map<String, Double> NAMED_FLOATS =
            Map.of("nan", Double.NaN, "inf", Double.POSITIVE_INFINITY, "-inf", Double.NEGATIVE_INFINITY);

    private Coercions() {}

    static Declined unsupported(Object operation) {
        return new Declined("it has no kernel for " + operation);
    }

    /** The operands, all converted to the type that they have in common. */
    public static List<Scalar> unify(List<Scalar> operands) {
        Type common = common(operands);
        List<Scalar> converted = new ArrayList<>(operands.size());
        for (Scalar operand : operands) {
            converted.add(cast(operand, common));
        }
        return converted;
    }

    static Type common(List<Scalar> operands) {
        Type type = Types.NOTHING;
        for (Scalar operand : operands) {
            type = operand.isUntyped() ? type : common(type, operand.type());
        }
        for (Scalar operand : operands) {
            type = !operand.isUntyped() || adapts(operand, type) ? type : common(type, operand.type());
        }
        return type;
    }

    /** An integer literal takes any integer type that holds it. */
    private static boolean adapts(Scalar literal, Type other) {
        long value = requireNonNull(literal.known()).get(0);
        return literal.type() instanceof Type.Int
                && other instanceof Type.Int
                && value >= LongForm.least(other)
                && value <= LongForm.greatest(other);
    }

    private static Type common(Type left, Type right) {
        if (left.equals(right) || right == Types.NOTHING) {
            return left;
        } else if (left == Types.NOTHING) {
            return right;
        } else if (left instanceof Type.Int one && right instanceof Type.Int other) {
            return ofIntegers(one, other);
        } else if (LongForm.isExact(left) && LongForm.isExact(right)) {
            return decimal(left, right, Math.max(LongForm.scale(left), LongForm.scale(right)));
        } else if (isNumber(left) && isNumber(right)) {
            return left.equals(Types.FLOAT64) || right.equals(Types.FLOAT64) ? Types.FLOAT64 : Types.FLOAT32;
        } else if (Set.of(left, right).equals(Set.of(Types.DATE32, LongForm.MICROSECONDS))) {
            return LongForm.MICROSECONDS;
        }
        throw unsupported(left + " beside " + right);
    }

    private static Type ofIntegers(Type.Int one, Type.Int other) {
        if (one.signed() == other.signed()) {
            return one.bits() > other.bits() ? one : other;
        }
        int bits =
                Math.max(one.signed() ? one.bits() : 2 * one.bits(), other.signed() ? other.bits() : 2 * other.bits());
        // DuckDB takes DOUBLE where no integer holds both.
        if (bits > Types.INT128.bits()) {
            throw unsupported(one + " beside " + other);
        }
        return new Type.Int(bits, true);
    }

    /** A decimal for the result of two exact types. DuckDB stays within 64 bits if both are. */
    static Type.Decimal decimal(Type left, Type right, int scale) {
        if (scale > LongForm.MAX_DIGITS || left.equals(Types.UINT128) || right.equals(Types.UINT128)) {
            throw Declined.outOfRange();
        }
        return new Type.Decimal(
                isWide(left) || isWide(right) ? Type.Decimal.MAX_PRECISION : LongForm.MAX_DIGITS, scale);
    }

    private static boolean isWide(Type exact) {
        return exact instanceof Type.Decimal decimal
                ? decimal.precision() > LongForm.MAX_DIGITS
                : ((Type.Int) exact).bits() >= Long.SIZE;
    }

    static boolean isNumber(Type type) {
        return LongForm.isExact(type) || type instanceof Type.Floating;
    }

    /** Converts to a storage type. A value that DuckDB would fail on is declined. */
    public static Scalar cast(Scalar value, Type to) {
        Type from = value.type();
        if (from.equals(to) || from == Types.NOTHING || (from == Types.BOOL && to instanceof Type.Int)) {
            return value.as(to);
        } else if (LongForm.isExact(from) && LongForm.isExact(to)) {
            return rescaled(signed(value), LongForm.scale(to)).within(to);
        } else if (LongForm.isExact(from) && to instanceof Type.Floating) {
            return toFloat(signed(value), to);
        } else if (from instanceof Type.Floating && to instanceof Type.Floating) {
            return to.equals(Types.FLOAT64) ? value.as(to) : value.map(to, bits -> narrowed(LongForm.real(bits)));
        } else if (from instanceof Type.Floating && to instanceof Type.Int) {
            return value.map(to, bits -> whole(LongForm.real(bits))).within(to);
        } else if (from == Types.DATE32 && to.equals(LongForm.MICROSECONDS)) {
            return value.map(to, days -> Math.multiplyExact(days, MICROS_IN_A_DAY));
        } else if (from.equals(LongForm.MICROSECONDS) && to == Types.DATE32) {
            return value.map(to, micros -> Math.floorDiv(micros, MICROS_IN_A_DAY));
        } else if (from instanceof Type.Int && to == Types.STRING) {
            return signed(value).then(to, numbers -> TextCalls.strings(numbers, Long::toString));
        } else if (from == Types.STRING && to instanceof Type.Floating) {
            return value.then(
                    to,
                    texts -> texts.map(
                            code -> named(requireNonNull(texts.codes()).get(code))));
        }
        throw unsupported("a cast from " + from + " to " + to);
    }

    /** Converts as TRY_CAST does. Only between integers does a value that does not fit give NULL; any other is declined. */
    static Scalar tryCast(Scalar value, Type to) {
        if (value.type().equals(to) || !(value.type() instanceof Type.Int && to instanceof Type.Int)) {
            return cast(value, to);
        }
        long least = LongForm.least(to);
        long greatest = LongForm.greatest(to);
        return signed(value).then(to, numbers -> {
            if (numbers.isWithin(least, greatest)) {
                return numbers;
            }
            boolean[] nulls = new boolean[numbers.size()];
            for (int row = 0; row < nulls.length; row++) {
                nulls[row] = numbers.isNull(row) || numbers.get(row) < least || numbers.get(row) > greatest;
            }
            return LongVector.of(numbers.values(), nulls.length, nulls);
        });
    }

    /** The value for use as a signed long, which declines the upper half of UInt64. */
    static Scalar signed(Scalar value) {
        return value.type().equals(Types.UINT64) ? value.within(Types.UINT64) : value;
    }

    /** DuckDB rounds halves away from zero. */
    private static Scalar rescaled(Scalar value, int scale) {
        int gain = scale - LongForm.scale(value.type());
        if (gain == 0) {
            return value;
        }
        long factor = LongForm.powerOfTen(Math.abs(gain));
        return gain > 0
                ? value.map(value.type(), units -> Math.multiplyExact(units, factor))
                : value.map(value.type(), units -> Math.addExact(units, Long.signum(units) * (factor / 2)) / factor);
    }

    private static Scalar toFloat(Scalar value, Type to) {
        double divisor = (double) LongForm.powerOfTen(LongForm.scale(value.type()));
        boolean isNarrow = to.equals(Types.FLOAT32);
        if (isNarrow && divisor != 1) {
            throw unsupported("a cast from a Decimal to Float32");
        }
        boolean isPlain = value.type() instanceof Type.Int integer && integer.bits() <= Long.SIZE;
        long limit = isNarrow ? EXACT_IN_FLOATS : isPlain ? Long.MAX_VALUE : EXACT_IN_DOUBLES;
        return value.map(to, units -> {
            if (units > limit || units < -limit) {
                throw Declined.outOfRange();
            }
            return LongForm.bits((double) units / divisor);
        });
    }

    static long narrowed(double value) {
        float narrow = (float) value;
        if (Float.isInfinite(narrow) && Double.isFinite(value)) {
            throw Declined.outOfRange();
        }
        return LongForm.bits(narrow);
    }

    private static long whole(double value) {
        if (value != Math.rint(value) || !(Math.abs(value) < 0x1p62)) {
            throw Declined.outOfRange();
        }
        return (long) value;
    }

    private static long named(String text) {
        Double value = NAMED_FLOATS.get(text);
        if (value == null) {
            throw unsupported("parsing a number");
        }
        return LongForm.bits(value);
    }
}
