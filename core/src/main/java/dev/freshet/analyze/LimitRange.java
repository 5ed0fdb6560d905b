package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** {@code LIMIT [count] [AFTER start [ALL]] [UNTIL end]}: ranges of the ordered rows, opened and closed by conditions. */
record LimitRange(OptionalLong count, Expression start, boolean all, Expression end) {
    static @Nullable LimitRange of(Query.@Nullable Limit limit, ExpressionAnalyzer expressions) {
        if (limit == null || (limit.after() == null && limit.until() == null)) {
            return null;
        }
        OptionalLong count = OptionalLong.empty();
        if (limit.count() != null) {
            if (expressions.constant(limit.count()).value() instanceof Number number
                    && (number.doubleValue() < 0 || number.doubleValue() % 1 != 0)) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        limit.count().position(),
                        "LIMIT with AFTER or UNTIL takes no negative or fractional count");
            }
            count = OptionalLong.of(expressions.count(limit.count(), "LIMIT"));
        }
        return new LimitRange(
                count,
                limit.after() == null ? Expressions.TRUE : expressions.condition(limit.after()),
                limit.all(),
                limit.until() == null ? Expressions.FALSE : expressions.condition(limit.until()));
    }

    List<Expression> conditions() {
        return List.of(start, end);
    }

    /** Keeps the rows in range, and returns the order to give them: that in which they were numbered. */
    List<SortKey> plan(PlanBuilder builder, List<SortKey> order, Position position) {
        Expression opens = builder.prepare(start, position, "LIMIT");
        Expression closes = builder.prepare(end, position, "LIMIT");
        Column number = new Column("number", Types.INT64);
        builder.add(input -> Plans.numbered(input, number, List.of(), order));
        List<SortKey> numbered = List.of(SortKey.ascending(number));

        // Looking back from each row: where its range opened, and where an end was last seen.
        Column opened = new Column("opened", Types.INT64.orNull());
        Column closed = opened.copy();
        Map<Column, WindowCall> calls = new LinkedHashMap<>();
        calls.put(
                opened,
                new WindowCall(
                        AggregateCall.of(all ? Accumulator::max : Accumulator::min, number)
                                .onlyIf(opens),
                        List.of(),
                        numbered,
                        null));
        calls.put(
                closed,
                new WindowCall(AggregateCall.of(Accumulator::max, number).onlyIf(closes), List.of(), numbered, null));
        List<Expression> tests = new ArrayList<>();
        tests.add(Expressions.call("greater", opened, Expressions.call("ifNull", closed, Expressions.literal(0))));
        count.ifPresent(rows -> tests.add(
                Expressions.call("less", Expressions.call("minus", number, opened), Expressions.literal(rows))));
        builder.add(input -> Plans.filter(new Plan.Windowed(input, calls), Expressions.and(tests)));
        return numbered;
    }
}
