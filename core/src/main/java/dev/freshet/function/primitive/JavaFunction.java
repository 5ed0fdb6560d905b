package dev.freshet.function.primitive;

import dev.freshet.block.PackedStrings;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function that DuckDB calls back into Java for, where SQL cannot say what ClickHouse does, or is slow at it. A {@link Kernel}
 * costs a few nanoseconds for each value, and a {@link Body} tens. A NULL argument gives NULL without a call.
 *
 * @param parameters are of the classes Long, Double, Float and String, as is the result. A kernel may also take and give {@link
 *     Unsigned}, a LocalDate as its days and a LocalDateTime as its microseconds.
 */
public record JavaFunction(String name, List<Class<?>> parameters, Class<?> result, Kernel kernel) {
    static final String PREFIX = "freshet_";

    /** A function with this prefix gives only UTF-8 text for text, so its results need no test for other bytes. */
    static final String TEXT_PREFIX = PREFIX + "text_";

    /** Stands for UInt64, which a kernel has as the bits of a long. */
    public interface Unsigned {}

    /** Computes one row, with its values boxed. */
    public interface Body {
        @Nullable
        Object apply(Object[] arguments);
    }

    /** Computes a number from the bytes of one string. */
    public interface OfBytes {
        long apply(byte[] bytes, int start, int end);
    }

    /** The name gets the prefix by which a call is known to be a callback. */
    public static JavaFunction ofKernel(String name, Class<?> result, List<Class<?>> parameters, Kernel kernel) {
        return new JavaFunction(PREFIX + name, parameters, result, kernel);
    }

    public static JavaFunction of(String name, Class<?> result, List<Class<?>> parameters, Body body) {
        return ofKernel(name, result, parameters, chunk -> byRows(chunk, result, parameters, body));
    }

    public static JavaFunction ofText(String name, UnaryOperator<String> body) {
        return of(name, String.class, List.of(String.class), arguments -> body.apply((String) arguments[0]));
    }

    /** A function that gives 1 if the text passes the test, and otherwise 0. */
    public static JavaFunction ofTest(String name, Predicate<String> test) {
        return of(name, Long.class, List.of(String.class), arguments -> test.test((String) arguments[0]) ? 1L : 0L);
    }

    public static JavaFunction ofBytes(String name, Class<?> result, OfBytes body) {
        return ofKernel(name, result, List.of(String.class), chunk -> chunk.give(each(chunk, body)));
    }

    /** The body's number for each string of the chunk's first argument. */
    public static long[] each(Kernel.Chunk chunk, OfBytes body) {
        PackedStrings strings = chunk.strings(0);
        long[] results = new long[chunk.size()];
        for (int row = 0; row < results.length; row++) {
            results[row] = body.apply(strings.bytes(), strings.start(row), strings.end(row));
        }
        return results;
    }

    /** Promises that the function gives UTF-8 text whenever its arguments are. */
    public JavaFunction keepingText() {
        return new JavaFunction(TEXT_PREFIX + name.substring(PREFIX.length()), parameters, result, kernel);
    }

    public boolean keepsText() {
        return name.startsWith(TEXT_PREFIX);
    }

    /** A call of the function, with its result as the given type. */
    public Term on(Type type, Object... arguments) {
        return Term.cast(type, Primitive.call(name, arguments)).keepingNull();
    }

    private static void byRows(Kernel.Chunk chunk, Class<?> result, List<Class<?>> parameters, Body body) {
        List<IntFunction<Object>> columns = new ArrayList<>();
        parameters.forEach(type -> columns.add(boxed(chunk, columns.size(), type)));
        Object[] arguments = new Object[columns.size()];
        long[] longs = new long[result == Long.class ? chunk.size() : 0];
        double[] doubles = new double[result == Double.class ? chunk.size() : 0];
        for (int row = 0; row < chunk.size(); row++) {
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = columns.get(i).apply(row);
            }
            Object value = body.apply(arguments);
            if (value == null) {
                chunk.giveNull(row);
            } else if (value instanceof Long number) {
                longs[row] = number;
            } else if (value instanceof Double number) {
                doubles[row] = number;
            } else {
                chunk.give(row, (String) value);
            }
        }
        if (result == Long.class) {
            chunk.give(longs);
        } else if (result == Double.class) {
            chunk.give(doubles);
        }
    }

    private static IntFunction<Object> boxed(Kernel.Chunk chunk, int argument, Class<?> type) {
        if (type == String.class) {
            return chunk.strings(argument)::get;
        } else if (type == Long.class) {
            long[] longs = chunk.longs(argument);
            return row -> longs[row];
        }
        double[] doubles = chunk.doubles(argument);
        return type == Float.class ? row -> (float) doubles[row] : row -> doubles[row];
    }
}
