package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.Coercions;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that some columns must have for a row to be wanted. It is a hint: whoever gets it may give further rows, but must give
 * all that have one of the keys, where NULL equals NULL.
 *
 * @param values has a row for each key, and a column for each of the columns
 */
public record Keys(List<Integer> columns, Batch values) {
    /** The keys for the columns of an input. The function gives -1 for a column that the input lacks, and without any there is no hint. */
    static @Nullable Keys mapped(@Nullable Keys keys, IntUnaryOperator place) {
        if (keys == null) {
            return null;
        }
        List<Integer> places = new ArrayList<>();
        List<Integer> kept = new ArrayList<>();
        for (int i = 0; i < keys.columns.size(); i++) {
            int column = place.applyAsInt(keys.columns.get(i));
            if (column >= 0) {
                places.add(column);
                kept.add(i);
            }
        }
        return places.isEmpty() ? null : new Keys(places, keys.values.select(kept));
    }

    static List<Integer> mapped(List<Integer> columns, IntUnaryOperator place) {
        List<Integer> places = new ArrayList<>();
        for (int column : columns) {
            if (place.applyAsInt(column) >= 0) {
                places.add(place.applyAsInt(column));
            }
        }
        return places;
    }

    /** The keys of a condition that says just that a column equals a constant, or is one of some. */
    public static Optional<Keys> of(Expression condition, ExpressionCompiler compiler) {
        if (!(condition instanceof Expression.Call call
                && call.term().test() instanceof Primitive.Operation test
                && (test.operator() == Operator.EQUAL || test.operator() == Operator.IN)
                && call.children().get(0) instanceof Column)) {
            return Optional.empty();
        }
        try {
            List<Scalar> sides = Coercions.unify(test.operands().stream()
                    .map(operand -> compiler.part(call, operand))
                    .toList());
            List<LongVector> values = sides.stream()
                    .skip(1)
                    .flatMap(side -> Stream.ofNullable(side.known()))
                    .toList();
            return sides.get(0).asKey().column() < 0
                            || values.size() < sides.size() - 1
                            || values.stream().anyMatch(value -> value.isNull(0))
                    ? Optional.empty()
                    : Optional.of(new Keys(
                            List.of(sides.get(0).column()),
                            Batch.of(values.size(), List.of(LongVector.concat(values)))));
        } catch (Declined declined) {
            return Optional.empty();
        }
    }
}
