package dev.freshet.storage.memory;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.collect.Lists;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.operator.Keys;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.storage.commit.Snapshot;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table as the memory engine reads it. Nothing is loaded or brought up to date unless rows are really read, which the plan of a
 * change seldom does for most of its tables.
 *
 * @param rehearses says that the rows need not be the snapshot's, as the plan runs only to have built what it needs
 * @param writtenUpTo leaves out the rows that later versions wrote
 */
public record TableRows(Snapshot snapshot, ResidentTable table, boolean rehearses, long writtenUpTo)
        implements MemoryTable {
    /** Until a table is loaded, any key is taken to be a good one. */
    private static final double COST_OF_AN_UNKNOWN_KEY = 2;

    public TableRows(Snapshot snapshot, ResidentTable table) {
        this(snapshot, table, false, Long.MAX_VALUE);
    }

    @Override
    public long size() {
        return snapshot.state().version(table.definition().id()).rows();
    }

    private ArrangedTable over(Arrangement rows) {
        Effort effort = rehearses ? Effort.BACKGROUND : Effort.STATEMENT;
        return new ArrangedTable(
                rows, snapshot.store().part(MemoryBudget.class).indexes(effort), Effort.MAX_SCANNED_ROWS);
    }

    @Override
    public double costOfKey(List<String> columns) {
        return table.any(columns).map(rows -> over(rows).costOfKey(columns)).orElse(COST_OF_AN_UNKNOWN_KEY);
    }

    @Override
    public void read(List<String> columns, @Nullable Keys keys, Consumer<Batch> sink) {
        if (size() == 0 || (keys != null && keys.values().size() == 0)) {
            return;
        }
        if (keys == null && size() > Effort.MAX_SCANNED_ROWS) {
            throw new Declined("it would scan more than " + Effort.MAX_SCANNED_ROWS + " rows");
        }
        Arrangement rows = rehearses
                ? table.anyOrLoad(snapshot.store(), columns, snapshot.cancellation())
                : table.at(snapshot, columns).rows();
        over(rows).read(Lists.concat(columns, List.of(HiddenColumn.WRITTEN.storedName())), keys, all -> {
            LongVector written = all.column(columns.size());
            Batch kept = written.max() <= writtenUpTo
                    ? all
                    : all.where(written.map(version -> version <= writtenUpTo ? 1 : 0));
            if (kept.size() > 0) {
                sink.accept(kept.derive(columns.size(), Batch::column));
            }
        });
    }
}
