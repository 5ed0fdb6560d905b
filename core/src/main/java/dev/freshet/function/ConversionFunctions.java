package dev.freshet.function;

import dev.freshet.sql.Parser;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** CAST, and toT with its -OrNull and -OrZero forms for each type T. */
final class ConversionFunctions {
    private ConversionFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("CAST")
                .anyCase()
                .takes(2)
                .seesNulls()
                .is(call -> Casts.to(call.get(0), Parser.type(call.constantString(1))));
        for (int bits = 8; bits <= 128; bits *= 2) {
            simple(table, new Type.Int(bits, true));
            simple(table, new Type.Int(bits, false));
        }
        List.of(Types.FLOAT32, Types.FLOAT64, Types.BOOL, Types.UUID, Types.IPV4)
                .forEach(type -> simple(table, type));
        Map.of(32, 9, 64, 18, 128, 38)
                .forEach((bits, digits) -> family(
                        table, "toDecimal" + bits, 2, 2, call -> new Type.Decimal(digits, (int) call.constantLong(1))));
        family(table, "toDate", 1, 2, call -> Types.DATE).anyCase("date");
        family(table, "toDate32", 1, 2, call -> Types.DATE32);
        family(table, "toDateTime", 1, 2, call -> new Type.DateTime(zone(call, 1)));
        family(table, "toDateTime64", 2, 3, call -> new Type.DateTime64((int) call.constantLong(1), zone(call, 2)));
        table.scalar("toString").takes(1, 2).is(call -> Casts.to(CalendarFunctions.inZone(call, 1), Types.STRING));
        table.scalar("toFixedString")
                .takes(2)
                .is(call -> Casts.to(call.string(0), new Type.FixedString((int) call.constantLong(1))));
        table.scalar("toLowCardinality")
                .takes(1)
                .seesNulls()
                .is(call -> call.get(0).as(new Type.LowCardinality(call.type(0).plain())));
        for (TimeUnitName unit : TimeUnitName.values()) {
            table.scalar("toInterval" + unit.title()).takes(1).is(call -> {
                Term count = Casts.to(call.get(0), Types.INT64);
                return count.as(new Type.Interval(unit));
            });
        }
    }

    private static void simple(Functions.Registry table, Type type) {
        family(table, "to" + type, 1, 1, call -> type);
    }

    private static ScalarFunction family(
            Functions.Registry table, String name, int least, int most, Function<Invocation, Type> target) {
        table.scalar(name + "OrNull")
                .takes(least, most)
                .is(call -> TextConversions.parse(call.string(0), target.apply(call), true));
        table.scalar(name + "OrZero").takes(least, most).is(call -> {
            Type type = target.apply(call);
            return Term.of(
                    type, "coalesce(%s, %s)", TextConversions.parse(call.string(0), type, true), Term.defaultOf(type));
        });
        ScalarFunction plain = table.scalar(name).takes(least, most);
        plain.is(call -> {
            Type type = target.apply(call);
            return Casts.to(Types.isDate(type) ? CalendarFunctions.inZone(call, 1) : call.get(0), type);
        });
        return plain;
    }

    /** The zone named by an optional argument, or else that of the value. */
    private static @Nullable ZoneId zone(Invocation call, int index) {
        if (call.size() > index) {
            return Types.zone(call.constantString(index));
        }
        return call.type(0) instanceof Type.Moment moment ? moment.zone() : null;
    }
}
