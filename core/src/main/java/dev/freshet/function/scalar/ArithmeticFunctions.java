package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;

import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.time.TimeArithmetic;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** The arithmetic operators. Integer results widen until they cannot overflow, up to 64 bits. */
final class ArithmeticFunctions {
    private ArithmeticFunctions() {}

    static void declare(Functions.Registry table) {
        operator(
                table,
                "plus",
                call -> TimeArithmetic.applies(call) ? TimeArithmetic.add(call, false) : widening(call, Operator.ADD));
        operator(
                table,
                "minus",
                call -> TimeArithmetic.applies(call)
                        ? TimeArithmetic.add(call, true)
                        : widening(call, Operator.SUBTRACT));
        operator(table, "multiply", call -> widening(call, Operator.MULTIPLY));
        operator(table, "divide", ArithmeticFunctions::divide);
        operator(table, "intDiv", ArithmeticFunctions::intDiv);
        operator(table, "modulo", ArithmeticFunctions::modulo).anyCase("mod");
        operator(table, "positiveModulo", ArithmeticFunctions::positiveModulo).anyCase("positive_modulo", "pmod");
        for (String name : List.of("divide", "intDiv", "modulo", "positiveModulo")) {
            table.scalar(name + "OrNull", 2)
                    .anyCase(name.replace("modulo", "mod").replace("positiveModulo", "pmod") + "OrNull")
                    .is(call -> {
                        Term result = call.call(name, call.number(0), call.number(1));
                        return Term.of(result.type().orNull(), "CASE WHEN $2 <> 0 THEN %s END", result);
                    });
        }
        table.scalar("sqr", 1).is(call -> call.call("multiply", call.number(0), call.number(0)));
        table.scalar("intDivOrZero", 2).is(call -> zeroForZeroDivisor(call, intDiv(call)));
        table.scalar("moduloOrZero", 2)
                .is(call -> any(call, Types::isFloat) ? modulo(call) : zeroForZeroDivisor(call, modulo(call)));
        table.scalar("negate", 1)
                .is(call -> call.type(0) instanceof Type.Tuple ? call.call("tupleNegate", call.get(0)) : negate(call));
        table.scalar("abs", 1).anyCase().is(ArithmeticFunctions::abs);
    }

    private static ScalarFunction operator(Functions.Registry table, String name, Function<Invocation, Term> rule) {
        return table.scalar(name, 2).takesNoDefaults().is(call -> {
            if (call.types().stream().anyMatch(Type.AggregateState.class::isInstance)) {
                return ofStates(call, name);
            }
            return TupleFunctions.applies(call) ? TupleFunctions.operate(call, name) : rule.apply(call);
        });
    }

    /** A sum of states merges them, and a multiple merges so many copies. */
    private static Term ofStates(Invocation call, String name) {
        int first = call.type(0) instanceof Type.AggregateState ? 0 : 1;
        boolean adds = name.equals("plus") && call.type(0).equals(call.type(1));
        if (!adds && !(name.equals("multiply") && Types.isUnsigned(call.type(1 - first)))) {
            throw call.illegalTypes();
        }
        return Aggregates.ofArray(
                ((Type.AggregateState) call.type(first)).function() + "MergeState",
                adds
                        ? call.call("array", call.arguments())
                        : call.call("arrayWithConstant", call.get(1 - first), call.get(first)));
    }

    private static Term positiveModulo(Invocation call) {
        Term remainder = modulo(call);
        Type type = remainder.type() instanceof Type.Int ? new Type.Int(bits(call.type(1)), false) : remainder.type();
        return remainder.let(x -> Term.cast(
                type,
                "CASE WHEN %1 < 0 THEN %1 + %2 ELSE %1 END",
                x,
                Term.cast(type instanceof Type.Int ? Types.INT128 : type, "%s", call.call("abs", call.get(1)))));
    }

    private static int bits(Type type) {
        return type instanceof Type.Floating floating
                ? floating.bits()
                : Types.asInt(type).bits();
    }

    private static boolean signed(Type type) {
        return !Types.isInteger(type) || Types.asInt(type).signed();
    }

    private static int next(int bits) {
        return bits < 64 ? bits * 2 : bits;
    }

    private static boolean any(Invocation call, Predicate<Type> test) {
        if (!call.types().stream().allMatch(Types::isNumber)) {
            throw call.illegalTypes();
        }
        return call.types().stream().anyMatch(test);
    }

    private static Term inType(Invocation call, Type type, Operator operator) {
        return Term.of(type, operator.of(exactly(call.get(0), type), exactly(call.get(1), type)))
                .keepingNull();
    }

    /** Unlike CAST, fails where the value does not fit. */
    private static Term exactly(Term term, Type type) {
        if (SqlTypes.areSame(term.type(), type)) {
            return term.as(type);
        }
        boolean folds = term.known() instanceof Long small && small >= 0 && small < 128;
        return folds ? Casts.to(term, type) : Term.cast(type, "%s", term);
    }

    private static Term widening(Invocation call, Operator operator) {
        if (any(call, Types::isFloat)) {
            return inType(call, Types.FLOAT64, operator);
        }
        if (any(call, Types::isDecimal)) {
            int left = NumberConversions.scale(call.type(0));
            int right = NumberConversions.scale(call.type(1));
            Type.Decimal type =
                    decimalResult(call, operator == Operator.MULTIPLY ? left + right : Math.max(left, right));
            return Term.cast(type, operator.of(widened(call.get(0), type), widened(call.get(1), type)))
                    .keepingNull();
        }
        boolean signed = operator == Operator.SUBTRACT || any(call, ArithmeticFunctions::signed);
        return inType(call, new Type.Int(next(Math.max(bits(call.type(0)), bits(call.type(1)))), signed), operator);
    }

    /** Keeps DuckDB in 64 bits where the result is, since its 128-bit decimals are several times slower. */
    private static Term widened(Term term, Type.Decimal result) {
        return exactly(term, new Type.Decimal(Math.max(18, result.width()), NumberConversions.scale(term.type())));
    }

    private static Type.Decimal decimalResult(Invocation call, int scale) {
        List<Type.Decimal> decimals = call.types().stream()
                .filter(Types::isDecimal)
                .map(Type.Decimal.class::cast)
                .toList();
        // With an integer, the Decimal keeps its type.
        return decimals.size() == 1
                ? decimals.get(0)
                : new Type.Decimal(
                        Math.max(decimals.get(0).width(), decimals.get(1).width()), scale);
    }

    /** A Decimal quotient has the dividend's scale, and is cut. */
    private static Term divide(Invocation call) {
        if (any(call, Types::isFloat) || !any(call, Types::isDecimal)) {
            return inType(call, Types.FLOAT64, Operator.DIVIDE);
        }
        int left = NumberConversions.scale(call.type(0));
        int right = NumberConversions.scale(call.type(1));
        Type.Decimal type = decimalResult(call, Types.isDecimal(call.type(0)) ? left : right);
        Primitive dividend = NumberConversions.unscaled(call.get(0), type.scale() + right);
        Primitive quotient = Operator.INTEGER_DIVIDE.of(dividend, NumberConversions.unscaled(call.get(1), right));
        return NumberConversions.fromUnscaled(quotient, type).keepingNull();
    }

    private static Term intDiv(Invocation call) {
        boolean signed = any(call, ArithmeticFunctions::signed);
        int bits = call.type(0) instanceof Type.Decimal decimal
                ? (decimal.width() == 9 ? 32 : decimal.width() == 18 ? 64 : 128)
                : bits(call.type(0));
        Type type = new Type.Int(bits, signed);
        if (any(call, Types::isFloat)) {
            Type width = call.types().contains(Types.FLOAT64) ? Types.FLOAT64 : Types.FLOAT32;
            Primitive failure = Primitive.failure(ILLEGAL_DIVISION, "Division by zero, or of inf or nan");
            Term finite = inType(call, width, Operator.DIVIDE)
                    .let(x -> Term.of(width, "CASE WHEN NOT isfinite(%1) THEN %2 ELSE %1 END", x, failure));
            return Term.cast(type, "trunc(%s)", finite).keepingNull();
        }
        return any(call, Types::isDecimal)
                ? Term.cast(type, unscaled(call, Operator.INTEGER_DIVIDE)).keepingNull()
                : NumberConversions.to(inType(call, holdingBoth(call), Operator.INTEGER_DIVIDE), type);
    }

    private static Term modulo(Invocation call) {
        if (any(call, Types::isFloat)) {
            Term quotient = inType(call, Types.FLOAT64, Operator.DIVIDE);
            return Term.of(
                            Types.FLOAT64,
                            "(%s - trunc(%s) * %s)",
                            exactly(call.get(0), Types.FLOAT64),
                            quotient,
                            exactly(call.get(1), Types.FLOAT64))
                    .keepingNull();
        }
        if (any(call, Types::isDecimal)) {
            return NumberConversions.fromUnscaled(
                            unscaled(call, Operator.MODULO), decimalResult(call, commonScale(call)))
                    .keepingNull();
        }
        boolean signed = signed(call.type(0));
        Type type = new Type.Int(signed ? next(bits(call.type(1))) : bits(call.type(1)), signed);
        return Term.cast(type, "%s", inType(call, holdingBoth(call), Operator.MODULO))
                .keepingNull();
    }

    private static int commonScale(Invocation call) {
        return Math.max(NumberConversions.scale(call.type(0)), NumberConversions.scale(call.type(1)));
    }

    private static Primitive unscaled(Invocation call, Operator operator) {
        int scale = commonScale(call);
        return operator.of(
                NumberConversions.unscaled(call.get(0), scale), NumberConversions.unscaled(call.get(1), scale));
    }

    private static Type holdingBoth(Invocation call) {
        return Supertypes.lossless(call.types()).orElse(Types.INT128);
    }

    private static Term zeroForZeroDivisor(Invocation call, Term result) {
        return Term.of(
                result.type(),
                "CASE WHEN %s THEN %s ELSE %s END",
                // The least integer of a type has no negation in it.
                call.type(0) instanceof Type.Int own
                                && own.signed()
                                && call.type(1) instanceof Type.Int divisor
                                && divisor.signed()
                        ? Primitive.of("$2 = 0 OR ($2 = -1 AND $1 = %s)", Term.constant(own, own.box(own.min())))
                        : Primitive.of("$2 = 0"),
                Term.defaultOf(result.type()),
                result);
    }

    private static Term negate(Invocation call) {
        Type type = call.type(0) instanceof Type.Interval
                ? call.type(0)
                : call.number(0).type();
        if (!signed(type)) {
            type = new Type.Int(next(bits(type)), true);
        }
        if (type instanceof Type.Int integer && integer.bits() < 64) {
            return NumberConversions.to(Term.of(Types.INT64, "-%s::BIGINT", call.get(0)), type);
        }
        return Term.of(type, "-%s", exactly(call.get(0), type)).keepingNull();
    }

    private static Term abs(Invocation call) {
        Type type = call.number(0).type();
        if (!Types.isInteger(type)) {
            return Term.of(type, "abs($1)").keepingNull();
        }
        Type.Int integer = Types.asInt(type);
        return Term.cast(
                        new Type.Int(integer.bits(), false),
                        "abs(%s::%s)",
                        call.get(0),
                        integer.bits() < 64 ? Types.INT64 : Types.INT128)
                .keepingNull();
    }
}
