package dev.freshet.query;

import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS_OR_BYTES;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.Guards;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Window;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** max_result_rows, max_result_bytes and result_overflow_mode. */
public record ResultLimit(long mostRows, long mostBytes, boolean fails) {
    public static ResultLimit of(Settings settings) {
        return new ResultLimit(
                settings.get(QuerySettings.MAX_RESULT_ROWS),
                settings.get(QuerySettings.MAX_RESULT_BYTES),
                settings.get(QuerySettings.RESULT_OVERFLOW) == QuerySettings.Overflow.THROW);
    }

    /** To fail, it takes one row too many. */
    public Plan on(Plan rows) {
        Plan some = mostRows == 0 ? rows : new Plan.Limit(rows, fails ? mostRows + 1 : mostRows, 0);
        return mostBytes == 0 ? some : withinBytes(some);
    }

    private Plan withinBytes(Plan rows) {
        AggregateCall sum = AggregateCall.of(Accumulator::sum, bytesOfRow(rows));
        Column bytes = new Column("bytes", sum.type());
        WindowCall.Frame soFar =
                new WindowCall.Frame(true, Window.Edge.UNBOUNDED_PRECEDING, 0, Window.Edge.CURRENT_ROW, 0);
        Expression fits = Expressions.call("lessOrEquals", bytes, Expressions.literal(mostBytes));
        Expression kept = !fails
                ? fits
                : Expressions.apply(
                        "require",
                        fits,
                        test -> Guards.require(
                                test,
                                TOO_MANY_ROWS_OR_BYTES,
                                "The result has more bytes than max_result_bytes, ",
                                Term.constant(Types.INT64, mostBytes)));
        return Plans.select(
                Plans.filter(
                        new Plan.Windowed(
                                rows, Map.of(bytes, new WindowCall(sum.forWindow(), List.of(), List.of(), soFar))),
                        kept),
                rows.columns());
    }

    static Expression bytesOfRow(Plan rows) {
        return rows.columns().isEmpty() ? Expressions.TRUE : Expressions.call("byteSize", rows.columns());
    }

    public void check(long rows) {
        if (fails && mostRows > 0 && rows > mostRows) {
            throw new QueryException(
                    TOO_MANY_ROWS_OR_BYTES, "The result has more rows than max_result_rows, " + mostRows);
        }
    }
}
