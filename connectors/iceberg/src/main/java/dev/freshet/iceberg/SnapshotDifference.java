package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergChange;
import dev.freshet.iceberg.client.IcebergRows;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.plan.Plan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** The rows that came and went between a snapshot and the current one: the difference in data files and delete files. */
record SnapshotDifference(
        IcebergRows kept,
        @Nullable IcebergRows removed,
        @Nullable IcebergRows added) implements IcebergChange {
    static IcebergChange of(LoadedTable lake, long start, boolean byIdentity) {
        if (start == lake.head()) {
            return new SnapshotDifference(lake.rows(), null, null);
        }
        if (start == IcebergSnapshot.NONE) {
            return new SnapshotDifference(lake.rows(IcebergSnapshot.NONE), null, lake.rows());
        }
        List<IcebergSnapshot> ancestors = lake.ancestors();
        Deque<IcebergSnapshot> between = new ArrayDeque<>(ancestors.subList(
                0, ancestors.stream().map(IcebergSnapshot::parent).toList().indexOf(start) + 1));
        boolean descends = !between.isEmpty();
        // Where only values count, a snapshot before a compaction and the one after it stand for each other.
        long from = start;
        while (!byIdentity && !between.isEmpty() && between.getLast().isRewrite()) {
            from = between.removeLast().id();
        }
        while (!byIdentity && !between.isEmpty() && between.getFirst().isRewrite()) {
            between.removeFirst();
        }
        if (!descends || !lake.retains(from)) {
            throw new QueryException(
                    FILE_DOESNT_EXIST, "The Iceberg snapshot %d has expired, or was rolled back".formatted(start));
        }
        if (between.isEmpty()) {
            return new SnapshotDifference(lake.rows(), null, null);
        }

        if (between.stream().allMatch(each -> each.isAppend() || (each.isRewrite() && !byIdentity))) {
            List<FileScanTask> added = lake.appendedAfter(from);
            return new SnapshotDifference(
                    lake.rows(from),
                    null,
                    added.isEmpty() ? null : lake.rows(new Slice(lake.head(), from, added, Set.of())));
        }
        return ofFiles(lake, from, between.getFirst().id());
    }

    /** A file in both snapshots whose delete files differ is read under each, and compared by the places of its rows. */
    private static IcebergChange ofFiles(LoadedTable lake, long from, long to) {
        Map<Entry, FileScanTask> before = byEntry(lake.tasks(from, Expressions.alwaysTrue()));
        Map<Entry, FileScanTask> after = byEntry(lake.tasks(to, Expressions.alwaysTrue()));
        List<FileScanTask> gone = before.values().stream()
                .filter(task -> !after.containsKey(Entry.of(task)))
                .toList();
        List<FileScanTask> come = after.values().stream()
                .filter(task -> !before.containsKey(Entry.of(task)))
                .toList();
        List<Entry> changed = before.keySet().stream()
                .filter(file ->
                        after.containsKey(file) && !deletes(before.get(file)).equals(deletes(after.get(file))))
                .toList();
        Selection was = Slice.of(from, changed.stream().map(before::get).toList());
        Selection is = Slice.of(to, changed.stream().map(after::get).toList());
        Set<String> touched = Stream.concat(come.stream().map(Entry::of), changed.stream())
                .map(Entry::location)
                .collect(Collectors.toSet());
        boolean mayRevive =
                changed.stream().anyMatch(file -> !deletes(after.get(file)).containsAll(deletes(before.get(file))));
        Selection kept = new Slice(to, IcebergSnapshot.NONE, null, touched)
                .plus(mayRevive ? is.matching(Plan.Join.Kind.SEMI, was) : is);
        Selection added =
                mayRevive ? Slice.of(to, come).plus(is.matching(Plan.Join.Kind.ANTI, was)) : Slice.of(to, come);
        return new SnapshotDifference(
                lake.rows(kept),
                gone.isEmpty() && changed.isEmpty()
                        ? null
                        : lake.rows(Slice.of(from, gone).plus(was.matching(Plan.Join.Kind.ANTI, is))),
                come.isEmpty() && !mayRevive ? null : lake.rows(added));
    }

    private record Entry(
            String location,
            @Nullable Long offset,
            @Nullable Long sequence) {
        static Entry of(FileScanTask task) {
            return new Entry(task.file().location(), null, task.file().dataSequenceNumber());
        }
    }

    private static Map<Entry, FileScanTask> byEntry(List<FileScanTask> tasks) {
        Map<Entry, FileScanTask> files = new LinkedHashMap<>();
        Set<String> locations = new HashSet<>();
        for (FileScanTask task : tasks) {
            files.put(Entry.of(task), task);
            if (!locations.add(task.file().location())) {
                throw Failures.unsupported("Following an Iceberg table that lists the file "
                        + task.file().location() + " twice");
            }
        }
        return files;
    }

    private static Set<Entry> deletes(@Nullable FileScanTask task) {
        return requireNonNull(task).deletes().stream()
                .map(file -> new Entry(file.location(), file.contentOffset(), file.dataSequenceNumber()))
                .collect(Collectors.toSet());
    }
}
