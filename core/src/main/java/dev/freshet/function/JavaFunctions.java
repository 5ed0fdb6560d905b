package dev.freshet.function;

import dev.freshet.error.QueryException;
import dev.freshet.sql.Parser;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValueParser;
import dev.freshet.type.ValuePrinter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The table of {@link JavaFunction}s. */
public final class JavaFunctions {
    private static final int TYPES_REMEMBERED = 1000;
    private static final Map<String, Type> TYPES = new ConcurrentHashMap<>();
    private static final List<Class<?>> TWO_LONGS = List.of(Long.class, Long.class);
    private static final List<Class<?>> TWO_STRINGS = List.of(String.class, String.class);

    public static final List<JavaFunction> ALL = List.of(
            new JavaFunction("freshet_to_local", TWO_LONGS, Long.class, a -> Zones.toLocal((Long) a[0], (Long) a[1])),
            new JavaFunction(
                    "freshet_from_local", TWO_LONGS, Long.class, a -> Zones.fromLocal((Long) a[0], (Long) a[1])),
            new JavaFunction(
                    "freshet_float32_text",
                    List.of(Float.class),
                    String.class,
                    a -> ValuePrinter.floating((float) (Float) a[0])),
            new JavaFunction(
                    "freshet_float64_text",
                    List.of(Double.class),
                    String.class,
                    a -> ValuePrinter.floating((double) (Double) a[0])),
            FieldConversions.READ_TEXT,
            FieldConversions.READ_JSON,
            new JavaFunction("freshet_quote", List.of(String.class), String.class, a -> Quoting.string((String) a[0])),
            new JavaFunction(
                    "freshet_parse", TWO_STRINGS, String.class, a -> parse((String) a[0], type((String) a[1]))),
            new JavaFunction(
                    "freshet_parse_or_null",
                    TWO_STRINGS,
                    String.class,
                    a -> parseOrNull((String) a[0], type((String) a[1]))));

    private JavaFunctions() {}

    static Type type(String name) {
        if (TYPES.size() > TYPES_REMEMBERED) {
            TYPES.clear();
        }
        return TYPES.computeIfAbsent(name, Parser::type);
    }

    private static @Nullable String parse(String text, Type type) {
        return EngineText.of(type, ValueParser.parse(type, text));
    }

    private static @Nullable String parseOrNull(String text, Type type) {
        try {
            return parse(text, type);
        } catch (QueryException bad) {
            return null;
        }
    }
}
