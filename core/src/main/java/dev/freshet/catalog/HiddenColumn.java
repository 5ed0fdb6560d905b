package dev.freshet.catalog;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.type.Types;
import java.util.List;

/** The columns that track a row's history. */
public enum HiddenColumn {
    /** The version that inserted the row. With the offset it identifies the row, and both survive updates. */
    BLOCK_NUMBER("_block_number"),
    BLOCK_OFFSET("_block_offset"),
    /** The version that last wrote the row. */
    WRITTEN("_written"),
    /** Among removed rows: the version that removed it. */
    REMOVED("_removed"),
    /** Among removed rows: when, in milliseconds since 1970. */
    REMOVED_AT("_removed_at");

    public static final List<HiddenColumn> OF_LIVE_ROWS = List.of(BLOCK_NUMBER, BLOCK_OFFSET, WRITTEN);

    private final String storedName;

    HiddenColumn(String storedName) {
        this.storedName = storedName;
    }

    public String storedName() {
        return storedName;
    }

    /** Whether the scan reads what identifies a row. */
    public static boolean identifies(Plan.Scan scan) {
        return scan.stored().containsValue(BLOCK_NUMBER.storedName)
                || scan.stored().containsValue(BLOCK_OFFSET.storedName);
    }

    public Column column() {
        return new Column(storedName, Types.INT64);
    }

    /** Finds this column among those of {@link TableDefinition#scan}, or of a plan that keeps their order. */
    public Column in(Plan rows) {
        List<Column> columns = rows.columns();
        return columns.get(columns.size() - OF_LIVE_ROWS.size() + OF_LIVE_ROWS.indexOf(this));
    }
}
