package dev.freshet.function;

import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * An aggregate function with known argument types: accumulators, and how their results give its value.
 *
 * @param finish is a term on {@code $1, $2..}, the tidied accumulators
 */
public record Aggregation(List<Accumulator> accumulators, Term finish) {
    /** Builds the finish from a term for each accumulator. */
    public static Aggregation of(List<Accumulator> accumulators, Function<List<Term>, Term> finish) {
        return new Aggregation(
                accumulators,
                finish.apply(Term.arguments(
                        accumulators.stream().map(Accumulator::type).toList())));
    }

    public static Aggregation of(Accumulator accumulator, UnaryOperator<Term> finish) {
        return of(List.of(accumulator), results -> finish.apply(results.get(0)));
    }

    Aggregation map(UnaryOperator<Accumulator> change) {
        return new Aggregation(accumulators.stream().map(change).toList(), finish);
    }

    Type.Tuple layout() {
        return new Type.Tuple(accumulators.stream().map(Accumulator::type).toList());
    }
}
