package dev.freshet.format.write;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.DisplayText;
import dev.freshet.type.JsonValues;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values as JSON. ClickHouse's escapes differ from a JSON library's: it escapes slashes and line separators. */
public final class JsonPrinters {
    private static final String NULL = "null";
    private static final String NULL_AS_STRING = '"' + DisplayText.NULL + '"';
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final char LINE_SEPARATOR = 0x2028;
    private static final char PARAGRAPH_SEPARATOR = 0x2029;

    private final Settings settings;
    private final boolean allStrings;
    private final boolean escapesSlashes;
    private final boolean replacesBytes;
    private final boolean escapesBytes;

    private JsonPrinters(Settings settings, boolean allStrings, boolean escapesBytes) {
        this.escapesBytes = escapesBytes;
        this.replacesBytes = settings.get(FormatSettings.JSON_VALIDATE_UTF8);
        this.settings = settings;
        this.allStrings = allStrings;
        this.escapesSlashes = settings.get(FormatSettings.JSON_ESCAPE_SLASHES);
    }

    public static JsonPrinters typed(TextOutput output) {
        return new JsonPrinters(output.settings(), false, false);
    }

    /** The printers for the formats with Strings in their names, where each value is a string of its plain text. */
    public static JsonPrinters strings(TextOutput output) {
        return new JsonPrinters(output.settings(), true, false);
    }

    /**
     * The printers for a document, which must be UTF-8. ClickHouse replaces any other byte. Here it is the escape of an unpaired
     * surrogate, as in Python, which shows the same way and can be read back.
     */
    JsonPrinters inDocument() {
        return new JsonPrinters(settings, allStrings, true);
    }

    String nullText() {
        return allStrings ? NULL_AS_STRING : NULL;
    }

    Printer printer(Type type) {
        Type base = type.base();
        if (allStrings || ValuePrinter.isText(base) || base instanceof Type.AggregateState) {
            return stringPrinter(base);
        }
        if (base instanceof Type.Json json) {
            return JsonValues.objectPrinter(json, this::printer);
        }
        if (Types.isDynamic(base)) {
            return JsonValues.dynamicPrinter(this::printer);
        }
        if (base instanceof Type.Array array) {
            Printer element = printer(array.element());
            return ValuePrinter.listPrinter("[", index -> element, NULL, "]");
        }
        if (base instanceof Type.Tuple tuple) {
            List<Printer> fields = labelled(tuple, "", this::printer);
            return ValuePrinter.listPrinter(
                    isObject(tuple) ? "{" : "[", fields::get, NULL, isObject(tuple) ? "}" : "]");
        }
        if (base instanceof Type.Mapping map) {
            return ValuePrinter.mapPrinter(stringPrinter(map.key()), printer(map.value()), NULL);
        }
        Printer plain = ValuePrinter.plainPrinter(base);
        if (base instanceof Type.Floating floating) {
            return floatPrinter(floating, plain);
        }
        boolean wide = base instanceof Type.Interval || (base instanceof Type.Int integer && integer.bits() >= 64);
        boolean quoted = !ValuePrinter.isBare(base)
                || (wide && settings.get(FormatSettings.QUOTE_64_BIT_INTEGERS))
                || (Types.isDecimal(base) && settings.get(FormatSettings.JSON_QUOTE_DECIMALS));
        return quoted ? plain.between('"') : plain;
    }

    /** Gives a line to each part of a composite, except to the elements of an array of scalars. */
    Printer indented(Type type, String margin, String step) {
        Type base = type.base();
        String inner = margin + step;
        if (allStrings) {
            return printer(type);
        }
        if (base instanceof Type.Array array && ValuePrinter.isComposite(array.element())) {
            Printer element = indented(array.element(), inner, step);
            return lines("[]", index -> element, margin, step);
        }
        if (base instanceof Type.Tuple tuple) {
            List<Printer> fields = labelled(tuple, " ", field -> indented(field, inner, step));
            return fields.isEmpty()
                    ? (value, out) -> out.append("[\n\n").append(margin).append(']')
                    : lines(isObject(tuple) ? "{}" : "[]", fields::get, margin, step);
        }
        if (base instanceof Type.Mapping map) {
            Printer keys = stringPrinter(map.key());
            Printer values = indented(map.value(), inner, step);
            Printer entry = (pair, out) -> {
                keys.printOr(NULL, ((List<?>) pair).get(0), out);
                values.printOr(NULL, ((List<?>) pair).get(1), out.append(": "));
            };
            return lines("{}", index -> entry, margin, step);
        }
        return printer(type);
    }

    private static Printer lines(String brackets, IntFunction<Printer> parts, String margin, String step) {
        return (value, out) -> {
            List<?> list = (List<?>) value;
            out.append(brackets.charAt(0));
            for (int i = 0; i < list.size(); i++) {
                parts.apply(i)
                        .printOr(
                                NULL,
                                list.get(i),
                                out.append(i == 0 ? "\n" : ",\n").append(margin).append(step));
            }
            (list.isEmpty() ? out : out.append('\n').append(margin)).append(brackets.charAt(1));
        };
    }

    private boolean isObject(Type.Tuple tuple) {
        return !tuple.names().isEmpty() && settings.get(FormatSettings.JSON_TUPLES_AS_OBJECTS);
    }

    /** A printer for each field, which in an object puts the key before it. */
    private List<Printer> labelled(Type.Tuple tuple, String gap, Function<Type, Printer> printers) {
        return IntStream.range(0, tuple.fields().size())
                .<Printer>mapToObj(i -> new Labelled(
                        isObject(tuple) ? key(tuple.names().get(i)) + gap : "",
                        printers.apply(tuple.fields().get(i))))
                .toList();
    }

    private record Labelled(String label, Printer printer) implements Printer {
        @Override
        public void print(Object value, StringBuilder out) {
            printer.print(value, out.append(label));
        }

        @Override
        public void printOr(String nullText, @Nullable Object value, StringBuilder out) {
            printer.printOr(nullText, value, out.append(label));
        }
    }

    private Printer floatPrinter(Type.Floating type, Printer plain) {
        Printer quoted = plain.between('"');
        Printer finite = type.bits() == 64 && settings.get(FormatSettings.JSON_QUOTE_64_BIT_FLOATS) ? quoted : plain;
        Printer other = settings.get(FormatSettings.JSON_QUOTE_DENORMALS) ? quoted : (value, out) -> out.append(NULL);
        return (value, out) -> (Double.isFinite(((Number) value).doubleValue()) ? finite : other).print(value, out);
    }

    /** An object's key, with its colon. */
    String key(String name) {
        return string(name) + ":";
    }

    String string(String text) {
        StringBuilder out = new StringBuilder();
        string(text, out);
        return out.toString();
    }

    private Printer stringPrinter(Type type) {
        Function<Object, String> text = ValuePrinter.text(type);
        return (value, out) -> string(text.apply(value), out);
    }

    private void string(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            switch (character) {
                case '\b' -> out.append("\\b");
                case '\f' -> out.append("\\f");
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                case '"', '\\' -> out.append('\\').append(character);
                case '/' -> out.append(escapesSlashes ? "\\/" : "/");
                default -> {
                    if (character < ' ' || character == LINE_SEPARATOR || character == PARAGRAPH_SEPARATOR) {
                        out.append("\\u").append(HEX.toHexDigits(character));
                    } else if (Character.isLowSurrogate(character) && ByteStrings.isByte(text, i)) {
                        nonText(text, i, out);
                    } else {
                        out.append(character);
                    }
                }
            }
        }
        out.append('"');
    }

    private void nonText(String text, int index, StringBuilder out) {
        if (!replacesBytes) {
            out.append(escapesBytes ? "\\u" + HEX.toHexDigits(text.charAt(index)) : text.substring(index, index + 1));
        } else if (index == 0 || !ByteStrings.isByte(text, index - 1)) {
            out.append('\uFFFD');
        }
    }
}
