package dev.freshet.iceberg.kind;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.iceberg.client.IcebergFiles;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Writes to an Iceberg table. The commit there is the statement's: no transaction spans two systems. */
final class IcebergWriter {
    private final Write write;
    private final TableDefinition table;
    private final IcebergFiles files;

    /** Nothing shows before {@link #commit}. The rows have the table's columns. */
    IcebergWriter(Write write, TableDefinition table, IcebergTable iceberg, Analyzer analyzer, Plan rows) {
        if (!write.schema().triggeredBy(table.name()).isEmpty()) {
            table.refuseTriggersIfRemote();
        }
        write.requireExternalWrites();
        this.write = write;
        this.table = table;
        Plan stamped = TableWriter.stamp(rows, Expressions.literal(0));
        Scope scope = analyzer.scope(table, stamped);
        List<Expression> order = table.sortingKey().stream()
                .map(key -> analyzer.scalar(key, scope))
                .toList();
        files = iceberg.stage(
                order.isEmpty() ? rows : Plans.select(Plans.sort(stamped, order), rows.columns()), write.transaction());
    }

    long rows() {
        return files.rows();
    }

    /** Appends the rows of an INSERT, if there are any. */
    void commit() {
        if (rows() > 0) {
            write.commitElsewhere();
            files.commit(false, Map.of(), Map.of(), ancestors -> true);
        }
    }

    /** Commits the rows of a view's run and returns their snapshot. The write then sees the table's new version. */
    long commit(
            boolean replaces,
            Map<String, String> summary,
            Map<String, String> properties,
            Predicate<List<IcebergSnapshot>> guard) {
        write.commitElsewhere();
        long snapshot = files.commit(replaces, summary, properties, guard);
        SeenTables.in(write).lookAgain(table, snapshot);
        return snapshot;
    }
}
