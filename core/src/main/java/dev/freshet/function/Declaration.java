package dev.freshet.function;

import dev.freshet.function.primitive.Signature;
import dev.freshet.function.primitive.Term;
import java.util.List;

/**
 * What the declarations of scalar and of aggregate functions have in common.
 *
 * @param <D> is the kind of declaration, which each method returns so that calls can be chained
 */
public abstract sealed class Declaration<D> permits ScalarFunction, AggregateFunction {
    final Functions.Registry registry;
    private final String name;
    private final int least;
    private final int most;
    private int revision;
    boolean seesNulls;

    Declaration(Functions.Registry registry, String name, int least, int most) {
        this.registry = registry;
        this.name = name;
        this.least = least;
        this.most = most;
    }

    abstract D self();

    public String name() {
        return name;
    }

    /** Accepts the name, and these others, in any case, as ClickHouse does for the functions of standard SQL. */
    public D anyCase(String... names) {
        registry.acceptAnyCase(name, names);
        return self();
    }

    /** The rule gets Nullable arguments as they are, and deals with NULL itself. */
    public D seesNulls() {
        seesNulls = true;
        return self();
    }

    /** Raise the number whenever a release changes the function's results. Views that use the function then rebuild. */
    public D revision(int number) {
        revision = number;
        return self();
    }

    public Signature signature(List<Term> arguments) {
        return new Signature(name, revision, arguments);
    }

    void checkCount(Invocation call) {
        call.requireCount(least, most);
    }
}
