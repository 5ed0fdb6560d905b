package dev.freshet.iceberg.kind;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.connector.RemoteTarget;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An Iceberg table as the target of one run. The view's cursor commits with the rows, in the summary of their snapshot. */
final class IcebergTarget implements RemoteTarget {
    private static final String WRITER = "writer";

    /** The marks of the last snapshot that the view appended, and of its cursor. */
    private static final String SNAPSHOT = "snapshot";

    private static final String CURSOR = "cursor";

    /** The versions of all tables in the backup that the view came from, until the target has been compared with them. */
    private static final String RESTORED = "restored";

    private final TableDefinition table;
    private final IcebergTable iceberg;
    private final RefreshableView view;
    private final String writer;
    private final @Nullable TargetCursor inSnapshots;
    private final @Nullable TargetCursor cursor;
    private @Nullable IcebergWriter staged;

    IcebergTarget(Snapshot snapshot, RefreshableView view, TableDefinition table) {

        this.table = table;
        this.iceberg = SeenTables.in(snapshot).of(table);
        this.view = view;
        Map<String, String> marks = snapshot.state().marks(view.id());
        this.writer = marks.getOrDefault(WRITER, "");
        List<IcebergSnapshot> ancestors = iceberg.ancestors();
        inSnapshots = TargetCursor.among(ancestors, writer).orElse(null);
        boolean mayHaveExpired = inSnapshots == null && !isWhole(ancestors, TargetCursor.copy(iceberg, writer));
        // ClickHouse's OPTIMIZE writes the history anew, with the same ids and with neither cursors nor properties.
        boolean wasRewritten = inSnapshots == null
                && ancestors.stream().anyMatch(each -> Long.toString(each.id()).equals(marks.get(SNAPSHOT)));
        cursor = wasRewritten
                ? TargetCursor.parse(marks.get(CURSOR), writer).orElse(null)
                : mayHaveExpired ? TargetCursor.afterExpiry(iceberg, writer).orElse(null) : inSnapshots;
        RunResult last = snapshot.state().runs(view.id()).result();
        if (mayHaveExpired
                && cursor == null
                && last != null
                && last.targetId() == table.id()
                && last.cursors().values().stream().anyMatch(read -> read.version() > 0)) {
            throw new QueryException(
                    ABORTED,
                    "The cursor of %s is gone from %s: its snapshot has expired, and the table's property %s was removed. Nothing was appended. To append everything again, create the view anew"
                            .formatted(view.name(), table.name(), TargetCursor.property(writer)));
        }
    }

    /** With the whole history at hand, no cursor means no rows of this view, as after a rollback. */
    private static boolean isWhole(List<IcebergSnapshot> ancestors, Optional<TargetCursor> copy) {
        if (ancestors.isEmpty()) {
            return copy.isEmpty();
        }
        IcebergSnapshot root = ancestors.get(ancestors.size() - 1);
        // A rollback keeps the first snapshot. A table that was replaced, and then had its past expired, has another.
        return root.parent() == IcebergSnapshot.NONE
                && copy.map(TargetCursor::root).map(first -> first == root.id()).orElse(true);
    }

    /** Notes for each view that has written to Iceberg which versions the backup has, to be compared with its target. */
    static State markRestored(State saved) {
        Map<String, String> versions = new TreeMap<>();
        saved.versions().forEach((id, version) -> versions.put(id.toString(), Long.toString(version.version())));
        State state = saved;
        for (Definition view : saved.schema().withDetached()) {
            Map<String, String> marks = saved.marks(view.id());
            if (view instanceof RefreshableView && marks.containsKey(WRITER) && !marks.containsKey(RESTORED)) {
                state = state.withMark(view.id(), RESTORED, StoredForms.write(versions));
            }
        }
        return state;
    }

    /** For a target that is new to the view, or after a restore, this makes a commit of its own. */
    static void prepare(Store store, Function<Schema, RefreshableView> named, Cancellation cancellation) {
        State state = store.state();
        RefreshableView view = named.apply(state.schema());
        Map<String, String> marks = state.marks(view.id());
        if (marks.isEmpty() || marks.containsKey(RESTORED)) {
            try (Write write = store.write(schema -> List.of(named.apply(schema)), cancellation)) {
                prepare(write, named.apply(write.schema()));
                write.commit();
            }
        }
    }

    /** Gives the view its identity, which must be stored before a cursor names it, or compares a restored view with its target. */
    private static void prepare(Write write, RefreshableView view) {
        Map<String, String> marks = new HashMap<>(write.state().marks(view.id()));
        String restored = marks.remove(RESTORED);
        if (restored != null) {
            // Later writes give the lost versions' numbers to other rows, so the present versions do not tell.
            TableDefinition target = write.schema().writable(view.name());
            Map<String, String> versions = StoredForms.marks(restored);
            new IcebergTarget(write, view, target).cursors().forEach((id, read) -> {
                if (read.version() > Long.parseLong(versions.getOrDefault(id.toString(), "0"))) {
                    throw RemoteTarget.ahead(target);
                }
            });
        }
        marks.computeIfAbsent(WRITER, key -> UUID.randomUUID().toString());
        write.change(state -> state.withMarks(view.id(), marks));
    }

    @Override
    public SortedMap<Long, TableVersion> cursors() {
        return cursor == null ? new TreeMap<>() : cursor.sources();
    }

    @Override
    public boolean holds(Timing.Run run, SortedMap<Long, TableVersion> sources) {
        if (view.replaces() || cursor == null || moves(sources)) {
            return false;
        }
        Timing.Run last = cursor.run();
        // A database that was restored numbers its runs from the backup's, and may come to a slot that is filled.
        return view.refresh().every()
                ? last.slot() == run.slot()
                        && (last.id() == run.id() || (last.id() > run.id() && run.time() == run.slot()))
                : last.id() == run.id();
    }

    private boolean moves(SortedMap<Long, TableVersion> sources) {
        return sources.entrySet().stream()
                .anyMatch(source -> source.getValue().version()
                        != cursors()
                                .getOrDefault(source.getKey(), TableVersion.NEW)
                                .version());
    }

    @Override
    public long stage(Write write, Analyzer analyzer, Plan rows) {
        staged = new IcebergWriter(write, table, iceberg, analyzer, rows);
        return staged.rows();
    }

    private long root() {
        List<IcebergSnapshot> ancestors = iceberg.ancestors();
        return ancestors.isEmpty()
                ? IcebergSnapshot.NONE
                : ancestors.get(ancestors.size() - 1).id();
    }

    /** A run that changes no row and moves no cursor adds no snapshot. */
    @Override
    public void commit(Write write, Timing.Run run, SortedMap<Long, TableVersion> sources) {
        boolean removes = view.replaces()
                && iceberg.ancestors().stream()
                        .limit(1)
                        .anyMatch(head -> !"0".equals(head.summary().get("total-records")));
        if (staged != null && (staged.rows() > 0 || moves(sources) || removes)) {
            if (writer.isEmpty()) {
                throw new QueryException(
                        ABORTED, "The target of " + view.name() + " was replaced as the run began. Try again");
            }
            String next = new TargetCursor(writer, view.name().toString(), run, sources, cursors(), root()).text();
            long committed = staged.commit(
                    view.replaces(),
                    Map.of(TargetCursor.KEY, next),
                    Map.of(TargetCursor.property(writer), next),
                    ancestors ->
                            Objects.equals(TargetCursor.among(ancestors, writer).orElse(null), inSnapshots));
            Map<String, String> marks = Map.of(WRITER, writer, SNAPSHOT, Long.toString(committed), CURSOR, next);
            write.change(state -> state.withMarks(view.id(), marks));
        }
    }
}
