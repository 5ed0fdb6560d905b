package dev.freshet.external.iceberg;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.external.iceberg.client.IcebergFiles;
import dev.freshet.external.iceberg.client.IcebergSnapshot;
import dev.freshet.external.iceberg.client.IcebergTable;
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
public final class IcebergWriter {
    private final Write write;
    private final TableDefinition table;
    private final IcebergFiles files;

    /** Nothing shows before {@link #commit}. The rows have the table's columns. */
    public IcebergWriter(Write write, TableDefinition table, IcebergTable lake, Analyzer analyzer, Plan rows) {
        if (!write.schema().triggeredBy(table.name()).isEmpty()) {
            throw noTriggers(table);
        }
        write.requireExternalWrites();
        this.write = write;
        this.table = table;
        Plan stamped = TableWriter.stamp(rows, Expressions.literal(0));
        Scope scope = analyzer.scope(table, stamped);
        List<Expression> order = table.sortingKey().stream()
                .map(key -> analyzer.scalar(key, scope))
                .toList();
        files = lake.stage(
                order.isEmpty() ? rows : Plans.select(Plans.sort(stamped, order), rows.columns()), write.transaction());
    }

    public static void requireAllowed(Settings settings, TableDefinition table) {
        if (table.isIceberg()
                && !settings.get(QuerySettings.INSERT_INTO_ICEBERG)
                && !settings.get(QuerySettings.INSERT_INTO_ICEBERG_FORMERLY)) {
            throw new QueryException(
                    SUPPORT_IS_DISABLED,
                    "Writing to the Iceberg table %s needs the setting allow_insert_into_iceberg = 1"
                            .formatted(table.name()));
        }
    }

    public static QueryException noTriggers(TableDefinition table) {
        return new QueryException(
                NOT_IMPLEMENTED,
                "A triggered view can neither follow nor write to the Iceberg table %s, as no transaction spans two systems. Use a managed view, or REFRESH .. APPEND INCREMENTAL"
                        .formatted(table.name()));
    }

    public long rows() {
        return files.rows();
    }

    /** For an INSERT. */
    public void commit() {
        if (rows() > 0) {
            write.commitElsewhere();
            files.commit(false, Map.of(), Map.of(), ancestors -> true);
        }
    }

    /** For a view's run, which goes on to record the table's new version. Returns the snapshot. */
    public long commit(
            boolean replaces,
            Map<String, String> summary,
            Map<String, String> properties,
            Predicate<List<IcebergSnapshot>> guard) {
        write.commitElsewhere();
        long snapshot = files.commit(replaces, summary, properties, guard);
        write.lakes().lookAgain(table, snapshot);
        return snapshot;
    }
}
