package dev.freshet.iceberg;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.function.BiFunction;

/** Some of a table's rows, put together from slices. */
interface Selection {
    /** A plan with the scan's columns. The function plans one slice. */
    Plan plan(Plan.Scan scan, BiFunction<Slice, Plan.Scan, Plan> reader);

    default Selection plus(Selection other) {
        return (scan, reader) -> Plans.union(scan.columns(), List.of(plan(scan, reader), other.plan(scan, reader)));
    }

    /** The rows that the other has too (SEMI) or lacks (ANTI), by their files and places. */
    default Selection matching(Plan.Join.Kind kind, Selection other) {
        return (scan, reader) -> {
            Column file = HiddenColumn.BLOCK_NUMBER.column();
            Column place = HiddenColumn.BLOCK_OFFSET.column();
            Plan.Scan identities = new Plan.Scan(
                    Plan.Scan.UNVERSIONED,
                    scan.table(),
                    Maps.zip(List.of(file, place), List.of(file.name(), place.name())));
            Plan rows = plan(scan.with(file, file.name()).with(place, place.name()), reader);
            return Plans.select(
                    Plans.matching(
                            kind, rows, identities.columns(), other.plan(identities, reader), identities.columns()),
                    scan.columns());
        };
    }
}
