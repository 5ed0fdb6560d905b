package dev.freshet.function;

import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** The table of all functions. */
public final class Functions {
    /** Where the families declare their functions. */
    static final class Registry {
        final Map<String, ScalarFunction> scalars = new HashMap<>();
        final Map<String, AggregateFunction> aggregates = new HashMap<>();
        final Map<String, String> anyCase = new HashMap<>();
        final List<JavaFunction> callbacks = new ArrayList<>();

        JavaFunction java(String name, Class<?> result, List<Class<?>> parameters, JavaFunction.Body body) {
            JavaFunction function = new JavaFunction("freshet_" + name, parameters, result, body);
            callbacks.add(function);
            return function;
        }

        ScalarFunction scalar(String name) {
            ScalarFunction function = new ScalarFunction(this, name);
            if (scalars.put(name, function) != null) {
                throw new IllegalStateException(name + " is declared twice");
            }
            return function;
        }

        AggregateFunction aggregate(String name) {
            AggregateFunction function = new AggregateFunction(this, name);
            if (aggregates.put(name, function) != null) {
                throw new IllegalStateException(name + " is declared twice");
            }
            return function;
        }
    }

    private static final Registry REGISTRY = new Registry();

    static {
        ArithmeticFunctions.declare(REGISTRY);
        ComparisonFunctions.declare(REGISTRY);
        ConditionalFunctions.declare(REGISTRY);
        ConversionFunctions.declare(REGISTRY);
        CalendarFunctions.declare(REGISTRY);
        RoundingFunctions.declare(REGISTRY);
        StringFunctions.declare(REGISTRY);
        CompositeFunctions.declare(REGISTRY);
        ContextFunctions.declare(REGISTRY);
        BucketFunctions.declare(REGISTRY);
        DateArithmeticFunctions.declare(REGISTRY);
        DateTextFunctions.declare(REGISTRY);
        MathFunctions.declare(REGISTRY);
        SubstringFunctions.declare(REGISTRY);
        SearchFunctions.declare(REGISTRY);
        EncodingFunctions.declare(REGISTRY);
        UrlFunctions.declare(REGISTRY);
        JsonFunctions.declare(REGISTRY);
        ArrayFunctions.declare(REGISTRY);
        HigherOrderFunctions.declare(REGISTRY);
        MapFunctions.declare(REGISTRY);
        JavaFunctions.declare(REGISTRY);
        BasicAggregates.declare(REGISTRY);
        StatisticalAggregates.declare(REGISTRY);
        DistinctAggregates.declare(REGISTRY);
        QuantileAggregates.declare(REGISTRY);
        CollectionAggregates.declare(REGISTRY);
        FunnelAggregates.declare(REGISTRY);
    }

    private Functions() {}

    public static ScalarFunction scalar(String name) {
        ScalarFunction function = REGISTRY.scalars.get(name);
        if (function == null) {
            function = REGISTRY.scalars.get(canonical(name));
        }
        if (function == null) {
            throw new QueryException(UNKNOWN_FUNCTION, "Function " + Quoting.backQuoted(name) + " does not exist");
        }
        return function;
    }

    public static List<JavaFunction> callbacks() {
        return List.copyOf(REGISTRY.callbacks);
    }

    static boolean isScalar(String name) {
        return REGISTRY.scalars.containsKey(name);
    }

    static Optional<AggregateFunction> aggregate(String name) {
        return Optional.ofNullable(REGISTRY.aggregates.getOrDefault(name, REGISTRY.aggregates.get(canonical(name))));
    }

    /** Every function's name, aliases included and combinators left out. */
    public static SortedSet<String> names() {
        SortedSet<String> names = new TreeSet<>(REGISTRY.scalars.keySet());
        names.addAll(REGISTRY.aggregates.keySet());
        return names;
    }

    /** The name for which this one is an alias, or itself. */
    public static String declaredName(String name) {
        return isScalar(name)
                ? scalar(name).name()
                : aggregate(name).orElseThrow().name();
    }

    public static boolean isAnyCase(String name) {
        return REGISTRY.anyCase.containsKey(name.toLowerCase(Locale.ROOT));
    }

    private static String canonical(String name) {
        return REGISTRY.anyCase.getOrDefault(name.toLowerCase(Locale.ROOT), name);
    }
}
