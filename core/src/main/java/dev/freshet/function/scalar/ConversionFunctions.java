package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;

import dev.freshet.context.QuerySettings;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.time.CalendarFunctions;
import dev.freshet.type.Ranges;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** CAST, and toT with its -OrNull, -OrZero and -OrDefault forms for each type T. */
final class ConversionFunctions {
    private ConversionFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("CAST", 2)
                .revision(1)
                .anyCase("_cast")
                .seesNulls()
                .is(call -> Casts.to(
                        call.get(0),
                        call.typeNamed(1)
                                .orNullIf(call.type(0).isNullable()
                                        && call.environment().settings().get(QuerySettings.CAST_KEEPS_NULLABLE))));
        table.scalar("accurateCastOrNull", 2)
                .seesNulls()
                .is(call -> accurate(call.get(0), call.typeNamed(1).base()));
        table.scalar("accurateCastOrDefault", 2, 3).seesNulls().is(call -> orDefault(call, call.typeNamed(1), 2));
        table.scalar("accurateCast", 2).is(call -> {
            Type type = call.typeNamed(1);
            return Term.of(
                    type,
                    "coalesce(%s, %s)",
                    accurate(call.get(0), type.base()),
                    Primitive.failure(
                            CANNOT_CONVERT_TYPE,
                            "The type " + type + " cannot hold the value ",
                            Primitive.Argument.FIRST));
        });
        for (int bits = 8; bits <= 128; bits *= 2) {
            simple(table, new Type.Int(bits, true));
            simple(table, new Type.Int(bits, false));
        }
        List.of(Types.FLOAT32, Types.FLOAT64, Types.BOOL, Types.UUID, Types.IPV4, Types.IPV6)
                .forEach(type -> simple(table, type));
        Map.of(32, 9, 64, 18, 128, 38)
                .forEach((bits, digits) -> family(
                        table, "toDecimal" + bits, 2, 2, call -> new Type.Decimal(digits, (int) call.constantLong(1))));
        family(table, "toDate", 1, 2, call -> Types.DATE).anyCase("date");
        family(table, "toDate32", 1, 2, call -> Types.DATE32);
        Stream.of(Types.DATE, Types.DATE32)
                .forEach(type -> table.scalar("to" + type + "OrDefault", 1, 2)
                        .seesNulls()
                        .is(call -> orDefault(call, type, 1)));
        table.scalar("toDateTimeOrDefault", 1, 3).seesNulls().is(call -> {
            boolean hasZone = call.size() > 1 && Types.isString(call.type(1));
            return orDefault(
                    call,
                    new Type.DateTime(
                            hasZone
                                    ? CalendarFunctions.zone(call, 1)
                                    : call.environment().zone()),
                    hasZone ? 2 : 1);
        });
        family(table, "toDateTime", 1, 3, call -> {
                    boolean hasPrecision = call.size() > 1 && Types.isInteger(call.type(1));
                    call.requireCount(1, hasPrecision ? 3 : 2);
                    ZoneId zone = CalendarFunctions.zone(call, hasPrecision ? 2 : 1);
                    return hasPrecision && call.constantLong(1) != 0
                            ? new Type.DateTime64((int) call.constantLong(1), zone)
                            : new Type.DateTime(zone);
                })
                .alias("toDateTime32");
        Map.of(32, 9, 64, 18, 128, 38)
                .forEach((bits, digits) -> table.scalar("toDecimal" + bits + "OrDefault", 2, 3)
                        .seesNulls()
                        .is(call -> orDefault(call, new Type.Decimal(digits, (int) call.constantLong(1)), 2)));
        table.scalar("toDateTime64OrDefault", 2, 4).seesNulls().is(call -> {
            boolean hasZone = call.size() > 2 && Types.isString(call.type(2));
            return orDefault(
                    call,
                    new Type.DateTime64(
                            (int) call.constantLong(1), CalendarFunctions.zone(call, hasZone ? 2 : call.size())),
                    hasZone ? 3 : 2);
        });
        family(
                table,
                "toDateTime64",
                2,
                3,
                call -> new Type.DateTime64((int) call.constantLong(1), CalendarFunctions.zone(call, 2)));
        table.scalar("toString", 1, 2).is(call -> Casts.to(CalendarFunctions.inZone(call, 1), Types.STRING));
        table.scalar("toFixedString", 2)
                .is(call -> Casts.to(call.string(0), new Type.FixedString((int) call.constantLong(1))));
        table.scalar("toLowCardinality", 1)
                .seesNulls()
                .is(call -> call.get(0).as(new Type.LowCardinality(call.type(0).plain())));
        for (TimeUnitName unit : TimeUnitName.values()) {
            table.scalar("toInterval" + unit.title(), 1).is(call -> {
                if (call.type(0) instanceof Type.Interval) {
                    return Casts.to(call.get(0), new Type.Interval(unit));
                }
                Term count = Casts.to(call.get(0), Types.INT64);
                return count.as(new Type.Interval(unit));
            });
        }
    }

    private static void simple(Functions.Registry table, Type type) {
        family(table, "to" + type, 1, 1, call -> type);
        if (type != Types.BOOL) {
            table.scalar("to" + type + "OrDefault", 1, 2).seesNulls().is(call -> orDefault(call, type, 1));
        }
    }

    /** The value if the type can hold it, and otherwise the argument at the index or, without one, the type's default. */
    private static Term orDefault(Invocation call, Type type, int index) {
        Term fallback = call.size() > index ? call.get(index, type::equals, "the type " + type) : fallback(type);
        return Term.of(type, "coalesce(%s, %s)", accurate(call.get(0), type.base()), fallback);
    }

    /** What a failed conversion gives. For a Date32 that is its first day, and not the default of a column. */
    static Term fallback(Type type) {
        return type == Types.DATE32 ? Term.constant(type, Ranges.firstDate(type)) : Term.defaultOf(type);
    }

    private static ScalarFunction family(
            Functions.Registry table, String name, int least, int most, Function<Invocation, Type> target) {
        int revision = name.contains("Int") ? 1 : 0;
        table.scalar(name + "OrNull", least, most)
                .revision(revision)
                .is(call -> TextConversions.parseOrNull(call.string(0), target.apply(call)));
        table.scalar(name + "OrZero", least, most)
                .revision(name.equals("toDate32") ? 1 : revision)
                .is(call -> {
                    Type type = target.apply(call);
                    return Term.of(
                            type,
                            "coalesce(%s, %s)",
                            TextConversions.parseOrNull(call.string(0), type),
                            fallback(type));
                });
        return table.scalar(name, least, most).revision(revision).is(call -> {
            Type type = target.apply(call);
            if (!Types.isDate(type)) {
                return Casts.to(call.get(0), type);
            }
            return (call.size() > 1 || call.environment().zone() != null) && Types.isNumber(call.type(0))
                    ? TimeConversions.fromNumber(call.get(0), type, CalendarFunctions.zone(call, 1))
                    : Casts.to(CalendarFunctions.inZone(call, 1), type);
        });
    }

    /** NULL where CAST would wrap, cut or fail. */
    private static Term accurate(Term value, Type target) {
        Type from = value.type().base();
        if (Types.isString(from) && target instanceof Type.FixedString fixed) {
            return value.let(x -> Term.of(
                    target.orNull(),
                    "CASE WHEN octet_length(%s) <= %s THEN %s END",
                    Bytes.toBlob(x),
                    fixed.length(),
                    Casts.to(Term.of(from, x.value()), target)));
        }
        if (Types.isString(from)) {
            return target instanceof Type.Int integer && integer.bits() < 128
                    ? accurate(TextConversions.parse(value, Types.INT128, true), target)
                    : Casts.to(value, target.orNull());
        }
        if (Types.isNumber(from) && (target == Types.DATE || target instanceof Type.DateTime)) {
            return Casts.to(accurate(value, Types.UINT32), target.orNull());
        }
        if (!(target instanceof Type.Int || target instanceof Type.Decimal) || !Types.isNumber(from)) {
            return Casts.to(value, target.orNull());
        }
        return value.let(x -> Term.of(
                target.orNull(),
                "CASE WHEN %s AND TRY_CAST(%s AS %s) IS NOT NULL THEN %s END",
                Primitive.of(target instanceof Type.Int && Types.isFloat(from) ? "trunc(%1) = %1" : "true", x),
                x,
                target,
                // As a constant, a value that does not fit would fail at once.
                Casts.to(
                        target instanceof Type.Decimal && Types.isInteger(from) ? Term.of(from, x.value()) : x.as(from),
                        target)));
    }
}
