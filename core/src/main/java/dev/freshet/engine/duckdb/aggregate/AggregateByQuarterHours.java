package dev.freshet.engine.duckdb.aggregate;

import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.rewrite.ZonedRanges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Makes totals by the days of a time zone from totals by quarters of an hour, so that only those need the zone's offsets. */
final class AggregateByQuarterHours {
    private static final long QUARTER_HOUR = 900_000_000;

    private AggregateByQuarterHours() {}

    /** A plan with the same rows, if this is an aggregate that gains by it. All its calls must be plain. */
    static Optional<Plan> of(Plan.Aggregate aggregate) {
        return zonedTime(aggregate).map(time -> split(aggregate, time));
    }

    /** The instant whose periods are the keys, beside at most one of few values. With more, the lower groups would be nearly as many as the rows. */
    private static Optional<Expression> zonedTime(Plan.Aggregate aggregate) {
        Map<Optional<Expression>, List<Expression>> byTime =
                aggregate.keys().values().stream().collect(Collectors.groupingBy(ZonedRanges::byQuarterHours));
        List<Expression> others = Objects.requireNonNullElse(byTime.remove(Optional.empty()), List.of());
        boolean areFew = others.size() <= 1
                && others.stream()
                        .allMatch(key -> key.type() instanceof Type.LowCardinality
                                || key.type().base() instanceof Type.Enumeration);
        return areFew && byTime.size() == 1
                ? byTime.keySet()
                        .iterator()
                        .next()
                        .filter(time -> time instanceof Column
                                && ((Type.Moment) time.type().base()).precision() <= 6)
                : Optional.empty();
    }

    private static Plan split(Plan.Aggregate aggregate, Expression time) {
        TwoAggregates split = new TwoAggregates(aggregate);
        // Times before 1970 stay apart, as the zones had odd offsets then. For them the time is less than its quotient.
        Column step = new Column("step", Types.INT64.orNull());
        split.lowerKeys.put(
                step,
                Expressions.primitive(
                        "step", Term.of(step.type(), "least(epoch_us($1), epoch_us($1) // %s)", QUARTER_HOUR), time));
        Expression start = Expressions.primitive(
                "start",
                Term.of(time.type(), "make_timestamp(CASE WHEN $1 < 0 THEN $1 ELSE $1 * %s END)", QUARTER_HOUR),
                step);
        aggregate.keys().forEach((column, key) -> {
            if (ZonedRanges.byQuarterHours(key).isPresent()) {
                split.lowerKeys.remove(column);
                split.upperKeys.put(column, Expressions.replace(key, Map.of(time, start)));
            }
        });
        aggregate.calls().forEach(split::merge);
        return split.over(aggregate.input());
    }
}
