package dev.freshet.stream;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;

/**
 * What a stream's source lost and gained since the offset. Both plans have the same columns.
 *
 * @param shown are the columns that the stream gives
 * @param identity tells a row from the others on its side, and survives an update
 * @param values are the columns in which an update must differ to count
 * @param rowId is the identity as text
 */
public record ChangedRows(
        Plan removed, Plan added, List<Column> shown, List<Column> identity, List<Column> values, Expression rowId) {
    /** What an append-only stream on a view gives: a row is new if none had its identity at the offset. */
    ChangedRows onlyNew() {
        return new ChangedRows(
                Plans.empty(added.columns()),
                Plans.matching(Plan.Join.Kind.ANTI, added, identity, removed, identity),
                shown,
                identity,
                values,
                rowId);
    }
}
