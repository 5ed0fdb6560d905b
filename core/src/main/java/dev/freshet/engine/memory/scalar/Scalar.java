package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.type.Type;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A compiled expression.
 *
 * @param type is a {@linkplain LongForm storage type}, or Bool for DuckDB's BOOLEAN, or Nothing for a NULL that takes any type
 * @param column is the input's column whose longs it passes on unchanged, or else -1
 * @param known is its one value, if it is a constant
 * @param isUntyped says that it is a constant that takes its type from its place
 */
public record Scalar(
        Type type, Kernel kernel, int column, @Nullable LongVector known, boolean isUntyped) {
    public interface Kernel {
        LongVector on(Batch rows);
    }

    static final Batch ONE_ROW = Batch.of(1, List.of()).computed();

    Scalar(Type type, Kernel kernel) {
        this(type, kernel, -1, null, false);
    }

    static Scalar column(Type type, int index) {
        return new Scalar(type, rows -> rows.column(index), index, null, false);
    }

    static Scalar constant(Type type, LongVector value, boolean isUntyped) {
        return new Scalar(type, rows -> value.repeat(rows.size()), -1, value, isUntyped);
    }

    /** Stands for what cannot be evaluated here. That matters only if a row reaches it. */
    static Scalar declining(Type type, Declined reason) {
        return new Scalar(type, rows -> {
            if (rows.size() > 0) {
                throw reason;
            }
            return LongVector.nulls(0);
        });
    }

    public LongVector on(Batch rows) {
        return kernel.on(rows);
    }

    /** Applies a function to the values. A constant stays one. */
    Scalar then(Type result, UnaryOperator<LongVector> function) {
        if (known == null) {
            return new Scalar(result, rows -> function.apply(kernel.on(rows)));
        }
        try {
            return constant(result, function.apply(known), false);
        } catch (Declined | ArithmeticException failure) {
            return declining(result, Declined.outOfRange());
        }
    }

    Scalar map(Type result, LongUnaryOperator function) {
        return then(result, values -> values.map(function));
    }

    Scalar zip(Type result, Scalar other, LongBinaryOperator function) {
        return new Scalar(result, rows -> kernel.on(rows).zip(other.on(rows), function));
    }

    /** The same longs under another type. */
    Scalar as(Type other) {
        return new Scalar(other, kernel, column, known, false);
    }

    /** The same longs as values of an exact type. One that is out of its range is declined. */
    Scalar within(Type exact) {
        long least = LongForm.least(exact);
        long greatest = LongForm.greatest(exact);
        Scalar checked = then(exact, values -> {
            if (!values.isWithin(least, greatest)) {
                throw Declined.outOfRange();
            }
            return values;
        });
        return new Scalar(exact, checked.kernel, column, checked.known, false);
    }

    /** The values in a form in which those of one group have equal longs or equal strings. */
    public Scalar asKey() {
        return type instanceof Type.Floating ? map(type, bits -> LongForm.bits(LongForm.real(bits) + 0.0)) : this;
    }

    /** A batch of the values that the expressions have for the rows. */
    public static Batch project(List<Scalar> scalars, Batch rows) {
        return rows.derive(
                scalars.size(), (input, column) -> scalars.get(column).on(input));
    }
}
