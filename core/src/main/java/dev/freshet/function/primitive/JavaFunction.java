package dev.freshet.function.primitive;

import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function that DuckDB calls back into Java for, where SQL cannot say what ClickHouse does. A call costs about 40 ns
 * for numbers and 500 ns for text. A NULL argument gives NULL without a call.
 *
 * @param parameters are of the classes Long, Double, Float and String, as is the result
 */
public record JavaFunction(String name, List<Class<?>> parameters, Class<?> result, Body body) {
    public static final String PREFIX = "freshet_";

    public interface Body {
        @Nullable
        Object apply(Object[] arguments);
    }

    /** A call on pieces of SQL, with its result as the given type. */
    public Term on(Type type, Object... arguments) {
        return Term.cast(
                        type,
                        "%s(%s)",
                        name,
                        Arrays.stream(arguments).map(Object::toString).collect(joining(", ")))
                .keepingNull();
    }

    /** Runs the body, wrapping a coded error so that it survives the way through DuckDB. */
    public @Nullable Object call(Object[] arguments) {
        try {
            return body.apply(arguments);
        } catch (QueryException failure) {
            throw EngineFailures.wrap(failure);
        }
    }
}
