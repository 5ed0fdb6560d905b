package dev.freshet.plan;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A column of an aggregate stage, and the way in which changes reach it.
 *
 * @param reduction computes the column from source rows
 * @param extreme is the state that a {@linkplain Maintenance#PICK picked} one goes with
 */
public record GroupState(
        Column column,
        Reduction reduction,
        Maintenance maintenance,
        @Nullable GroupState extreme) {
    public GroupState(Column column, Reduction reduction) {
        this(column, reduction, reduction.maintenance(), null);
    }

    public boolean subtracts() {
        return maintenance == Maintenance.SUBTRACT;
    }

    public boolean isRecomputed() {
        return !subtracts() && maintenance != Maintenance.WIDEN;
    }

    /** Whether it holds all the group's values, which are slow to finish. */
    public boolean isList() {
        return reduction.gathers();
    }

    /** Whether a merge must take the stored state first, as a query meets the older rows first. */
    public boolean mergesInOrder() {
        return maintenance == Maintenance.PICK || (maintenance == Maintenance.MERGE && reduction.dependsOnOrder());
    }

    public GroupState in(Column other) {
        return new GroupState(other, reduction, maintenance, extreme);
    }

    /** What a partial result holds if it says nothing about this state. */
    public Expression absent() {
        return reduction == Reduction.COUNT ? Expressions.literal(0) : new Expression.Literal(column.type(), null);
    }

    /** Combines the partial results in a value. The function finds the partial results of another state, given its column. */
    public AggregateCall merge(Expression partial, UnaryOperator<Column> partialOf) {
        return switch (maintenance) {
            case SUBTRACT, ADD -> AggregateCall.of(Accumulator::sum, partial);
            case EXTREME, WIDEN -> AggregateCall.folding(reduction, partial);
            case PICK ->
                new AggregateCall(
                        reduction, column.type(), List.of(partial, partialOf.apply(requireNonNull(extreme).column)));
            case MERGE ->
                new AggregateCall(
                                isList() ? Reduction.LIST : reduction,
                                isList() ? new Type.Array(column.type()) : column.type(),
                                List.of(partial))
                        .onlyIf(Expressions.call("isNotNull", partial));
            // At most one partial result has a value, as the group is recomputed whole.
            case RECOMPUTE -> AggregateCall.folding(Reduction.ANY_VALUE, partial);
        };
    }

    /** The merge's result in the state's own type. */
    public Expression merged(Column result) {
        if (maintenance == Maintenance.MERGE && isList()) {
            String flat = reduction == Reduction.SET ? "list_distinct(flatten($1))" : "flatten($1)";
            return Expressions.primitive("flatten", Term.of(column.type(), flat), result);
        }
        return reduction == Reduction.COUNT
                ? Expressions.primitive("count", Term.cast(column.type(), "coalesce($1, 0)"), result)
                : result;
    }
}
