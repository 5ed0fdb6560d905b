package dev.freshet.function.primitive;

import dev.freshet.error.QueryException;
import dev.freshet.type.Type;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function that DuckDB calls back into Java for, where SQL cannot say what ClickHouse does. A call costs about 40 ns
 * for numbers and 500 ns for text. A NULL argument gives NULL without a call.
 *
 * @param parameters are of the classes Long, Double, Float and String, as is the result
 */
public record JavaFunction(String name, List<Class<?>> parameters, Class<?> result, Body body) {
    static final String PREFIX = "freshet_";

    public interface Body {
        @Nullable
        Object apply(Object[] arguments);
    }

    /** The name gets the prefix by which a call is known to be a callback. */
    public static JavaFunction of(String name, Class<?> result, List<Class<?>> parameters, Body body) {
        return new JavaFunction(PREFIX + name, parameters, result, body);
    }

    public static JavaFunction ofText(String name, UnaryOperator<String> body) {
        return of(name, String.class, List.of(String.class), arguments -> body.apply((String) arguments[0]));
    }

    /** A function that gives 1 if the text passes the test, and otherwise 0. */
    public static JavaFunction ofTest(String name, Predicate<String> test) {
        return of(name, Long.class, List.of(String.class), arguments -> test.test((String) arguments[0]) ? 1L : 0L);
    }

    /** A call of the function, with its result as the given type. */
    public Term on(Type type, Object... arguments) {
        return Term.cast(type, Primitive.call(name, arguments)).keepingNull();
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
