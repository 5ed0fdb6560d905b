package dev.freshet.external.iceberg;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.external.iceberg.client.IcebergSnapshot;
import dev.freshet.external.iceberg.client.IcebergTable;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.TargetColumns;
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

/**
 * The Iceberg target of one run. The run commits there first, and then at home. So where it stands is always read from the
 * target, which is right whichever of the two commits was the last to happen.
 */
public final class IcebergTarget {
    private static final String WRITER = "writer";

    /** The marks of the last snapshot that the view appended, and of its cursor. */
    private static final String SNAPSHOT = "snapshot";

    private static final String CURSOR = "cursor";

    /** The versions of all tables in the backup that the view came from, until the target has been compared with them. */
    private static final String RESTORED = "restored";

    private final TableDefinition table;
    private final IcebergTable lake;
    private final ViewDefinition view;
    private final String writer;
    private final @Nullable TargetCursor inSnapshots;
    private final @Nullable TargetCursor cursor;
    private @Nullable IcebergWriter staged;

    public IcebergTarget(Snapshot snapshot, ViewDefinition view, TableDefinition table) {
        requireWritable(view, table);
        this.table = table;
        this.lake = snapshot.lakes().of(table);
        this.view = view;
        Map<String, String> marks = snapshot.state().marks(view.id());
        this.writer = marks.getOrDefault(WRITER, "");
        List<IcebergSnapshot> ancestors = lake.ancestors();
        inSnapshots = TargetCursor.among(ancestors, writer).orElse(null);
        boolean mayHaveExpired = inSnapshots == null && !isWhole(ancestors, TargetCursor.copy(lake, writer));
        // ClickHouse's OPTIMIZE writes the history anew, with the same ids and with neither cursors nor properties.
        boolean wasRewritten = inSnapshots == null
                && ancestors.stream().anyMatch(each -> Long.toString(each.id()).equals(marks.get(SNAPSHOT)));
        cursor = wasRewritten
                ? TargetCursor.parse(marks.get(CURSOR), writer).orElse(null)
                : mayHaveExpired ? TargetCursor.afterExpiry(lake, writer).orElse(null) : inSnapshots;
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

    public static void requireWritable(ViewDefinition view, TableDefinition table) {
        if (table.isIceberg() && view.refreshClause().lookback() != null) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "LOOKBACK cannot replace a part of the Iceberg table " + table.name());
        }
    }

    public static State markRestored(State saved, ViewDefinition view) {
        Map<String, String> marks = new HashMap<>(saved.marks(view.id()));
        if (!marks.containsKey(WRITER)) {
            return saved;
        }
        Map<String, String> versions = new TreeMap<>();
        saved.versions().forEach((id, version) -> versions.put(id.toString(), Long.toString(version.version())));
        marks.putIfAbsent(RESTORED, StoredForms.write(versions));
        return saved.withMarks(view.id(), marks);
    }

    /** To be called before each run. For an Iceberg target that is new to the view, or after a restore, it makes a commit of its own. */
    public static void getReady(Store store, Function<Schema, ViewDefinition> named, Cancellation cancellation) {
        State state = store.state();
        ViewDefinition view = named.apply(state.schema());
        Map<String, String> marks = state.marks(view.id());
        if (state.schema().writable(view.name()).isIceberg() && (marks.isEmpty() || marks.containsKey(RESTORED))) {
            try (Write write = store.write(schema -> List.of(named.apply(schema)), cancellation)) {
                getReady(write, named.apply(write.schema()));
                write.commit();
            }
        }
    }

    /** Gives the view its identity, which must be stored before a cursor names it, or compares a restored view with its target. */
    private static void getReady(Write write, ViewDefinition view) {
        Map<String, String> marks = new HashMap<>(write.state().marks(view.id()));
        String restored = marks.remove(RESTORED);
        if (restored != null) {
            // Later writes give the lost versions' numbers to other rows, so the present versions do not tell.
            TableDefinition target = write.schema().writable(view.name());
            Map<String, String> versions = StoredForms.marks(restored);
            new IcebergTarget(write, view, target).cursors().forEach((id, read) -> {
                if (read.version() > Long.parseLong(versions.getOrDefault(id.toString(), "0"))) {
                    throw ahead(target);
                }
            });
        }
        marks.computeIfAbsent(WRITER, key -> UUID.randomUUID().toString());
        write.change(state -> state.withMarks(view.id(), marks));
    }

    public static QueryException ahead(TableDefinition target) {
        return new QueryException(
                ABORTED,
                "%s has rows that this database lacks, as after a restore. Nothing was appended. Roll the target back, or create the view anew"
                        .formatted(target.name()));
    }

    /** The views that append a table's new rows to an Iceberg table. */
    public static List<ViewDefinition> readers(Schema schema, TableDefinition source) {
        return Attachments.readers(schema, source).stream()
                .filter(ViewDefinition.class::isInstance)
                .map(ViewDefinition.class::cast)
                .filter(view -> hasLake(schema, view))
                .toList();
    }

    private static boolean hasLake(Schema schema, ViewDefinition view) {
        try {
            return schema.writable(view.name()).isIceberg();
        } catch (QueryException targetIsGone) {
            return false;
        }
    }

    /** Asks the targets of those views how far each has read the table, and gives the versions by view. */
    public static Map<Long, Long> progress(Snapshot snapshot, TableDefinition source) {
        Map<Long, Long> progress = new TreeMap<>();
        for (ViewDefinition view : readers(snapshot.schema(), source)) {
            IcebergTarget target = new IcebergTarget(snapshot, view, snapshot.schema().writable(view.name()));
            progress.put(
                    view.id(),
                    target.cursors().getOrDefault(source.id(), TableVersion.NEW).version());
        }
        return progress;
    }

    public SortedMap<Long, TableVersion> cursors() {
        return cursor == null ? new TreeMap<>() : cursor.sources();
    }

    /** Whether an earlier attempt at the run appended its rows, though it may never have learnt so. */
    public boolean holds(Timing.Run run, SortedMap<Long, TableVersion> sources) {
        if (replaces() || cursor == null || moves(sources)) {
            return false;
        }
        Timing.Run last = cursor.run();
        // A database that was restored numbers its runs from the backup's, and may come to a slot that is filled.
        return view.refreshClause().every()
                ? last.slot() == run.slot()
                        && (last.id() == run.id() || (last.id() > run.id() && run.time() == run.slot()))
                : last.id() == run.id();
    }

    private boolean replaces() {
        return view.refreshClause().mode() == RefreshClause.Mode.REPLACE;
    }

    private boolean moves(SortedMap<Long, TableVersion> sources) {
        return sources.entrySet().stream()
                .anyMatch(source -> source.getValue().version()
                        != cursors()
                                .getOrDefault(source.getKey(), TableVersion.NEW)
                                .version());
    }

    /** Returns the number of rows. */
    public long stage(Write write, Analyzer analyzer, Plan rows) {
        Map<String, Column> selected = new HashMap<>();
        rows.columns().forEach(column -> selected.put(column.name(), column));
        Plan own =
                TargetColumns.asSelected(rows, table).withoutWrapping(selected).complete(table, analyzer);
        if (!view.expectations().isEmpty()) {
            // The gates read the new rows in the table's place.
            Plan.Scan block =
                    write.transaction().materialize(TableWriter.stamp(own, Expressions.literal(Long.MAX_VALUE)));
            Map<String, Column> byName = new HashMap<>();
            Maps.zip(block.columns(), List.copyOf(table.scan().stored().values()))
                    .forEach((column, name) -> byName.put(name, column));
            staged = new IcebergWriter(write, table, lake, analyzer, Plans.select(block, own.columns()));
            write.transaction()
                    .virtualTables()
                    .put(
                            table.storedName(),
                            (scan, conditions) -> Plans.project(
                                    block,
                                    Maps.zip(
                                            scan.columns(),
                                            scan.stored().values().stream()
                                                    .map(byName::get)
                                                    .toList())));
        } else {
            staged = new IcebergWriter(write, table, lake, analyzer, own);
        }
        return staged.rows();
    }

    /** For a run that has nothing to append, whose gates must not take the table's rows for its own. */
    public void stageNothing(Write write) {
        write.transaction().virtualTables().put(table.storedName(), (scan, conditions) -> Plans.empty(scan.columns()));
    }

    private long root() {
        List<IcebergSnapshot> ancestors = lake.ancestors();
        return ancestors.isEmpty()
                ? IcebergSnapshot.NONE
                : ancestors.get(ancestors.size() - 1).id();
    }

    /** A run that changes no row and moves no cursor adds no snapshot. */
    public void commit(Write write, Timing.Run run, SortedMap<Long, TableVersion> sources) {
        boolean removes = replaces()
                && lake.ancestors().stream()
                        .limit(1)
                        .anyMatch(head -> !"0".equals(head.summary().get("total-records")));
        if (staged != null && (staged.rows() > 0 || moves(sources) || removes)) {
            if (writer.isEmpty()) {
                throw new QueryException(
                        ABORTED, "The target of " + view.name() + " was replaced as the run began. Try again");
            }
            String next = new TargetCursor(writer, view.name().toString(), run, sources, cursors(), root()).text();
            long committed = staged.commit(
                    replaces(),
                    Map.of(TargetCursor.KEY, next),
                    Map.of(TargetCursor.property(writer), next),
                    ancestors ->
                            Objects.equals(TargetCursor.among(ancestors, writer).orElse(null), inSnapshots));
            Map<String, String> marks = Map.of(WRITER, writer, SNAPSHOT, Long.toString(committed), CURSOR, next);
            write.change(state -> state.withMarks(view.id(), marks));
        }
    }
}
