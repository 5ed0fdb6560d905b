package dev.freshet.type;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Values as ClickHouse prints them. To print many, prepare a {@link Printer} for their type once. */
public final class ValuePrinter {
    /** Appends values of one type. Several threads may use a printer at once. */
    @FunctionalInterface
    public interface Printer {
        void print(Object value, StringBuilder out);

        default void printOr(String nullText, @Nullable Object value, StringBuilder out) {
            if (value == null) {
                out.append(nullText);
            } else {
                print(value, out);
            }
        }

        /** Puts quotes around text that needs no escaping. */
        default Printer between(char quote) {
            return (value, out) -> {
                print(value, out.append(quote));
                out.append(quote);
            };
        }
    }

    private static final String NULL = "NULL";

    private ValuePrinter() {}

    /** What {@code toString} gives, which drops a FixedString's padding. NULL prints as {@code NULL}. */
    public static String plain(Type type, @Nullable Object value) {
        StringBuilder out = new StringBuilder();
        plainPrinter(type).printOr(NULL, value, out);
        while (type.base() instanceof Type.FixedString && !out.isEmpty() && out.charAt(out.length() - 1) == 0) {
            out.setLength(out.length() - 1);
        }
        return out.toString();
    }

    /** The value as it is printed inside an array, or in the Values format. */
    public static String quoted(Type type, @Nullable Object value) {
        StringBuilder out = new StringBuilder();
        quotedPrinter(type).printOr(NULL, value, out);
        return out.toString();
    }

    /** The shortest text that reads back as the same number. */
    public static String floating(double value) {
        return Double.isFinite(value)
                ? layOut(NumberOutput.toString(value, true), text -> Double.parseDouble(text) == value)
                : notFinite(value);
    }

    public static String floating(float value) {
        return Float.isFinite(value)
                ? layOut(NumberOutput.toString(value, true), text -> Float.parseFloat(text) == value)
                : notFinite(value);
    }

    /** Whether values are free text, which each format escapes in its own way. */
    public static boolean isText(Type type) {
        return Types.isString(type) || type.base() instanceof Type.Enumeration;
    }

    /** Whether values print bare in every format. */
    public static boolean isBare(Type type) {
        return Types.isNumber(type) || type.base() instanceof Type.Interval;
    }

    /** Whether values print as several others between brackets. */
    public static boolean isComposite(Type type) {
        return !type.canBeNull();
    }

    /** Gives each value's plain text, without a copy where the value is text already. */
    public static Function<Object, String> text(Type type) {
        if (Types.isString(type)) {
            return String.class::cast;
        }
        if (type.base() instanceof Type.Enumeration enumeration) {
            return value -> requireNonNull(enumeration.members().get((Long) value), "an Enum has an unknown number");
        }
        Printer printer = plainPrinter(type);
        return value -> {
            StringBuilder out = new StringBuilder();
            printer.print(value, out);
            return out.toString();
        };
    }

    public static Printer plainPrinter(Type type) {
        Type base = type.base();
        if (isText(base)) {
            Function<Object, String> text = text(base);
            return (value, out) -> out.append(text.apply(value));
        }
        if (base instanceof Type.Int || base instanceof Type.Interval) {
            return ValuePrinter::integer;
        }
        if (base instanceof Type.Floating floating) {
            return floating.bits() == 32
                    ? (value, out) -> out.append(floating(((Number) value).floatValue()))
                    : (value, out) -> out.append(floating(((Number) value).doubleValue()));
        }
        if (base instanceof Type.Decimal) {
            return (value, out) -> decimal((BigDecimal) value, out);
        }
        if (Types.isDate(base)) {
            return (value, out) -> TimePrinter.date((LocalDate) value, out);
        }
        if (base instanceof Type.Moment moment) {
            return new TimePrinter(moment);
        }
        if (base == Types.IPV4) {
            return (value, out) -> Addresses.print((Long) value, out);
        }
        if (base == Types.IPV6) {
            return (value, out) -> Addresses.print((BigInteger) value, out);
        }
        if (base instanceof Type.Json) {
            return JsonValues.printer(base);
        }
        if (Types.isDynamic(base)) {
            return JsonValues.dynamicPrinter(ValuePrinter::plainPrinter);
        }
        return isComposite(base) ? compositePrinter(base) : (value, out) -> out.append(value);
    }

    public static Printer quotedPrinter(Type type) {
        if (Types.isDynamic(type)) {
            return JsonValues.dynamicPrinter(ValuePrinter::quotedPrinter);
        }
        if (isText(type) || type.base() instanceof Type.Json) {
            Function<Object, String> text = text(type);
            Printer escaped = (value, out) -> Quoting.escape(text.apply(value), '\'', out);
            return escaped.between('\'');
        }
        Printer plain = plainPrinter(type);
        return isBare(type) || isComposite(type) ? plain : plain.between('\'');
    }

    /** Prints a List between brackets, with commas, each element by the printer for its position. */
    public static Printer listPrinter(String open, IntFunction<Printer> elements, String nullText, String close) {
        return (value, out) -> {
            out.append(open);
            int index = 0;
            for (Object element : (List<?>) value) {
                if (index > 0) {
                    out.append(',');
                }
                elements.apply(index++).printOr(nullText, element, out);
            }
            out.append(close);
        };
    }

    /** Prints a Map's entries between braces. */
    public static Printer mapPrinter(Printer keys, Printer values, String nullText) {
        Printer entry = (value, out) -> {
            List<?> pair = (List<?>) value;
            keys.printOr(nullText, pair.get(0), out);
            values.printOr(nullText, pair.get(1), out.append(':'));
        };
        return listPrinter("{", index -> entry, nullText, "}");
    }

    private static Printer compositePrinter(Type type) {
        if (type instanceof Type.Array array) {
            Printer element = quotedPrinter(array.element());
            return listPrinter("[", index -> element, NULL, "]");
        }
        if (type instanceof Type.Tuple tuple) {
            List<Printer> fields =
                    tuple.fields().stream().map(ValuePrinter::quotedPrinter).toList();
            return listPrinter("(", fields::get, NULL, ")");
        }
        if (type instanceof Type.Mapping map) {
            return mapPrinter(quotedPrinter(map.key()), quotedPrinter(map.value()), NULL);
        }
        return ValuePrinter::state;
    }

    /** An aggregate state's parts have no ClickHouse types, so they print by their Java classes. */
    private static void state(Object value, StringBuilder out) {
        if (value instanceof List<?>) {
            listPrinter("(", index -> ValuePrinter::state, NULL, ")").print(value, out);
        } else if (value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else {
            out.append(Quoting.string(value.toString()));
        }
    }

    private static void integer(Object value, StringBuilder out) {
        // BigInteger's own conversion is many times slower, and most UInt64 values are small counts.
        if (value instanceof BigInteger big && big.bitLength() >= Long.SIZE) {
            out.append(big);
        } else {
            out.append(((Number) value).longValue());
        }
    }

    private static void decimal(BigDecimal value, StringBuilder out) {
        // A number remembers what toString gave, which has no exponent at these scales.
        String text = value.scale() >= 0 && value.scale() <= 6 ? value.toString() : value.toPlainString();
        int end = text.length();
        if (value.scale() > 0) {
            while (text.charAt(end - 1) == '0') {
                end--;
            }
            if (text.charAt(end - 1) == '.') {
                end--;
            }
        }
        out.append(text, 0, end);
    }

    private static String notFinite(double value) {
        return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
    }

    /** Turns Java's notation into ClickHouse's, which has an exponent only below 1e-6 and from 1e21. */
    private static String layOut(String java, Predicate<String> readsBack) {
        if (java.indexOf('E') < 0) {
            return java.endsWith(".0") ? java.substring(0, java.length() - 2) : java;
        }
        BigDecimal number = new BigDecimal(java).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        if (exponent >= -6 && exponent < 21) {
            return number.toPlainString();
        }
        // Java prints at least two digits, though one identifies the tiniest numbers: 4.9E-324 is 5e-324.
        BigDecimal oneDigit = number.round(new MathContext(1));
        BigDecimal shortest = readsBack.test(oneDigit.toString()) ? oneDigit : number;
        return shortest.toString().replace("E+", "e").replace('E', 'e');
    }
}
