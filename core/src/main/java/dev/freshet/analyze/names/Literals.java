package dev.freshet.analyze.names;

import dev.freshet.plan.Expression;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.math.BigInteger;
import java.util.Optional;

/** Gives a literal the narrowest type that holds it. */
public final class Literals {
    private Literals() {}

    public static Expression.Literal of(Expr.Literal literal) {
        Object value = literal.value();
        if (value instanceof BigInteger number) {
            for (int bits = 8; bits <= 64; bits *= 2) {
                Type.Int type = new Type.Int(bits, number.signum() < 0);
                if (type.holds(number)) {
                    return new Expression.Literal(type, type.box(number));
                }
            }
            return new Expression.Literal(Types.FLOAT64, number.doubleValue());
        }
        Type type = value == null
                ? Types.NULL
                : value instanceof Boolean ? Types.BOOL : value instanceof Double ? Types.FLOAT64 : Types.STRING;
        return new Expression.Literal(type, value);
    }

    /** The literal as the target type, read from its digits where a Float64 on the way would lose some. */
    public static Optional<Expression.Literal> exactly(Expr expression, Type target) {
        if (!(expression instanceof Expr.Literal literal
                && literal.value() instanceof Double number
                && Double.isFinite(number))) {
            return Optional.empty();
        }
        boolean wideInteger = target.base() instanceof Type.Int integer
                && integer.bits() > 64
                && literal.text().matches("-?\\d+");
        return Types.isDecimal(target) || wideInteger
                ? Optional.of(new Expression.Literal(target, ValueParser.parse(target.base(), literal.text())))
                : Optional.empty();
    }
}
