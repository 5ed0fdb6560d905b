package dev.freshet.plan;

import dev.freshet.function.Accumulator;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Stability;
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
        Accumulator.Kind kind,
        Type type,
        String template,
        List<Expression> inputs,
        boolean distinct,
        @Nullable Expression filter,
        List<SortKey> orderBy) {
    public AggregateCall(
            Accumulator.Kind kind,
            Type type,
            String template,
            List<Expression> inputs,
            boolean distinct,
            @Nullable Expression filter) {
        this(kind, type, template, inputs, distinct, filter, List.of());
    }
    /** The accumulator, for a function that was called with these arguments. */
    public static AggregateCall of(Accumulator accumulator, List<? extends Expression> arguments) {
        Expression filter = accumulator.filter() == null ? null : part(accumulator.filter(), arguments);
        List<Expression> inputs = accumulator.inputs().stream()
                .map(input -> part(input, arguments))
                .toList();
        // Counting values that cannot be NULL is counting rows, which other functions may need too.
        if (accumulator.kind() == Accumulator.Kind.COUNT
                && !accumulator.distinct()
                && inputs.size() == 1
                && !inputs.get(0).type().isNullable()) {
            return countRows().onlyIf(filter);
        }
        // Until it is tidied, a list of states or of maps is a list of lists.
        boolean gathers =
                accumulator.call().equals("list($1)") || accumulator.call().equals(Accumulator.ANY_ORDER);
        Type type = gathers ? new Type.Array(accumulator.inputs().get(0).type()) : accumulator.type();
        return new AggregateCall(accumulator.kind(), type, accumulator.call(), inputs, accumulator.distinct(), filter);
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
        for (int i = 0; i < arguments.size(); i++) {
            if (term.sql().equals("$" + (i + 1))) {
                return arguments.get(i);
            }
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

    /** A window function without arguments that numbers rows, such as row_number or rank. */
    public static AggregateCall numbering(String function) {
        return new AggregateCall(Accumulator.Kind.OTHER, Types.INT64, function + "()", List.of(), false, null);
    }

    public AggregateCall onlyIf(@Nullable Expression condition) {
        return new AggregateCall(kind, type, template, inputs, distinct, condition, orderBy);
    }

    /** Whether the result can show the order in which the rows came. */
    public boolean dependsOnOrder() {
        return Stream.of("first(", "last(", "any_value(", "list($").anyMatch(template::startsWith);
    }

    /** DuckDB's windows take no FILTER on first and last, but can skip NULL. */
    public AggregateCall forWindow() {
        if (filter == null || !(template.startsWith("first(") || template.startsWith("last("))) {
            return this;
        }
        Expression input = Expressions.call("if", filter, inputs.get(0), new Expression.Literal(type, null));
        return new AggregateCall(
                kind, type, template.replace("($1)", "_value($1 IGNORE NULLS)"), List.of(input), false, null);
    }

    public AggregateCall orderedBy(List<SortKey> keys) {
        return new AggregateCall(kind, type, template, inputs, distinct, filter, keys);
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
                kind,
                type,
                template,
                inputs.stream().map(change).toList(),
                distinct,
                filter == null ? null : change.apply(filter),
                orderBy.stream().map(key -> key.map(change)).toList());
    }
}
