package dev.freshet.function;

import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.CastCallbacks;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The table of all functions. */
public final class Functions {
    /** A package of functions, found as a service. It lists its families, each of which is a file. */
    public interface Library {
        void declare(Registry table);
    }

    /** Where the families declare their functions. */
    public static final class Registry {
        final Map<String, ScalarFunction> scalars = new HashMap<>();
        final Map<String, AggregateFunction> aggregates = new HashMap<>();
        private final Map<String, String> anyCase = new HashMap<>();
        private final Map<String, String> families = new HashMap<>();
        private final List<JavaFunction> callbacks = new ArrayList<>(CastCallbacks.ALL);

        /** Declares a family's functions. The manual lists them under the heading. */
        public void family(String heading, Consumer<Registry> declarations) {
            declarations.accept(this);
            Stream.concat(scalars.keySet().stream(), aggregates.keySet().stream())
                    .forEach(name -> families.putIfAbsent(name, heading));
        }

        public JavaFunction register(JavaFunction function) {
            callbacks.add(function);
            return function;
        }

        void acceptAnyCase(String name, String... aliases) {
            anyCase.put(name.toLowerCase(Locale.ROOT), name);
            for (String alias : aliases) {
                anyCase.put(alias.toLowerCase(Locale.ROOT), name);
            }
        }

        /** Declares a function that takes so many arguments. */
        public ScalarFunction scalar(String name, int arguments) {
            return scalar(name, arguments, arguments);
        }

        public ScalarFunction scalar(String name, int least, int most) {
            return add(scalars, name, new ScalarFunction(this, name, least, most));
        }

        /** Declares an aggregate function of one argument. */
        public AggregateFunction aggregate(String name) {
            return aggregate(name, 1, 1);
        }

        public AggregateFunction aggregate(String name, int least, int most) {
            return add(aggregates, name, new AggregateFunction(this, name, least, most));
        }

        private static <T> T add(Map<String, T> declared, String name, T function) {
            if (declared.put(name, function) != null) {
                throw new IllegalStateException(name + " is declared twice");
            }
            return function;
        }
    }

    private static final Registry REGISTRY = new Registry();

    static {
        ServiceLoader.load(Library.class, Library.class.getClassLoader()).forEach(library -> library.declare(REGISTRY));
    }

    private Functions() {}

    /** The heading under which the manual lists one of the {@link #names}. */
    public static String family(String name) {
        return requireNonNull(REGISTRY.families.get(name));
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

    public static boolean isScalar(String name) {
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
