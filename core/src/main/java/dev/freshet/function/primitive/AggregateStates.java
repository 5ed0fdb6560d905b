package dev.freshet.function.primitive;

import dev.freshet.type.Type;
import java.util.ServiceLoader;

/** What types and casts must know about aggregate functions. Those are declared in terms of both, so this is a service. */
public interface AggregateStates {
    AggregateStates DECLARED = ServiceLoader.load(AggregateStates.class, AggregateStates.class.getClassLoader())
            .findFirst()
            .orElseThrow();

    /** The types of the state's accumulators. */
    Type.Tuple layout(Type.AggregateState state);

    /** Whether a state of one type is a state of the other as it stands. */
    boolean areInterchangeable(Type.AggregateState left, Type.AggregateState right);
}
