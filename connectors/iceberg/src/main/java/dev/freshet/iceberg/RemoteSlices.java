package dev.freshet.iceberg;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.external.spark.IcebergName;
import dev.freshet.external.spark.IcebergSlice;
import dev.freshet.external.spark.SparkPlan;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.ValueOrder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Plans slices for another engine.
 *
 * @param fields are the table's, by the names that scans have for them
 */
record RemoteSlices(
        Table table, IcebergName name, Map<String, NestedField> fields, Function<IcebergSlice, String> names) {
    private static final int MAX_RANGES = 8;

    /** An engine reads a past snapshot with the columns that it had then. */
    Plan plan(Slice slice, Plan.Scan scan) {
        boolean isAppended = slice.after() != IcebergSnapshot.NONE;
        Schema schema = isAppended ? table.schema() : SnapshotUtil.schemaFor(table, slice.snapshot());
        Map<Column, String> stored = new LinkedHashMap<>();
        Map<Column, Expression> outputs = Plans.identity(scan.columns());
        scan.stored().forEach((column, key) -> {
            NestedField field = fields.get(key);
            NestedField then = field == null ? null : schema.findField(field.fieldId());
            if (field == null) {
                stored.put(
                        column, key.equals(HiddenColumn.BLOCK_NUMBER.storedName()) ? SparkPlan.FILE : SparkPlan.PLACE);
            } else if (then == null) {
                outputs.put(column, new Expression.Literal(column.type(), Scalars.own(field, field.initialDefault())));
            } else {
                stored.put(column, then.name());
            }
        });
        List<FileScanTask> only = isAppended ? null : slice.only();
        Set<String> files = only == null
                ? slice.except()
                : only.stream().map(task -> task.file().location()).collect(Collectors.toSet());
        Expression bounds = only == null ? Expressions.TRUE : bounds(slice.snapshot(), files, schema, stored);
        String source = names.apply(new IcebergSlice(name, slice.snapshot(), slice.after(), files, only != null));
        return Plans.project(Plans.filter(new Plan.Scan(Plan.Scan.UNVERSIONED, source, stored), bounds), outputs);
    }

    /** Spark would open every file to test its name. The range of the wanted files' values lets it skip the others, where they differ. */
    private Expression bounds(long snapshot, Set<String> locations, Schema schema, Map<Column, String> stored) {
        List<DataFile> files =
                LoadedTable.list(table.newScan()
                                .useSnapshot(snapshot)
                                .includeColumnStats()
                                .planFiles())
                        .stream()
                        .map(FileScanTask::file)
                        .filter(file -> locations.contains(file.location()))
                        .toList();
        List<Expression> tests = new ArrayList<>();
        for (NestedField field : schema.columns()) {
            if (tests.size() < 2 * MAX_RANGES
                    && Set.of("int", "long", "date", "timestamp")
                            .contains(field.type().toString())
                    && files.stream().allMatch(file -> isBounded(file, field))) {
                Column column = new Column(field.name(), Columns.type(field));
                stored.put(column, field.name());
                Function<Function<DataFile, Map<Integer, ByteBuffer>>, Stream<Object>> values = side -> files.stream()
                        .map(file -> requireNonNull(Scalars.own(
                                field,
                                Conversions.fromByteBuffer(
                                        field.type(), side.apply(file).get(field.fieldId())))));
                Type type = column.type().base();
                tests.add(Expressions.call(
                        "greaterOrEquals",
                        column,
                        new Expression.Literal(
                                type,
                                values.apply(DataFile::lowerBounds)
                                        .min(ValueOrder::compare)
                                        .orElseThrow())));
                tests.add(Expressions.call(
                        "lessOrEquals",
                        column,
                        new Expression.Literal(
                                type,
                                values.apply(DataFile::upperBounds)
                                        .max(ValueOrder::compare)
                                        .orElseThrow())));
            }
        }
        return Expressions.and(tests);
    }

    private static boolean isBounded(DataFile file, NestedField field) {
        return Stream.of(file.lowerBounds(), file.upperBounds(), file.nullValueCounts())
                        .allMatch(known -> known != null && known.containsKey(field.fieldId()))
                && Long.valueOf(0).equals(file.nullValueCounts().get(field.fieldId()));
    }
}
