package dev.freshet.iceberg;

import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a snapshot that lie in some of its data files.
 *
 * @param after is an earlier snapshot, if the files are all those appended since then
 * @param only are the files, or null for all but those of {@code except}
 */
record Slice(long snapshot, long after, @Nullable List<FileScanTask> only, Set<String> except) implements Selection {
    static Slice of(long snapshot, List<FileScanTask> tasks) {
        return new Slice(snapshot, IcebergSnapshot.NONE, tasks, Set.of());
    }

    @Override
    public Plan plan(Plan.Scan scan, BiFunction<Slice, Plan.Scan, Plan> reader) {
        return snapshot == IcebergSnapshot.NONE || (only != null && only.isEmpty())
                ? Plans.empty(scan.columns())
                : reader.apply(this, scan);
    }

    /** The function gives those of a whole snapshot. */
    List<FileScanTask> tasks(LongFunction<List<FileScanTask>> all) {
        return only != null
                ? only
                : all.apply(snapshot).stream()
                        .filter(task -> !except.contains(task.file().location()))
                        .toList();
    }
}
