package dev.freshet.function.cast;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.scalar.JsonFunctions;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValueParser;
import dev.freshet.type.ValuePrinter;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The {@link JavaFunction}s that casts use. Those of single functions are declared beside them. */
public final class CastCallbacks {
    private static final Cache<String, Type> TYPES = Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    private CastCallbacks() {}

    public static void declare(Functions.Registry table) {
        List<Class<?>> twoLongs = List.of(Long.class, Long.class);
        List<Class<?>> twoStrings = List.of(String.class, String.class);
        table.java("to_local", Long.class, twoLongs, a -> Zones.toLocal((Long) a[0], (Long) a[1]));
        table.java("from_local", Long.class, twoLongs, a -> Zones.fromLocal((Long) a[0], (Long) a[1]));
        table.java("first_at", Long.class, twoLongs, a -> Zones.firstAt((Long) a[0], (Long) a[1]));
        table.java(
                "start_of_hours",
                Long.class,
                List.of(Long.class, Long.class, Long.class),
                a -> Zones.startOfHours((Long) a[0], (Long) a[1], (Long) a[2]));
        table.java(
                "float32_text", String.class, List.of(Float.class), a -> ValuePrinter.floating((float) (Float) a[0]));
        table.java(
                "float64_text",
                String.class,
                List.of(Double.class),
                a -> ValuePrinter.floating((double) (Double) a[0]));
        table.callbacks.addAll(FieldConversions.READERS);
        table.java(
                "quote",
                String.class,
                List.of(String.class),
                a -> Bytes.spread(Quoting.string((String) a[0]), Bytes.Unit.CHARACTER));
        table.java("cast", String.class, twoStrings, a -> parse(a, Casts::parse));
        table.java("cast_or_null", String.class, twoStrings, a -> parseOrNull(a, Casts::parse));
        table.java("parse_or_null", String.class, twoStrings, a -> parseOrNull(a, ValueParser::parse));
        table.java(
                "json_valid",
                Long.class,
                List.of(String.class),
                a -> JsonFunctions.isStrictJson((String) a[0]) ? 1L : 0L);
    }

    public static Type type(String name) {
        return TYPES.get(name, Parser::type);
    }

    /** The arguments are a text and the name of a type. */
    private static @Nullable String parse(Object[] arguments, BiFunction<Type, String, @Nullable Object> parser) {
        Type type = type((String) arguments[1]);
        return EngineText.of(type, parser.apply(type, (String) arguments[0]));
    }

    private static @Nullable String parseOrNull(Object[] arguments, BiFunction<Type, String, @Nullable Object> parser) {
        try {
            return parse(arguments, parser);
        } catch (QueryException bad) {
            return null;
        }
    }
}
