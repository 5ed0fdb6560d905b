package dev.freshet.plan;

import dev.freshet.function.Accumulator;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One accumulator applied to expressions: see {@link Accumulator}. A null filter takes every row. */
public record AggregateCall(
        Reduction reduction,
        Type type,
        List<Expression> inputs,
        boolean distinct,
        @Nullable Expression filter,
        List<SortKey> orderBy) {
    public AggregateCall(Reduction reduction, Type type, List<Expression> inputs) {
        this(reduction, type, inputs, false, null, List.of());
    }
    /** The accumulator, for a function that was called with these arguments. */
    public static AggregateCall of(Accumulator accumulator, List<? extends Expression> arguments) {
        Expression filter = accumulator.filter() == null ? null : part(accumulator.filter(), arguments);
        List<Expression> inputs = accumulator.inputs().stream()
                .map(input -> part(input, arguments))
                .toList();
        // Counting values that cannot be NULL is counting rows, which other functions may need too.
        if (accumulator.reduction() == Reduction.COUNT
                && !accumulator.distinct()
                && inputs.size() == 1
                && !inputs.get(0).type().isNullable()) {
            return countRows().onlyIf(filter);
        }
        // Until it is tidied, a list of states or of maps is a list of lists.
        Type type = accumulator.reduction().gathers()
                ? new Type.Array(accumulator.inputs().get(0).type())
                : accumulator.type();
        return new AggregateCall(accumulator.reduction(), type, inputs, accumulator.distinct(), filter, List.of());
    }

    /** The value of an aggregate function, given a way to have each of its accumulators computed as a column. */
    public static Expression finish(
            String name,
            Aggregation aggregation,
            List<? extends Expression> arguments,
            Function<AggregateCall, Column> compute) {
        List<Expression> results = aggregation.accumulators().stream()
                .map(accumulator -> Expressions.apply(
                        "tidy",
                        compute.apply(of(accumulator, arguments)),
                        raw -> Term.of(accumulator.type(), accumulator.tidy())))
                .toList();
        return Expressions.apply(name, results, aggregation.finish(), Stability.IMMUTABLE);
    }

    private static Expression part(Term term, List<? extends Expression> arguments) {
        // Dropping Nullable from an argument's type does not change its values, which may still be NULL.
        if (term.value() instanceof Primitive.Argument argument) {
            return arguments.get(argument.index());
        }
        boolean nullable =
                arguments.stream().anyMatch(argument -> argument.type().isNullable());
        return Expressions.apply("input", arguments, term.as(term.type().orNullIf(nullable)), Stability.IMMUTABLE);
    }

    public static AggregateCall of(Function<Term, Accumulator> accumulator, Expression input) {
        return of(accumulator.apply(Term.argument(1, input.type(), null)), List.of(input));
    }

    public static AggregateCall countRows() {
        return of(Accumulator.count(List.of()), List.of());
    }

    /** A reduction that has its input's type, such as FIRST. */
    public static AggregateCall folding(Reduction reduction, Expression input) {
        return of(term -> Accumulator.folding(reduction, term), input);
    }

    /** A window function without arguments that numbers rows, such as ROW_NUMBER or RANK. */
    public static AggregateCall numbering(Reduction function) {
        return new AggregateCall(function, Types.INT64, List.of());
    }

    /** The same reduction of another value, over all the rows. */
    public AggregateCall on(Expression input, boolean onlyDistinct) {
        return new AggregateCall(reduction, type, List.of(input), onlyDistinct, null, List.of());
    }

    /** How a managed view maintains the call. DISTINCT or an order leaves nothing that could be merged, but for counts, exact sums and extremes. */
    public Maintenance maintenance() {
        Maintenance declared = reduction.maintenance();
        boolean holds =
                (!distinct && orderBy.isEmpty()) || declared == Maintenance.SUBTRACT || declared == Maintenance.EXTREME;
        return holds ? declared : Maintenance.RECOMPUTE;
    }

    /** The least or greatest key, with which the result of ARG_MIN or ARG_MAX goes. */
    public AggregateCall extreme() {
        return folding(reduction == Reduction.ARG_MIN ? Reduction.MIN : Reduction.MAX, inputs.get(1))
                .onlyIf(filter);
    }

    public AggregateCall onlyIf(@Nullable Expression condition) {
        return new AggregateCall(reduction, type, inputs, distinct, condition, orderBy);
    }

    /** DuckDB's windows take no FILTER on first and last, but can skip NULL. */
    public AggregateCall forWindow() {
        if (filter == null || (reduction != Reduction.FIRST && reduction != Reduction.LAST)) {
            return this;
        }
        Expression input = Expressions.call("if", filter, inputs.get(0), new Expression.Literal(type, null));
        return new AggregateCall(
                reduction == Reduction.FIRST ? Reduction.FIRST_VALUE : Reduction.LAST_VALUE, type, List.of(input));
    }

    public AggregateCall orderedBy(List<SortKey> keys) {
        return new AggregateCall(reduction, type, inputs, distinct, filter, keys);
    }

    public List<Expression> expressions() {
        return Stream.of(
                        inputs.stream(),
                        Stream.ofNullable(filter),
                        orderBy.stream().map(SortKey::expression))
                .<Expression>flatMap(parts -> parts)
                .toList();
    }

    public AggregateCall map(UnaryOperator<Expression> change) {
        return new AggregateCall(
                reduction,
                type,
                inputs.stream().map(change).toList(),
                distinct,
                filter == null ? null : change.apply(filter),
                orderBy.stream().map(key -> key.map(change)).toList());
    }
}
