package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.hash.HashFunctions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.text.TextKernels;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Values as text for people and for other programs. */
final class EncodingFunctions {
    private EncodingFunctions() {}

    static void declare(Functions.Registry table) {
        TextKernels.ALL.forEach(table::register);
        table.scalar("hex", 1).anyCase().is(EncodingFunctions::hex);
        table.scalar("unhex", 1)
                .anyCase()
                .is(call -> Term.of(
                        Types.STRING,
                        "coalesce(%s, CASE WHEN $1 IS NOT NULL THEN %s END)",
                        Bytes.FROM_HEX.on(Types.STRING, call.string(0)),
                        Primitive.failure(INCORRECT_DATA, "The text is not hexadecimal: ", Primitive.Argument.FIRST)));
        table.scalar("base64Encode", 1)
                .anyCase("to_base64")
                .onBytes(call -> Term.of(Types.STRING, "to_base64(%s)", Bytes.toBlob(call.get(0)))
                        .keepingNull())
                .is(call -> Term.of(Types.STRING, "to_base64(encode(%s))", call.string(0))
                        .keepingNull());
        table.scalar("base64Decode", 1)
                .anyCase("from_base64")
                .is(call -> decoded(
                        call,
                        "from_base64",
                        Primitive.failure(INCORRECT_DATA, "The text is not Base64: ", Primitive.Argument.FIRST)));
        table.scalar("tryBase64Decode", 1).is(call -> decoded(call, "from_base64", Primitive.of("''::BLOB")));
        table.scalar("format", 2, Invocation.MANY).readsCharacters().is(EncodingFunctions::format);
        JavaFunction readable = table.register(JavaFunction.of(
                "readable",
                String.class,
                List.of(Double.class, Long.class),
                a -> readable((Double) a[0], ((Long) a[1]).intValue())));
        List<String> names = List.of("formatReadableSize", "formatReadableDecimalSize", "formatReadableQuantity");
        names.forEach(name -> table.scalar(name, 1)
                .is(call -> readable.on(
                        Types.STRING, Casts.to(call.number(0), Types.FLOAT64), Term.constant(Types.INT64, (long)
                                names.indexOf(name)))));
        JavaFunction fixed = table.register(JavaFunction.of(
                "fixed",
                String.class,
                List.of(String.class, Long.class),
                a -> fixed((String) a[0], ((Long) a[1]).intValue())));
        table.scalar("toDecimalString", 2)
                .is(call -> fixed.on(
                        Types.STRING,
                        Types.isFloat(call.type(0))
                                ? Primitive.of("printf('%.80f', $1::DOUBLE)")
                                : Casts.to(
                                        Casts.to(
                                                call.number(0),
                                                call.type(0) == Types.BOOL ? Types.UINT8 : call.type(0)),
                                        Types.STRING),
                        Term.constant(Types.INT64, Math.max(0, Math.min(77, call.constantLong(1))))));
    }

    private static Term hex(Invocation call) {
        if (Types.isString(call.type(0))) {
            return TextKernels.HEX.on(Types.STRING, call.get(0));
        }
        if (call.type(0) == Types.IPV6) {
            return Term.of(Types.STRING, "lpad(hex($1), 32, '0')");
        }
        if (Types.isDate(call.type(0)) || call.type(0) instanceof Type.DateTime) {
            return hex(call.with(List.of(Casts.to(call.get(0), Types.UINT32))));
        }
        if (call.type(0) == Types.UUID) {
            return Term.of(Types.STRING, "upper(replace($1::VARCHAR, '-', ''))");
        }
        if (Types.isFloat(call.type(0)) || Types.isDecimal(call.type(0)) || call.type(0) instanceof Type.DateTime64) {
            return TextKernels.HEX.on(Types.STRING, HashFunctions.asBytes(call, call.get(0)));
        }
        Type.Int own = Types.asInt(call.integer(0).type());
        Term bits = Casts.to(call.get(0), new Type.Int(own.bits(), false));
        return own.bits() <= Long.SIZE
                ? TextKernels.HEX_OF_NUMBER.on(Types.STRING, bits)
                : Term.of(Types.STRING, "hex(%s)", bits)
                        .let(digits -> Term.of(Types.STRING, "(repeat('0', length(%1) % 2) || %1)", digits));
    }

    private static Term decoded(Invocation call, String decoder, Primitive ifBad) {
        return Bytes.fromBlob(call.string(0)
                .named(text -> Term.of(
                        Types.STRING,
                        "CASE WHEN %s IS NOT NULL THEN coalesce(TRY(%s), %s) END",
                        text,
                        Primitive.call(decoder, text),
                        ifBad)));
    }

    /** Fills {} in turn and {0} by number. Doubled braces stand for themselves. */
    private static Term format(Invocation call) {
        Matcher matcher = Pattern.compile("\\{\\{|}}|\\{(\\d{0,6})}|[^{}]+|.", Pattern.DOTALL)
                .matcher(call.constantString(0));
        List<Object> parts = new ArrayList<>(List.of(""));
        Set<Boolean> numbered = new HashSet<>();
        for (int next = 0; matcher.find(); ) {
            if (matcher.group(1) != null && numbered.add(matcher.group(1).isEmpty()) && numbered.size() > 1) {
                throw new QueryException(BAD_ARGUMENTS, "The pattern of format must number all its places, or none");
            }
            String text = matcher.group();
            int index = matcher.group(1) == null
                    ? -1
                    : matcher.group(1).isEmpty() ? next++ : Integer.parseInt(matcher.group(1));
            if (index >= call.size() - 1 || text.equals("{") || text.equals("}")) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "The pattern of format has a lone brace, or asks for an argument that is not there");
            }
            parts.add(
                    index >= 0
                            ? Casts.to(call.get(index + 1), Types.STRING)
                            : text.equals("{{") || text.equals("}}") ? text.substring(1) : text);
        }
        return Term.of(Types.STRING, Operator.CONCAT.of(parts));
    }

    private static String readable(double number, int style) {
        List<String> units = switch (style) {
            case 0 -> List.of(" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB");
            case 1 -> List.of(" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB");
            default ->
                List.of(
                        "",
                        " thousand",
                        " million",
                        " billion",
                        " trillion",
                        " quadrillion",
                        " quintillion",
                        " sextillion",
                        " septillion",
                        " octillion",
                        " nonillion",
                        " decillion",
                        " undecillion",
                        " duodecillion",
                        " tredecillion",
                        " quattuordecillion",
                        " quindecillion",
                        " sexdecillion",
                        " septendecillion",
                        " octodecillion",
                        " novemdecillion",
                        " vigintillion");
        };
        int factor = style == 0 ? 1024 : 1000;
        double value = number;
        int unit = 0;
        for (; unit + 1 < units.size() && Math.abs(value) >= factor; unit++) {
            value /= factor;
        }
        return (Double.isFinite(value)
                        ? new BigDecimal(value)
                                .setScale(2, RoundingMode.HALF_UP)
                                .toPlainString()
                        : ValuePrinter.floating(value))
                + units.get(unit);
    }

    private static String fixed(String number, int digits) {
        if (number.endsWith("inf") || number.endsWith("nan")) {
            return number.endsWith("nan") ? "nan" : number;
        }
        return new BigDecimal(number).setScale(digits, RoundingMode.HALF_UP).toPlainString();
    }
}
