package dev.freshet.spark;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spark has nothing that computes exactly this. */
final class UnsupportedOnSpark extends RuntimeException {
    private final @Nullable String function;
    private final @Nullable Reduction aggregate;

    /** Reports a part of a function's tree. Its printer does not know the function's name, which {@link #in} adds. */
    UnsupportedOnSpark() {
        this(null, null);
    }

    private UnsupportedOnSpark(@Nullable String function, @Nullable Reduction aggregate) {
        this.function = function;
        this.aggregate = aggregate;
    }

    static UnsupportedOnSpark of(String function) {
        return new UnsupportedOnSpark(function, null);
    }

    static UnsupportedOnSpark of(AggregateCall call) {
        return new UnsupportedOnSpark(null, call.reduction());
    }

    /** Names the function, unless one inside it is named already. */
    UnsupportedOnSpark in(String name) {
        return function == null && aggregate == null ? of(name) : this;
    }

    /** The error for the user. It names an aggregate by its column in the query, which has the name of its function. */
    QueryException refusal(Plan query) {
        String name = Plans.nodes(query).stream()
                .flatMap(node -> node instanceof Plan.Aggregate groups
                        ? groups.calls().entrySet().stream()
                        : node instanceof Plan.Windowed window
                                ? window.calls().entrySet().stream()
                                        .map(call -> Map.entry(
                                                call.getKey(), call.getValue().call()))
                                : Stream.empty())
                .filter(call -> call.getValue().reduction() == aggregate)
                .map(call -> call.getKey().name())
                .findFirst()
                .orElse(aggregate == null ? function : aggregate.sqlName());
        return new QueryException(
                NOT_IMPLEMENTED, "Spark has no exact counterpart of %s, as the view uses it".formatted(name));
    }
}
