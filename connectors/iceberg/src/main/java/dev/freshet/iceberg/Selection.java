package dev.freshet.iceberg;

import dev.freshet.plan.Column;
import org.apache.iceberg.FileScanTask;
import java.util.function.Function;
import dev.freshet.catalog.HiddenColumn;
import java.util.List;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import org.apache.iceberg.expressions.Expression;

/** Some of a table's rows, by their files. */
interface Selection {
    /** A plan with the scan's columns. Files in which no row passes the filter may be left out. */
    Plan plan(TaskReader reader, Plan.Scan scan, Expression filter);

    static Selection of(Function<Expression, List<FileScanTask>> tasks) {
        return (reader, scan, filter) -> reader.plan(tasks.apply(filter), scan);
    }

    static Selection of(List<FileScanTask> tasks) {
        return of(filter -> tasks);
    }

    default Selection plus(Selection other) {
        return (reader, scan, filter) -> Plans.union(scan.columns(), List.of(plan(reader, scan, filter), other.plan(reader, scan, filter)));
    }

    /** The rows that the other has too (SEMI) or lacks (ANTI), by their files and places. */
    default Selection matching(Plan.Join.Kind kind, Selection other) {
        return (reader, scan, filter) -> {
            Column file = HiddenColumn.BLOCK_NUMBER.column();
            Column place = HiddenColumn.BLOCK_OFFSET.column();
            Plan.Scan identities = new Plan.Scan(Plan.Scan.UNVERSIONED, scan.table(), Plans.zip(List.of(file, place), List.of(file.name(), place.name())));
            Plan rows = plan(reader, scan.with(file, file.name()).with(place, place.name()), filter);
            return Plans.select(Plans.matching(kind, rows, identities.columns(), other.plan(reader, identities, filter), identities.columns()), scan.columns());
        };
    }
}
