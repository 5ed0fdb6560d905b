package dev.freshet.function.number;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Divisors, powers, digits and bits of integers, and rounding to a set of values. */
public final class IntegerFunctions {
    private static final List<Long> AGES = List.of(0L, 1L, 18L, 25L, 35L, 45L, 55L);
    private static final List<Long> DURATIONS =
            List.of(0L, 1L, 10L, 30L, 60L, 120L, 180L, 240L, 300L, 600L, 1200L, 1800L, 3600L, 7200L, 18000L, 36000L);

    private IntegerFunctions() {}

    public static void declare(Functions.Registry table) {
        for (String name : List.of("gcd", "lcm")) {
            table.scalar(name, 2)
                    .is(call -> NumberConversions.to(
                            Term.of(
                                    Types.INT128,
                                    "CASE WHEN $1 = 0 OR $2 = 0 THEN %s ELSE %s END",
                                    Primitive.failure(ILLEGAL_DIVISION, "Division by zero"),
                                    Primitive.call(name, wide(call, 0), wide(call, 1))),
                            call.call("multiply", call.arguments()).type()));
        }
        table.scalar("factorial", 1)
                .anyCase()
                .is(call -> Term.cast(
                        Types.UINT64,
                        "CASE WHEN $1 > 20 THEN %s ELSE factorial(greatest(%s, 0)::INTEGER) END",
                        Primitive.failure(BAD_ARGUMENTS, "The greatest argument of factorial is 20"),
                        wide(call, 0)));
        table.scalar("intExp2", 1).is(call -> power(call, 63, "1::UBIGINT << %s::UBIGINT"));
        table.scalar("intExp10", 1).is(call -> power(call, 19, "('1' || repeat('0', %s))::UBIGINT"));
        table.scalar("countDigits", 1)
                .anyCase()
                .is(call -> Term.cast(Types.UINT8, "length(ltrim(%s::VARCHAR, '-'))", units(call)));
        table.scalar("isDecimalOverflow", 1, 2)
                .is(call -> Term.condition(
                        "$1 <> 0 AND %s > %s",
                        call.call("countDigits", call.get(0, Types::isDecimal, "a Decimal")),
                        call.size() > 1 ? call.constantLong(1) : ((Type.Decimal) call.type(0)).precision()));

        table.scalar("roundAge", 1)
                .is(call -> Term.cast(Types.UINT8, "CASE WHEN %1 = 1 THEN 17 ELSE %1 END", greatestUpTo(call, AGES)));
        table.scalar("roundDuration", 1).is(call -> Term.cast(Types.UINT16, greatestUpTo(call, DURATIONS)));
        table.scalar("roundDown", 2).is(call -> {
            Type type = Supertypes.of(List.of(call.number(0).type(), call.element(1)));
            return Term.of(
                    type,
                    "coalesce(list_max(list_filter(%1, lambda x: x <= %2)), list_min(%1), %3)",
                    Casts.to(call.get(1), new Type.Array(type)),
                    Casts.to(call.get(0), type),
                    Primitive.failure(BAD_ARGUMENTS, "The array of roundDown cannot be empty"));
        });
        table.scalar("roundToExp2", 1)
                .is(call -> Term.cast(
                        call.type(0),
                        "CASE WHEN $1 < 1 THEN 0 ELSE 1::UHUGEINT << (length(bin(%s)) - 1)::UHUGEINT END",
                        call.integer(0)));
        table.scalar("widthBucket", 4).anyCase("width_bucket").is(IntegerFunctions::bucket);
        declareBits(table);
    }

    private static void declareBits(Functions.Registry table) {
        table.scalar("bitHammingDistance", 2)
                .is(call -> Term.cast(
                        Types.UINT8,
                        "bit_count(xor(%s, %s))",
                        Casts.to(narrow(call, 0), Types.UINT64),
                        Casts.to(narrow(call, 1), Types.UINT64)));
        Map.of("Left", "%s", "Right", "-%s")
                .forEach((direction, steps) -> table.scalar("bitRotate" + direction, 2)
                        .is(call -> {
                            narrow(call, 0);
                            narrow(call, 1);
                            Type.Int type = Types.asInt(
                                    call.call("bitAnd", call.arguments()).type());
                            Term bits = Term.cast(
                                    Types.UINT128, "%s", Casts.to(call.get(0), new Type.Int(type.bits(), false)));
                            Primitive left = Primitive.of(
                                    "((%1 % %2 + %2) % %2)::UHUGEINT", Primitive.of(steps, wide(call, 1)), type.bits());
                            return NumberConversions.to(
                                    Term.of(
                                            Types.UINT128,
                                            "(%1 << %2) | (%1 >> (%3::UHUGEINT - %2))",
                                            bits,
                                            left,
                                            type.bits()),
                                    type);
                        }));
        table.scalar("bitPositionsToArray", 1).is(call -> Term.cast(new Type.Array(Types.UINT64), setBits(call)));
        table.scalar("bitmaskToArray", 1)
                .is(call -> Casts.to(
                        Term.of(
                                new Type.Array(Types.UINT128),
                                "list_transform(%s, lambda x: 1::UHUGEINT << x::UHUGEINT)",
                                setBits(call)),
                        new Type.Array(call.type(0))));
        table.scalar("bitmaskToList", 1)
                .is(call -> Term.of(
                        Types.STRING,
                        "coalesce(array_to_string(%s, ','), '')",
                        call.call("bitmaskToArray", call.get(0))));
    }

    private static Term narrow(Invocation call, int index) {
        return call.get(
                index,
                type -> Types.isInteger(type) && Types.asInt(type).bits() <= Long.SIZE,
                "an integer of up to 64 bits");
    }

    private static Term wide(Invocation call, int index) {
        return Casts.to(call.integer(index), Types.INT128);
    }

    private static Primitive setBits(Invocation call) {
        int bits = Types.asInt(narrow(call, 0).type()).bits();
        return Primitive.of("list_filter(range(%s), lambda i: (($1::HUGEINT >> i::HUGEINT) & 1) = 1)", bits);
    }

    private static Primitive units(Invocation call) {
        Term number = call.get(0, type -> Types.isInteger(type) || Types.isDecimal(type), "an integer or a Decimal");
        return Types.isInteger(number.type())
                ? number.value()
                : Primitive.of("replace(%s::VARCHAR, '.', '')::HUGEINT", number);
    }

    /** A power that is too great saturates. */
    private static Term power(Invocation call, int greatest, String pattern) {
        return Term.of(
                Types.UINT64,
                "CASE WHEN $1 < 0 THEN 0::UBIGINT WHEN $1 >= %s + 1 THEN %s::UBIGINT ELSE %s END",
                greatest,
                Types.UINT64.max(),
                Primitive.of(pattern, Casts.to(call.number(0), Types.INT32)));
    }

    private static Primitive greatestUpTo(Invocation call, List<Long> steps) {
        return Primitive.of("coalesce(list_max(list_filter([%s], lambda x: x <= %s)), 0)", steps, call.number(0));
    }

    private static Term bucket(Invocation call) {
        Type.Int count = Types.asInt(
                call.get(3, Types::isUnsigned, "an integer without a sign").type());
        Object[] reals = call.each(i -> Casts.to(call.number(i), Types.FLOAT64)).toArray();
        return Term.cast(
                new Type.Int(Math.min(Long.SIZE, 2 * count.bits()), false),
                "CASE WHEN %s THEN %s ELSE %s END",
                Primitive.of("$4 = 0 OR isnan(%1) OR NOT isfinite(%2) OR NOT isfinite(%3)", reals),
                Primitive.failure(BAD_ARGUMENTS, "widthBucket needs a number, finite bounds and at least one bucket"),
                Primitive.of(
                        "CASE WHEN %1 < %2 OR %2 >= %3 THEN 0 WHEN %1 >= %3 THEN $4::HUGEINT + 1 ELSE trunc(%4 * ((%1 - %2) / (%3 - %2)) + 1)::HUGEINT END",
                        reals));
    }
}
