package dev.freshet.advice;

import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.printer.SqlText;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of a view.
 *
 * @param distinct has the values of a distinct count or sum, for each of which the view has a further row
 * @param filter is the condition of the -If form, where that stands by itself
 * @param gathers says that it keeps every value, as a quantile does
 * @param subtracts says that a removed row costs it no lookup in the table
 */
record Measure(String sql, List<String> distinct, @Nullable String filter, boolean gathers, boolean subtracts) {
    static final Measure COUNT = new Measure("count()", List.of(), null, false, true);

    /** The analyzer's name for what an accumulator makes of a function's arguments, which are its children. */
    private static final String DERIVED = "input";

    /** Whether the call's condition is the function's own work, and so cannot be taken apart. */
    static boolean hasDerivedPart(AggregateCall call) {
        return call.expressions().stream().anyMatch(each -> Expressions.isCall(each, DERIVED));
    }

    /** What a function must be called with to give this accumulator. */
    static List<Expression> arguments(AggregateCall call) {
        return call.expressions().stream()
                .filter(each -> Expressions.isCall(each, DERIVED))
                .findFirst()
                .map(Expression::children)
                .orElse(call.expressions());
    }

    /** Spells a function that has this accumulator. The name is that of the function for which the query computes it. */
    static Optional<Measure> of(String name, AggregateCall call, ExpressionWriter writer) {
        String function = hasDerivedPart(call) ? name : plainName(name, call) + (call.filter() == null ? "" : "If");
        List<Expression> values = hasDerivedPart(call) ? arguments(call) : call.inputs();
        String filter = call.filter() == null || hasDerivedPart(call)
                ? null
                : writer.text(call.filter()).orElse(null);
        return ExpressionWriter.all(arguments(call).stream().map(each -> writer.write(each, 0)))
                .map(arguments -> new Measure(
                        // One quantile stores what any list of them does, and needs no parameters.
                        SqlText.of(ExpressionWriter.call(function.replaceFirst("^quantiles", "quantile"), arguments)),
                        !call.distinct()
                                ? List.of()
                                : values.stream()
                                        .flatMap(each -> writer.text(each).stream())
                                        .toList(),
                        filter,
                        call.reduction().gathers(),
                        call.maintenance() == Maintenance.SUBTRACT));
    }

    private static String plainName(String name, AggregateCall call) {
        return switch (call.reduction()) {
            case COUNT -> call.distinct() ? "uniqExact" : "count";
            case EXACT_SUM, FLOAT_SUM -> call.distinct() ? "sumDistinct" : "sum";
            case MIN -> "min";
            case MAX -> "max";
            default -> name.replaceFirst("If$", "");
        };
    }
}
