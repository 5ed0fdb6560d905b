package dev.freshet.stream;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.table.Arrivals;
import dev.freshet.storage.table.RemovedRows;
import dev.freshet.storage.table.TableWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A table's changes since an offset. The versions tell without a query which side is empty. */
record TableSource(StreamDefinition stream, TableDefinition table, Snapshot snapshot) implements StreamSource {
    private TableVersion now() {
        return snapshot.state().version(table.id());
    }

    @Override
    public StreamOffset end() {
        return new StreamOffset(new TreeMap<>(Map.of(table.id(), now())));
    }

    @Override
    public Optional<String> staleness(StreamOffset offset) {
        if (stream.appendOnly()) {
            return Optional.empty();
        }
        TableVersion from = offset.versions().get(table.id());
        if (from == null) {
            return Optional.of("another table has taken the name " + table.name());
        }
        return from.version() < now().historyFrom()
                ? Optional.of("rows removed from %s since its offset were not kept, as after change_retention"
                        .formatted(table.name()))
                : Optional.ofNullable(offset.cut());
    }

    @Override
    public ChangedRows since(StreamOffset offset) {
        // All the rows of a new table under the old name are new.
        TableVersion from = offset.versions().getOrDefault(table.id(), TableVersion.NEW);
        Plan.Scan live = table.scan();
        Plan none = Plans.empty(live.columns());
        Plan added;
        if (now().added() == from.added()) {
            added = none;
        } else if (!offset.versions().containsKey(table.id())) {
            added = live;
        } else if (stream.appendOnly()) {
            added = Arrivals.of(snapshot.state(), table.id(), stream.id(), from.version())
                    .newRows(snapshot.transaction(), table, live);
        } else {
            added = Plans.filter(
                    live,
                    Expressions.call("greater", HiddenColumn.WRITTEN.in(live), Expressions.literal(from.version())));
        }
        Plan removed = stream.appendOnly() || now().removed() == from.removed()
                ? none
                : RemovedRows.since(live, from.version());
        List<Column> identity = TableWriter.identity(live);
        Expression rowId = Expressions.call(
                "concat",
                Expressions.literal(table.id() + "-"),
                identity.get(0),
                Expressions.literal("-"),
                identity.get(1));
        return new ChangedRows(
                removed,
                added,
                live.columns(),
                identity,
                live.columns().subList(0, table.storedColumns().size()),
                rowId);
    }
}
