package dev.freshet.spark;

import dev.freshet.plan.AggregateCall;
import java.util.function.BiConsumer;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import java.util.HashSet;
import java.util.List;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import org.jspecify.annotations.Nullable;
import java.util.Objects;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.error.QueryException;
import java.util.Set;
import java.util.stream.Stream;
/** Spark has nothing that computes exactly this. */
final class Unspellable extends RuntimeException {
    private final @Nullable String function;
    private final @Nullable String aggregate;

    /** For a part of a function's SQL, whose printer knows no name. */
    Unspellable() {
        this(null, null);
    }

    private Unspellable(@Nullable String function, @Nullable String aggregate) {
        this.function = function;
        this.aggregate = aggregate;
    }

    static Unspellable of(String function) {
        return new Unspellable(function, null);
    }

    static Unspellable of(AggregateCall call) {
        return new Unspellable(null, call.template());
    }

    /** Names the function, unless one inside it is named already. */
    Unspellable in(String name) {
        return function == null && aggregate == null ? of(name) : this;
    }

    /** An accumulator goes by the name of the query's function that finishes it. */
    QueryException refusal(Plan query) {
        List<Plan> nodes = Plans.nodes(query);
        Set<Column> states = new HashSet<>();
        BiConsumer<Column, AggregateCall> note = (column, call) -> {
            if (call.template().equals(aggregate)) {
                states.add(column);
            }
        };
        for (Plan node : nodes) {
            if (node instanceof Plan.Aggregate groups) {
                groups.calls().forEach(note);
            } else if (node instanceof Plan.Windowed window) {
                window.calls().forEach((column, call) -> note.accept(column, call.call()));
            }
        }
        String name = nodes.stream()
                .flatMap(node -> node.expressions().stream())
                .flatMap(expression -> finishers(expression, states))
                .findFirst()
                .orElse(Objects.requireNonNullElse(function, String.valueOf(aggregate).replaceFirst("\\(.*", "")));
        return new QueryException(NOT_IMPLEMENTED, "Spark has no exact counterpart of %s, as the view uses it".formatted(name));
    }

    private static Stream<String> finishers(Expression expression, Set<Column> states) {
        boolean finishes = expression.children().stream()
                .map(child -> Expressions.isCall(child, "tidy") ? child.children().get(0) : child)
                .anyMatch(child -> child instanceof Column column && states.contains(column));
        return finishes && expression instanceof Expression.Call call
                ? Stream.of(call.name())
                : expression.children().stream().flatMap(child -> finishers(child, states));
    }
}
