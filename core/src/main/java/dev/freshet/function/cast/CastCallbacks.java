package dev.freshet.function.cast;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValueParser;
import dev.freshet.type.ValuePrinter;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link JavaFunction}s that casts use. Those of single functions are declared beside them. */
public final class CastCallbacks {
    private static final Cache<String, Type> TYPES =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    private static final List<Class<?>> TWO_STRINGS = List.of(String.class, String.class);

    private static final List<JavaFunction> OWN = List.of(
            JavaFunction.of(
                    "float32_text", String.class, List.of(Float.class), a -> ValuePrinter.floating((Float) a[0])),
            JavaFunction.of(
                    "float64_text", String.class, List.of(Double.class), a -> ValuePrinter.floating((Double) a[0])),
            JavaFunction.ofText("quote", text -> Bytes.spread(Quoting.string(text), Bytes.Unit.CHARACTER)),
            JavaFunction.of("cast", String.class, TWO_STRINGS, a -> parse(a, Casts::parse)),
            JavaFunction.of("cast_or_null", String.class, TWO_STRINGS, a -> parseOrNull(a, Casts::parse)),
            JavaFunction.of("parse_or_null", String.class, TWO_STRINGS, a -> parseOrNull(a, ValueParser::parse)));

    public static final List<JavaFunction> ALL = Stream.of(
                    OWN,
                    Zones.CALLBACKS,
                    UsualText.CALLBACKS,
                    FieldConversions.READERS,
                    Bytes.CALLBACKS,
                    AddressConversions.CALLBACKS,
                    JsonConversions.CALLBACKS)
            .flatMap(List::stream)
            .toList();

    private CastCallbacks() {}

    public static Type type(String name) {
        return TYPES.get(name, Parser::type);
    }

    /** The arguments are a text and the name of a type. */
    private static @Nullable String parse(Object[] arguments, BiFunction<Type, String, @Nullable Object> parser) {
        Type type = type((String) arguments[1]);
        return EngineText.of(type, parser.apply(type, (String) arguments[0]));
    }

    private static @Nullable String parseOrNull(Object[] arguments, BiFunction<Type, String, @Nullable Object> parser) {
        Type type = type((String) arguments[1]);
        String text = (String) arguments[0];
        // Most text that is no number is known by its first character, and an exception costs microseconds.
        if ((type instanceof Type.Int || type instanceof Type.Floating)
                && (text.isEmpty() || "0123456789+-.iInN".indexOf(text.charAt(0)) < 0)) {
            return null;
        }
        // Unlike a plain cast, these do not wrap an integer that is too large.
        if (type instanceof Type.Int integer
                && integer.bits() <= Long.SIZE
                && !(ValueParser.isInteger(text) && integer.holds(new BigInteger(text)))) {
            return null;
        }
        try {
            return parse(arguments, parser);
        } catch (QueryException bad) {
            return null;
        }
    }
}
