package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.function.primitive.Operator;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** The arithmetic and bitwise operators. An overflow or a division of integers by zero is declined. */
final class Arithmetic {
    private Arithmetic() {}

    static Scalar binary(Operator operator, Scalar left, Scalar right) {
        if (Types.isTemporal(left.type())) {
            return DateCalls.shift(operator, left, right);
        }
        if (!Coercions.isNumber(left.type()) || !Coercions.isNumber(right.type())) {
            throw Coercions.unsupported(left.type() + " " + operator.symbol() + " " + right.type());
        }
        Type type = Coercions.common(List.of(left, right));
        if (operator == Operator.DIVIDE && LongForm.isExact(type)) {
            type = Types.FLOAT64;
        }
        if (type instanceof Type.Floating) {
            return ofFloats(operator, Coercions.cast(left, type), Coercions.cast(right, type));
        }
        if (operator == Operator.MULTIPLY && type instanceof Type.Decimal) {
            Type product = Coercions.decimal(
                    left.type(), right.type(), LongForm.scale(left.type()) + LongForm.scale(right.type()));
            return Coercions.signed(left)
                    .zip(product, Coercions.signed(right), Math::multiplyExact)
                    .within(product);
        }
        Scalar first = Coercions.signed(Coercions.cast(left, type));
        return first.zip(type, Coercions.signed(Coercions.cast(right, type)), exact(operator, type))
                .within(type);
    }

    private static LongBinaryOperator exact(Operator operator, Type type) {
        if (type instanceof Type.Decimal && operator != Operator.ADD && operator != Operator.SUBTRACT) {
            throw Coercions.unsupported(operator.symbol() + " on decimals");
        }
        return switch (operator) {
            case ADD -> Math::addExact;
            case SUBTRACT -> Math::subtractExact;
            case MULTIPLY -> Math::multiplyExact;
            case INTEGER_DIVIDE -> (dividend, divisor) -> dividend / usable(divisor);
            case MODULO -> (dividend, divisor) -> dividend % usable(divisor);
            case BIT_AND -> (one, other) -> one & other;
            case BIT_OR -> (one, other) -> one | other;
            default -> throw Coercions.unsupported(operator.symbol());
        };
    }

    /** Dividing a type's least value by -1 overflows, which Java does not notice. */
    private static long usable(long divisor) {
        if (divisor == 0 || divisor == -1) {
            throw Declined.outOfRange();
        }
        return divisor;
    }

    private static Scalar ofFloats(Operator operator, Scalar left, Scalar right) {
        LongBinaryOperator function = switch (operator) {
            case ADD -> (one, other) -> LongForm.bits(LongForm.real(one) + LongForm.real(other));
            case SUBTRACT -> (one, other) -> LongForm.bits(LongForm.real(one) - LongForm.real(other));
            case MULTIPLY -> (one, other) -> LongForm.bits(LongForm.real(one) * LongForm.real(other));
            case DIVIDE -> (one, other) -> LongForm.bits(LongForm.real(one) / LongForm.real(other));
            default -> throw Coercions.unsupported(operator.symbol() + " on floats");
        };
        // A double has so many more digits that rounding its result again gives what a float's arithmetic would.
        return Coercions.cast(left.zip(Types.FLOAT64, right, function), left.type());
    }

    static Scalar negate(Scalar value) {
        Type type = value.type();
        if (type instanceof Type.Floating) {
            return value.map(type, bits -> LongForm.bits(-LongForm.real(bits)));
        }
        if (!LongForm.isExact(type)) {
            throw Coercions.unsupported("-" + type);
        }
        return Coercions.signed(value).map(type, Math::negateExact).within(type);
    }
}
