package dev.freshet.iceberg.kind;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.iceberg_history. */
final class HistoryTable {
    private static final System.Logger LOG = System.getLogger(HistoryTable.class.getName());
    private static final List<String> OPERATIONS = List.of("append", "overwrite", "delete", "replace");

    private HistoryTable() {}

    static Plan plan(Snapshot snapshot) {
        return Rows.table(
                """
                database String, table String, made_current_at Nullable(DateTime64(3)), snapshot_id UInt64, parent_id UInt64, is_current_ancestor UInt8,
                operation Enum8('UNKNOWN' = -1, 'APPEND' = 0, 'OVERWRITE' = 1, 'DELETE' = 2, 'REPLACE' = 3), summary Map(String, String)""",
                snapshot.schema().remoteTables().stream()
                        .filter(table -> table.kind() instanceof IcebergKind)
                        .flatMap(table -> rows(snapshot, table)));
    }

    /** A table that cannot be reached must not hide the history of the rest. */
    private static Stream<List<@Nullable Object>> rows(Snapshot snapshot, TableDefinition table) {
        IcebergTable iceberg;
        try {
            iceberg = SeenTables.in(snapshot).of(table);
        } catch (QueryException failure) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "system.iceberg_history leaves out " + table.name() + ": " + failure.getMessage());
            return Stream.empty();
        }
        Set<Long> ancestors =
                iceberg.ancestors().stream().map(IcebergSnapshot::id).collect(Collectors.toSet());
        return iceberg.snapshots().stream()
                .map(each -> Rows.row(
                        table.name().database(),
                        table.name().table(),
                        each.madeCurrentAt(),
                        unsigned(each.id()),
                        unsigned(each.parent() == IcebergSnapshot.NONE ? -1 : each.parent()),
                        Rows.flag(ancestors.contains(each.id())),
                        (long) OPERATIONS.indexOf(each.operation()),
                        Stream.concat(
                                        Stream.of(List.of("operation", each.operation())),
                                        each.summary().entrySet().stream()
                                                .map(entry -> List.of(entry.getKey(), entry.getValue())))
                                .toList()));
    }

    private static BigInteger unsigned(long id) {
        return new BigInteger(Long.toUnsignedString(id));
    }
}
