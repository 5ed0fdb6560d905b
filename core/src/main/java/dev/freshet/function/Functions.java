package dev.freshet.function;

import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.function.aggregate.BasicAggregates;
import dev.freshet.function.aggregate.CollectionAggregates;
import dev.freshet.function.aggregate.DistinctAggregates;
import dev.freshet.function.aggregate.FunnelAggregates;
import dev.freshet.function.aggregate.QuantileAggregates;
import dev.freshet.function.aggregate.StatisticalAggregates;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.CastCallbacks;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.scalar.AddressFunctions;
import dev.freshet.function.scalar.ArithmeticFunctions;
import dev.freshet.function.scalar.ArrayFunctions;
import dev.freshet.function.scalar.BucketFunctions;
import dev.freshet.function.scalar.CalendarFunctions;
import dev.freshet.function.scalar.ComparisonFunctions;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.function.scalar.ConditionalFunctions;
import dev.freshet.function.scalar.ContextFunctions;
import dev.freshet.function.scalar.ConversionFunctions;
import dev.freshet.function.scalar.DateArithmeticFunctions;
import dev.freshet.function.scalar.DateTextFunctions;
import dev.freshet.function.scalar.EncodingFunctions;
import dev.freshet.function.scalar.HigherOrderFunctions;
import dev.freshet.function.scalar.JsonFunctions;
import dev.freshet.function.scalar.MapFunctions;
import dev.freshet.function.scalar.MathFunctions;
import dev.freshet.function.scalar.RoundingFunctions;
import dev.freshet.function.scalar.SearchFunctions;
import dev.freshet.function.scalar.StringFunctions;
import dev.freshet.function.scalar.SubstringFunctions;
import dev.freshet.function.scalar.UrlFunctions;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The table of all functions. */
public final class Functions {
    /** Where the families declare their functions. */
    public static final class Registry {
        final Map<String, ScalarFunction> scalars = new HashMap<>();
        final Map<String, AggregateFunction> aggregates = new HashMap<>();
        private final Map<String, String> anyCase = new HashMap<>();
        public final List<JavaFunction> callbacks = new ArrayList<>();

        public JavaFunction java(String name, Class<?> result, List<Class<?>> parameters, JavaFunction.Body body) {
            JavaFunction function = new JavaFunction(JavaFunction.PREFIX + name, parameters, result, body);
            callbacks.add(function);
            return function;
        }

        void acceptAnyCase(String name, String... aliases) {
            anyCase.put(name.toLowerCase(Locale.ROOT), name);
            for (String alias : aliases) {
                anyCase.put(alias.toLowerCase(Locale.ROOT), name);
            }
        }

        public ScalarFunction scalar(String name) {
            ScalarFunction function = new ScalarFunction(this, name);
            if (scalars.put(name, function) != null) {
                throw new IllegalStateException(name + " is declared twice");
            }
            return function;
        }

        public AggregateFunction aggregate(String name) {
            AggregateFunction function = new AggregateFunction(this, name);
            if (aggregates.put(name, function) != null) {
                throw new IllegalStateException(name + " is declared twice");
            }
            return function;
        }
    }

    private static final Registry REGISTRY = new Registry();
    private static final Map<String, String> FAMILIES = new HashMap<>();

    static {
        declare("Arithmetic", ArithmeticFunctions::declare);
        declare("Comparison", ComparisonFunctions::declare);
        declare("Conditions and NULL", ConditionalFunctions::declare);
        declare("Conversion", ConversionFunctions::declare);
        declare("Dates and times", CalendarFunctions::declare);
        declare("Rounding", RoundingFunctions::declare);
        declare("Strings", StringFunctions::declare);
        declare("Tuples and arrays", CompositeFunctions::declare);
        declare("Context", ContextFunctions::declare);
        declare("Dates and times", BucketFunctions::declare);
        declare("Dates and times", DateArithmeticFunctions::declare);
        declare("Dates and times", DateTextFunctions::declare);
        declare("Mathematics", MathFunctions::declare);
        declare("Strings", SubstringFunctions::declare);
        declare("Searching text", SearchFunctions::declare);
        declare("Encoding", EncodingFunctions::declare);
        declare("Encoding", AddressFunctions::declare);
        declare("URLs", UrlFunctions::declare);
        declare("JSON", JsonFunctions::declare);
        declare("Tuples and arrays", ArrayFunctions::declare);
        declare("Lambdas", HigherOrderFunctions::declare);
        declare("Maps", MapFunctions::declare);
        declare("Other", CastCallbacks::declare);
        declare("Other", Bytes::declare);
        declare("Aggregates", BasicAggregates::declare);
        declare("Aggregates", StatisticalAggregates::declare);
        declare("Aggregates", DistinctAggregates::declare);
        declare("Aggregates", QuantileAggregates::declare);
        declare("Aggregates", CollectionAggregates::declare);
        declare("Aggregates", FunnelAggregates::declare);
    }

    private Functions() {}

    private static void declare(String family, Consumer<Registry> declarations) {
        declarations.accept(REGISTRY);
        for (Map<String, ?> kind : List.of(REGISTRY.scalars, REGISTRY.aggregates)) {
            for (String name : kind.keySet()) {
                FAMILIES.putIfAbsent(name, family);
            }
        }
    }

    /** Of one of the {@link #names}. */
    public static String family(String name) {
        return requireNonNull(FAMILIES.get(name));
    }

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
