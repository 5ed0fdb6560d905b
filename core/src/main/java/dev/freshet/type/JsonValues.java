package dev.freshet.type;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.freshet.type.ValuePrinter.Printer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values under the paths of a JSON column that have no declared type. Each is held as JSON text, and this is part of the
 * stored format. An object is flat, with a member for each whole path in the order of their bytes, and has no nulls. A float
 * has a point or an exponent. So equal objects have equal texts, and one lookup finds a path.
 */
public final class JsonValues {
    /** One level of a value. The parts of an array are Dynamic in turn. */
    public record Resolved(Type type, @Nullable Object value) {}

    private static final JsonFactory JSON = new JsonFactory();
    private static final Type ARRAY = new Type.Array(Types.DYNAMIC);

    private JsonValues() {}

    static String string(String text) {
        // The last character of Unicode is DuckDB's mark for other bytes, and as an escape it needs no conversion.
        return '"'
                + new String(JsonStringEncoder.getInstance().quoteAsString(text))
                        .replace(EngineStrings.MARK, "\\uDBFF\\uDFFF")
                + '"';
    }

    static String object(SortedMap<String, String> members) {
        return members.entrySet().stream()
                .map(member -> string(member.getKey()) + ":" + member.getValue())
                .collect(joining(",", "{", "}"));
    }

    /** The text of each value in an object, by its path, or in an array, by a key that keeps its order. */
    private static Map<String, String> parts(String text) {
        Map<String, String> parts = new LinkedHashMap<>();
        try (JsonParser parser = JSON.createParser(text)) {
            boolean isObject = parser.nextToken() == JsonToken.START_OBJECT;
            while (!parser.nextToken().isStructEnd()) {
                String key = isObject ? parser.currentName() : Integer.toString(parts.size());
                if (isObject) {
                    parser.nextToken();
                }
                int start = (int) parser.currentTokenLocation().getCharOffset();
                parser.skipChildren().finishToken();
                parts.put(key, text.substring(start, (int)
                        parser.currentLocation().getCharOffset()));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return parts;
    }

    /** The members whose paths start with the prefix, without it. */
    public static String below(String object, String prefix) {
        SortedMap<String, String> kept = new TreeMap<>(ByteStrings::compare);
        parts(object).forEach((path, value) -> {
            if (path.startsWith(prefix)) {
                kept.put(path.substring(prefix.length()), value);
            }
        });
        return object(kept);
    }

    public static Resolved resolve(String text) {
        return switch (text.charAt(0)) {
            case '{' -> new Resolved(Type.Json.PLAIN, List.of(text));
            case '[' ->
                new Resolved(
                        ARRAY,
                        parts(text).values().stream()
                                .<@Nullable String>map(each -> each.equals("null") ? null : each)
                                .toList());
            case '"' -> new Resolved(Types.STRING, unquoted(text));
            case 't', 'f' -> new Resolved(Types.BOOL, Boolean.valueOf(text));
            case 'n' -> new Resolved(Types.NULL, null);
            default -> number(text);
        };
    }

    private static String unquoted(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            return parser.nextTextValue();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Resolved number(String text) {
        if (text.contains(".") || text.contains("e")) {
            return new Resolved(Types.FLOAT64, Double.valueOf(text));
        }
        BigInteger number = new BigInteger(text);
        Type.Int type = Types.INT64.holds(number) ? Types.INT64 : Types.UINT64;
        return new Resolved(type, type.box(number));
    }

    /** The type that ClickHouse infers for the value. */
    public static Type typeOf(String text) {
        return common(List.of(text));
    }

    private static Type common(List<String> texts) {
        Set<Type> types = texts.stream()
                .map(text -> resolve(text).type())
                .filter(type -> !type.equals(Types.NULL))
                .collect(Collectors.toSet());
        if (types.equals(Set.of(ARRAY))) {
            Type element = common(texts.stream()
                    .filter(text -> text.startsWith("["))
                    .flatMap(text -> parts(text).values().stream())
                    .toList());
            return new Type.Array(element.orNull());
        } else if (types.size() <= 1) {
            return types.stream().findFirst().orElse(Types.STRING);
        } else if (types.contains(Types.FLOAT64) && types.stream().allMatch(Types::isNumber)) {
            return Types.FLOAT64;
        }
        boolean isUnsigned = types.equals(Set.of(Types.INT64, Types.UINT64))
                && texts.stream().noneMatch(text -> text.startsWith("-"));
        return isUnsigned ? Types.UINT64 : Types.DYNAMIC;
    }

    /** Prints each Dynamic value as one of its own type is printed. */
    public static Printer dynamicPrinter(Function<Type, Printer> printers) {
        Map<Type, Printer> known = new ConcurrentHashMap<>();
        return (text, out) -> {
            Resolved resolved = resolve((String) text);
            known.computeIfAbsent(resolved.type(), printers).printOr("null", resolved.value(), out);
        };
    }

    /** Prints a JSON value with its paths as nested objects again. The function gives the printers of JSON for other types. */
    public static Printer objectPrinter(Type.Json type, Function<Type, Printer> printers) {
        Printer keys = printers.apply(Types.STRING);
        Printer dynamic = dynamicPrinter(printers);
        List<String> typedPaths = List.copyOf(type.paths().keySet());
        List<Printer> typed = type.paths().values().stream().map(printers).toList();
        return (value, out) -> {
            List<?> fields = (List<?>) value;
            SortedMap<String, Runnable> members = new TreeMap<>(ByteStrings::compare);
            IntStream.range(0, typed.size())
                    .forEach(i ->
                            members.put(typedPaths.get(i), () -> typed.get(i).printOr("null", fields.get(i), out)));
            parts((String) fields.get(typed.size()))
                    .forEach((path, text) -> members.put(path, () -> dynamic.print(text, out)));
            nest(members, keys, out);
        };
    }

    private static void nest(SortedMap<String, Runnable> members, Printer keys, StringBuilder out) {
        List<String> open = new ArrayList<>();
        String separator = "";
        out.append('{');
        for (Map.Entry<String, Runnable> member : members.entrySet()) {
            String[] steps = member.getKey().split("\\.", -1);
            int shared = 0;
            while (shared < Math.min(open.size(), steps.length - 1)
                    && open.get(shared).equals(steps[shared])) {
                shared++;
            }
            out.append("}".repeat(open.size() - shared)).append(separator);
            open.subList(shared, open.size()).clear();
            for (int i = shared; i < steps.length - 1; i++) {
                keys.print(steps[i], out);
                out.append(":{");
                open.add(steps[i]);
            }
            keys.print(steps[steps.length - 1], out);
            out.append(':');
            member.getValue().run();
            separator = ",";
        }
        out.append("}".repeat(open.size() + 1));
    }

    /** The JSON text of a Dynamic value, with its objects nested again. */
    public static String toJson(String text) {
        StringBuilder out = new StringBuilder();
        printer(Types.DYNAMIC).print(text, out);
        return out.toString();
    }

    /** Prints a value as JSON, as it stands in the text of a JSON column. */
    static Printer printer(Type type) {
        Type base = type.base();
        if (base instanceof Type.Json json) {
            return objectPrinter(json, JsonValues::printer);
        } else if (base == Type.Simple.DYNAMIC) {
            return dynamicPrinter(JsonValues::printer);
        } else if (base instanceof Type.Array array) {
            Printer element = printer(array.element());
            return ValuePrinter.listPrinter("[", index -> element, "null", "]");
        } else if (base instanceof Type.Mapping map) {
            return ValuePrinter.mapPrinter(quoted(map.key()), printer(map.value()), "null");
        } else if (base instanceof Type.Tuple tuple && !tuple.names().isEmpty()) {
            List<Printer> printers =
                    tuple.fields().stream().map(JsonValues::printer).toList();
            return (value, out) -> {
                for (int i = 0; i < printers.size(); i++) {
                    out.append(i == 0 ? '{' : ',')
                            .append(string(tuple.names().get(i)))
                            .append(':');
                    printers.get(i).printOr("null", ((List<?>) value).get(i), out);
                }
                out.append('}');
            };
        } else if (base instanceof Type.Tuple tuple) {
            return ValuePrinter.listPrinter(
                    "[", tuple.fields().stream().map(JsonValues::printer).toList()::get, "null", "]");
        }
        Printer plain = ValuePrinter.isBare(base) ? ValuePrinter.plainPrinter(base) : quoted(base);
        return (value, out) -> plain.printOr(
                "null", Types.isFloat(base) && !Double.isFinite(((Number) value).doubleValue()) ? null : value, out);
    }

    private static Printer quoted(Type type) {
        Function<Object, String> text = ValuePrinter.text(type);
        return (value, out) -> out.append(string(text.apply(value)).replace("/", "\\/"));
    }
}
