package dev.freshet.function;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.cast.CastCallbacks;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import dev.freshet.type.ValuePrinter;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function that Java computes on values of any type. DuckDB passes only numbers and text to Java, so the arguments and the
 * result travel as ClickHouse prints them. That costs microseconds, so it is for algorithms that SQL cannot express.
 */
public final class ValueCallback {
    /** Takes and gives values in the Java classes of their types. */
    public interface Body {
        @Nullable
        Object apply(List<?> arguments);
    }

    private final JavaFunction function;

    public ValueCallback(Functions.Registry table, String name, Body body) {
        function = table.register(JavaFunction.of(
                name, String.class, List.of(String.class, String.class, String.class), a -> {
                    Object result = body.apply((List<?>) requireNonNull(ValueParser.parse(type(a[1]), (String) a[0])));
                    Type wrapper = new Type.Array(type(a[2]));
                    return ValuePrinter.quoted(wrapper, Collections.singletonList(result));
                }));
    }

    private static Type type(Object name) {
        return CastCallbacks.type((String) name);
    }

    /** A call of the function, whose result is of the given type. */
    public Term on(Type result, Term... arguments) {
        Term all = Term.tuple(List.of(arguments));
        Term text =
                function.on(Types.STRING, TextConversions.print(all), all.type().toString(), result.toString());
        return Term.of(result, "%s[1]", Casts.to(text, new Type.Array(result)));
    }

    /** An argument that is an array of floats. */
    public static double[] doubles(@Nullable Object array) {
        return ((List<?>) requireNonNull(array))
                .stream().mapToDouble(each -> ((Number) each).doubleValue()).toArray();
    }

    /** An argument that is an array of tuples of floats. */
    public static double[][] rows(@Nullable Object array) {
        return ((List<?>) requireNonNull(array))
                .stream().map(ValueCallback::doubles).toArray(double[][]::new);
    }
}
