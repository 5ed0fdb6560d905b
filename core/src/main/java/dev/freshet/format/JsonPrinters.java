package dev.freshet.format;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/** Values as JSON. ClickHouse's escapes differ from a JSON library's: it escapes slashes and line separators. */
final class JsonPrinters {
    static final String NULL = "null";

    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final char LINE_SEPARATOR = 0x2028;
    private static final char PARAGRAPH_SEPARATOR = 0x2029;

    private final boolean quoteWideIntegers;

    JsonPrinters(Settings settings) {
        quoteWideIntegers = settings.get(QuerySettings.QUOTE_64_BIT_INTEGERS);
    }

    Printer printer(Type type) {
        Type base = type.base();
        if (base instanceof Type.Array array) {
            Printer element = printer(array.element());
            return ValuePrinter.listPrinter("[", index -> element, NULL, "]");
        }
        if (base instanceof Type.Tuple tuple) {
            List<Printer> fields = tuple.fields().stream().map(this::printer).toList();
            return tuple.names().isEmpty()
                    ? ValuePrinter.listPrinter("[", fields::get, NULL, "]")
                    : objectPrinter(
                            tuple.names().stream().map(JsonPrinters::key).toList(), fields);
        }
        if (base instanceof Type.Mapping map) {
            return ValuePrinter.mapPrinter(stringPrinter(map.key()), printer(map.value()), NULL);
        }
        if (ValuePrinter.isText(base) || base instanceof Type.AggregateState) {
            return stringPrinter(base);
        }
        Printer plain = ValuePrinter.plainPrinter(base);
        if (base instanceof Type.Floating) {
            return (value, out) ->
                    plain.printOr(NULL, Double.isFinite(((Number) value).doubleValue()) ? value : null, out);
        }
        boolean wide = base instanceof Type.Interval || (base instanceof Type.Int integer && integer.bits() >= 64);
        return ValuePrinter.isBare(base) && !(wide && quoteWideIntegers) ? plain : plain.between('"');
    }

    /** An object's key, with its colon. */
    static String key(String name) {
        StringBuilder out = new StringBuilder();
        string(name, out);
        return out.append(':').toString();
    }

    private static Printer objectPrinter(List<String> keys, List<Printer> fields) {
        return (value, out) -> {
            for (int i = 0; i < keys.size(); i++) {
                out.append(i == 0 ? '{' : ',').append(keys.get(i));
                fields.get(i).printOr(NULL, ((List<?>) value).get(i), out);
            }
            out.append('}');
        };
    }

    private static Printer stringPrinter(Type type) {
        Function<Object, String> text = ValuePrinter.text(type);
        return (value, out) -> string(text.apply(value), out);
    }

    private static void string(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            switch (character) {
                case '\b' -> out.append("\\b");
                case '\f' -> out.append("\\f");
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                case '"', '\\', '/' -> out.append('\\').append(character);
                default -> {
                    if (character < ' ' || character == LINE_SEPARATOR || character == PARAGRAPH_SEPARATOR) {
                        out.append("\\u").append(HEX.toHexDigits(character));
                    } else {
                        out.append(character);
                    }
                }
            }
        }
        out.append('"');
    }
}
