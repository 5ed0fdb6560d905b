package dev.freshet.query;

import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS_OR_BYTES;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;

/** max_result_rows and result_overflow_mode. */
public record ResultLimit(long mostRows, boolean fails) {
    public static ResultLimit of(Settings settings) {
        long most = settings.get(QuerySettings.MAX_RESULT_ROWS);
        return new ResultLimit(
                most, most > 0 && settings.get(QuerySettings.RESULT_OVERFLOW) == QuerySettings.Overflow.THROW);
    }

    /** To fail, it takes one row too many. */
    public Plan on(Plan rows) {
        return mostRows == 0 ? rows : new Plan.Limit(rows, fails ? mostRows + 1 : mostRows, 0);
    }

    public void check(long rows) {
        if (fails && rows > mostRows) {
            throw new QueryException(
                    TOO_MANY_ROWS_OR_BYTES, "The result has more rows than max_result_rows, " + mostRows);
        }
    }
}
