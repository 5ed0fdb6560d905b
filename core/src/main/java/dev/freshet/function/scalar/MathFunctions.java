package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** Powers, logarithms, angles and bits. */
final class MathFunctions {
    /** From here on the error function is computed from its complement. */
    private static final double SERIES_END = 1;

    private MathFunctions() {}

    static void declare(Functions.Registry table) {
        for (String name : List.of(
                "sqrt", "cbrt", "exp", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
                "tanh", "asinh", "acosh", "degrees", "radians")) {
            real(table, name, 1, name + "(%s)");
        }
        real(table, "log", 1, "ln(%s)").anyCase("ln");
        real(table, "atanh", 1, "CASE WHEN abs(%1) > 1 THEN 'nan'::DOUBLE ELSE atanh(%1) END");
        real(table, "hypot", 2, "sqrt(%1 * %1 + %2 * %2)");
        real(table, "lgamma", 1, "CASE WHEN %1 < 0 AND %1 = trunc(%1) THEN 'nan'::DOUBLE ELSE lgamma(%1) END");
        real(table, "tgamma", 1, "gamma(%s)");
        Map.<String, DoubleUnaryOperator>of(
                        "erf",
                        x -> Math.abs(x) < SERIES_END ? erfSeries(x) : Math.signum(x) * (1 - erfcFraction(Math.abs(x))),
                        "erfc",
                        x -> Math.abs(x) < SERIES_END
                                ? 1 - erfSeries(x)
                                : x > 0 ? erfcFraction(x) : 2 - erfcFraction(-x))
                .forEach((name, body) -> {
                    JavaFunction function = table.register(JavaFunction.of(
                            name, Double.class, List.of(Double.class), a -> body.applyAsDouble((Double) a[0])));
                    table.scalar(name, 1)
                            .is(call -> function.on(Types.FLOAT64, Casts.to(call.number(0), Types.FLOAT64)));
                });
        real(table, "log1p", 1, "ln(1 + %s)");
        real(table, "exp2", 1, "pow(2, %s)");
        // A whole power is read as a number, since pow can miss its last digit.
        table.scalar("exp10", 1)
                .anyCase()
                .is(call -> Casts.to(call.number(0), Types.FLOAT64)
                        .let(x -> Term.of(
                                Types.FLOAT64,
                                "CASE WHEN %1 = trunc(%1) AND abs(%1) < 309 THEN CAST('1e' || %1::INTEGER AS DOUBLE) ELSE pow(10, %1) END",
                                x))
                        .keepingNull());
        real(table, "pow", 2, "pow(%s, %s)").anyCase("power");
        real(table, "atan2", 2, "atan2(%s, %s)");
        real(table, "sigmoid", 1, "1 / (1 + exp(-%s))");
        real(table, "min2", 2, "CASE WHEN %1 IS NULL OR (%1 < %2 AND NOT isnan(%2)) THEN %1 ELSE %2 END");
        real(table, "max2", 2, "CASE WHEN %1 IS NULL OR (%1 > %2 AND NOT isnan(%1)) THEN %1 ELSE %2 END");
        table.scalar("pi", 0).anyCase().is(call -> Term.constant(Types.FLOAT64, Math.PI));
        table.scalar("e", 0).is(call -> Term.constant(Types.FLOAT64, Math.E));
        table.scalar("sign", 1)
                .anyCase()
                .is(call -> Term.cast(
                        Types.INT8, "CASE WHEN %s < 0 THEN -1 WHEN $1 = 0 THEN 0 ELSE 1 END", call.number(0)));
        table.scalar("ifNotFinite", 2)
                .seesNulls()
                .is(call -> call.call("if", call.call("isFinite", call.get(0)), call.get(0), call.get(1)));

        Map.of("bitAnd", "%s & %s", "bitOr", "%s | %s", "bitXor", "xor(%s, %s)")
                .forEach((name, pattern) -> table.scalar(name, 2).is(call -> {
                    Type type = bitType(call);
                    return Term.of(type, pattern, Casts.to(call.get(0), type), Casts.to(call.get(1), type))
                            .keepingNull();
                }));
        table.scalar("bitNot", 1)
                .is(call ->
                        Term.of(Types.asInt(call.integer(0).type()), "(~$1)").keepingNull());
        table.scalar("bitCount", 1)
                .is(call -> (Types.asInt(call.integer(0).type()).bits() < 128
                                ? Term.cast(Types.UINT8, "bit_count($1)")
                                : Term.cast(Types.UINT8, "bit_count(CAST($1 AS BITSTRING))"))
                        .keepingNull());
        table.scalar("bitTest", 2)
                .is(call -> Term.cast(Types.UINT8, "(%s::HUGEINT >> %s::HUGEINT) & 1", call.integer(0), call.integer(1))
                        .keepingNull());
        Map.of("bitTestAll", Operator.AND, "bitTestAny", Operator.OR)
                .forEach((name, operator) -> table.scalar(name, 2, Invocation.MANY)
                        .is(call -> Term.condition(operator.of(call.arguments().stream()
                                .skip(1)
                                .map(bit ->
                                        call.call("bitTest", call.get(0), bit).test())
                                .toList()))));
        table.scalar("bitShiftLeft", 2).is(call -> shift(call, true));
        table.scalar("bitShiftRight", 2).is(call -> shift(call, false));
    }

    /** The error function by its Taylor series. */
    private static double erfSeries(double x) {
        double sum = 0;
        for (int n = 25; n > 0; n--) {
            sum = -x * x / n * (sum + 1.0 / (2 * n + 1));
        }
        return 2 / Math.sqrt(Math.PI) * x * (1 + sum);
    }

    /** The complement of the error function by Laplace's continued fraction, which converges quicker the greater x is. */
    private static double erfcFraction(double x) {
        double tail = x;
        for (int n = 250; n > 0; n--) {
            tail = x + n / 2.0 / tail;
        }
        return StrictMath.exp(-x * x) / Math.sqrt(Math.PI) / tail;
    }

    private static ScalarFunction real(Functions.Registry table, String name, int arguments, String pattern) {
        return table.scalar(name, arguments)
                .anyCase()
                .is(call -> Term.of(
                                Types.FLOAT64,
                                pattern,
                                call.each(i -> Casts.to(call.number(i), Types.FLOAT64))
                                        .toArray())
                        .keepingNull());
    }

    private static Type.Int bitType(Invocation call) {
        Type.Int left = Types.asInt(call.integer(0).type());
        Type.Int right = Types.asInt(call.integer(1).type());
        return new Type.Int(Math.max(left.bits(), right.bits()), left.signed() || right.signed());
    }

    /** Bits that leave the type are lost, and a shift by its width or more gives 0. */
    private static Term shift(Invocation call, boolean left) {
        Type.Int type = bitType(call);
        if (type.bits() > 64) {
            return wideShift(call, type, left);
        }
        if (type.bits() < 64 || !left) {
            // No bit that is kept can leave 64, so these need no slower type.
            Type wide = left || !type.signed() ? Types.UINT64 : Types.INT64;
            Term bits = Casts.to(call.get(0), left ? new Type.Int(type.bits(), false) : type);
            return NumberConversions.to(
                    Term.of(
                            wide,
                            "CASE WHEN $2 < 0 THEN %1 WHEN $2 >= %2 THEN 0::%3 ELSE %4::%3 " + (left ? "<<" : ">>")
                                    + " $2::%3 END",
                            Primitive.failure(ARGUMENT_OUT_OF_BOUND, "A shift cannot be negative"),
                            type.bits(),
                            wide,
                            bits),
                    type);
        }
        // DuckDB refuses a shift to the left that loses bits, so those are cleared first.
        Primitive shifted = Primitive.of(
                "(%s & (18446744073709551615::UBIGINT >> $2::UBIGINT)) << $2::UBIGINT",
                Casts.to(call.get(0), Types.UINT64));
        return NumberConversions.to(
                Term.of(
                        Types.UINT64,
                        "CASE WHEN $2 < 0 THEN %s WHEN $2 >= %s THEN 0::UBIGINT ELSE %s END",
                        Primitive.failure(ARGUMENT_OUT_OF_BOUND, "A shift cannot be negative"),
                        type.bits(),
                        shifted),
                type);
    }

    /** DuckDB refuses a shift to the left that loses bits, so those are cleared first. */
    private static Term wideShift(Invocation call, Type.Int type, boolean left) {
        if (left && type.signed()) {
            throw call.illegalTypes();
        }
        String pattern = left
                ? "((%s & (~(0::UHUGEINT) >> $2::UHUGEINT)) << $2::UHUGEINT)"
                : type.signed() ? "(%s >> $2::HUGEINT)" : "(%s >> $2::UHUGEINT)";
        Term shifted = Term.of(type, pattern, Casts.to(call.get(0), type));
        return Term.of(
                type,
                "CASE WHEN $2 < 0 THEN %s WHEN $2 >= 128 THEN %s ELSE %s END",
                Primitive.failure(ARGUMENT_OUT_OF_BOUND, "A shift cannot be negative"),
                Term.defaultOf(type),
                shifted);
    }
}
