package dev.freshet.engine.duckdb;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.type.Types;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that a statement removes: those that meet the condition.
 *
 * @param using is a small relation, if there is one, with one of whose rows they must meet it
 */
public record DoomedRows(Plan.Scan table, @Nullable Plan using, Expression condition) {
    /** DuckDB's number for a row, which the condition may use too. A checkpoint that merges row groups changes it. */
    public static final Column ROW_ID = new Column("rowid", Types.INT64);

    public static Plan.Scan withRowId(Plan.Scan scan, Column rowId) {
        return scan.with(rowId, ROW_ID.name());
    }

    Plan.Scan numberedTable() {
        return withRowId(table, ROW_ID);
    }
}
