package dev.freshet.storage.memory;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.DoomedRows;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What memory holds of one table: its recent changes, and if joins or updates look rows up in it, an arrangement of the columns that they use. */
public final class ResidentTable extends Resident<ResidentTable.Version> {
    /** Writers stop handing their changes over if so many commits pass in which nobody has asked for one. */
    private static final int MAX_UNASKED_COMMITS = 16;

    private static final String WRITTEN = HiddenColumn.WRITTEN.storedName();

    /** The table's rows at a version. They always have the version that wrote each. A compaction loses their numbers in DuckDB. */
    record Version(
            TableVersion at, Arrangement rows, @Nullable RowIds rowIds) {}

    private final MemoryBudget budget;
    private final TableDefinition table;
    private final ChangeLog log = new ChangeLog();
    private final Set<String> logged = ConcurrentHashMap.newKeySet();
    private final Set<String> arranged = ConcurrentHashMap.newKeySet();
    private final AtomicInteger unaskedCommits = new AtomicInteger();

    /** The version that the background is loading, if it is. */
    private volatile @Nullable TableVersion loading;

    private ResidentTable(MemoryBudget budget, TableDefinition table) {
        this.budget = budget;
        this.table = table;
        HiddenColumn.OF_LIVE_ROWS.forEach(column -> logged.add(column.storedName()));
        arranged.add(WRITTEN);
    }

    public static ResidentTable of(Snapshot snapshot, TableDefinition table) {
        if (table.isExternal()) {
            throw new Declined("it reads a table of another system");
        }
        // A writer's own changes may yet be rolled back, and their versions then given to others.
        if (snapshot.state().version(table.id()).version()
                > snapshot.store().state().version(table.id()).version()) {
            throw new Declined("a table has changes that are not committed");
        }
        MemoryBudget budget = snapshot.store().part(MemoryBudget.class);
        return budget.entry(
                snapshot.state(),
                table.id(),
                ResidentTable.class,
                known -> known.table.equals(table),
                () -> new ResidentTable(budget, table));
    }

    @Override
    public TableDefinition definition() {
        return table;
    }

    @Override
    public List<Held> held() {
        Version version = newest();
        return version == null ? List.of() : List.of(new Held(0, version.rows));
    }

    @Override
    public long bytes() {
        Version version = newest();
        return super.bytes()
                + log.bytes()
                + (version == null || version.rowIds == null
                        ? 0
                        : version.rowIds.gaps().bytes());
    }

    @Override
    public void drop() {
        super.drop();
        log.clear();
    }

    /**
     * Notes the columns of a scan that someone follows, so that the first load or read of a change has those of all.
     *
     * @param mayLookUp says that the follower may also need rows that have not changed
     */
    public void follow(Plan.Scan scan, boolean mayLookUp) {
        scan.stored().forEach((column, name) -> {
            if (LongForm.holds(column.type())) {
                logged.add(name);
                if (mayLookUp) {
                    arranged.add(name);
                }
            }
        });
    }

    private Plan.Scan scanOf(Set<String> names) {
        Plan.Scan all = table.scan();
        Map<Column, String> stored = new LinkedHashMap<>(all.stored());
        stored.values().retainAll(names);
        return new Plan.Scan(all.tableId(), all.table(), stored);
    }

    /** The stored names of the columns that a writer should hand over with its change, or none if nobody is likely to want that. */
    public Set<String> wantedOfAWrite() {
        boolean isWanted = newest() != null || loading != null || unaskedCommits.get() < MAX_UNASKED_COMMITS;
        return isWanted ? Set.copyOf(logged) : Set.of();
    }

    /** Takes the change of a commit. The columns include those that {@link #wantedOfAWrite} gave, and the version that removed each row, or 0. */
    public void committed(TableVersion from, TableVersion to, List<String> names, Batch rows) {
        unaskedCommits.incrementAndGet();
        try {
            log.add(from, to, names, rows);
            budget.grew();
        } catch (Declined | ArithmeticException tooLarge) {
            // Whoever needs this change will ask DuckDB, and be declined there.
            drop();
        }
    }

    /** The net change from an earlier version to the snapshot's, with at least these columns. */
    public TableChange change(Snapshot snapshot, TableVersion from, List<String> names, Effort effort) {
        TableVersion now = snapshot.state().version(table.id());
        if (now.changesSince(from) > effort.changedRows()) {
            throw new Declined("more than " + effort.changedRows() + " rows of a table have changed");
        }
        if (!logged.containsAll(names)) {
            throw new Declined("it uses an array, a tuple, a map or an aggregate's state");
        }
        unaskedCommits.set(0);
        return log.since(snapshot, from, now, names, () -> scanOf(logged));
    }

    private @Nullable Version newestWith(Collection<String> names) {
        Version version = newest();
        return version != null && version.rows.names().containsAll(names) ? version : null;
    }

    /** Whatever version there is with these columns, for estimates. */
    public Optional<Arrangement> any(Collection<String> names) {
        return Optional.ofNullable(newestWith(names)).map(Version::rows);
    }

    /** The same, but the table is loaded if need be. That is for the background, which finds out what a plan needs by running it. */
    public Arrangement anyOrLoad(Store store, Collection<String> names, Cancellation cancellation) {
        use();
        if (newestWith(names) == null) {
            require(names);
            load(store, cancellation);
        }
        return any(names).orElseThrow(MemoryBudget::full);
    }

    /** Has the next load bring these columns too, whoever causes it. */
    void want(Collection<String> names) {
        follow(scanOf(Set.copyOf(names)), true);
    }

    private void require(Collection<String> names) {
        if (!arranged.containsAll(names)) {
            want(names);
            if (!arranged.containsAll(names)) {
                throw new Declined("it uses an array, a tuple, a map or an aggregate's state");
            }
        }
    }

    /** The snapshot's rows, with at least these columns. A large table that is not here is declined, and loaded for a later statement. */
    Version at(Snapshot snapshot, Collection<String> names) {
        use();
        TableVersion now = snapshot.state().version(table.id());
        Predicate<Version> fits =
                version -> version.at.hasRowsOf(now) && version.rows.names().containsAll(names);
        Version known = find(fits);
        if (known != null) {
            return known;
        }
        require(names);
        return exclusively(() -> {
            Version found = find(fits);
            return found != null ? found : broughtUp(snapshot, names);
        });
    }

    private Version broughtUp(Snapshot snapshot, Collection<String> names) {
        TableVersion now = snapshot.state().version(table.id());
        Version last = newestWith(names);
        if (last != null && last.at.version() > now.version()) {
            throw new Declined("memory has moved past this snapshot");
        }
        boolean isSmall = now.rows() <= Effort.STATEMENT.loadedRows();
        try {
            if (last != null) {
                return advance(last, snapshot, Effort.STATEMENT);
            }
        } catch (Declined declined) {
            if (!isSmall) {
                throw declined;
            }
        }
        if (!isSmall) {
            budget.request(this, cancellation -> anyOrLoad(snapshot.store(), names, cancellation));
            throw new Declined("a table is not in memory yet");
        }
        Version loaded = keep(read(snapshot));
        budget.grew();
        return loaded;
    }

    /** Whether the rows are here with these columns and their numbers in DuckDB. */
    boolean canLocate(Collection<String> names) {
        Version version = newestWith(names);
        return version != null && version.rowIds != null;
    }

    /** Has the background make that so, with an index on the first of the columns. */
    void prepareToLocate(Store store, List<String> names) {
        budget.request(this, cancellation -> {
            if (!canLocate(names)) {
                require(names);
                load(store, cancellation);
            }
            any(names)
                    .ifPresent(rows ->
                            new ArrangedTable(rows, budget.indexes(Effort.BACKGROUND), 0).prepare(names.subList(0, 1)));
        });
    }

    private Version advance(Version last, Snapshot snapshot, Effort effort) {
        List<String> names = last.rows.names();
        TableChange change = change(snapshot, last.at, names, effort);
        List<Integer> own = IntStream.range(0, names.size()).boxed().toList();
        int[] removed = change.removed().size() == 0
                ? new int[0]
                : new ArrangedTable(
                                last.rows,
                                budget.indexes(effort),
                                Math.max(Effort.MAX_SCANNED_ROWS, effort.indexedRows()))
                        .positionsOf(change.removed().select(own));
        Arrangement rows = last.rows.changed(removed, change.added().select(own));
        Version next = keep(
                new Version(snapshot.state().version(table.id()), rows, rows.follows(last.rows) ? last.rowIds : null));
        budget.grew();
        return next;
    }

    private Version read(Snapshot snapshot) {
        TableVersion now = snapshot.state().version(table.id());
        Plan.Scan scan = scanOf(arranged);
        int width = scan.columns().size();
        Arrangement[] gaps = {
            Arrangement.empty(
                    new Plan.Scan(scan.tableId(), scan.table(), Map.of(DoomedRows.ROW_ID, DoomedRows.ROW_ID.name())))
        };
        Arrangement rows = budget.load(
                scan,
                now.rows(),
                sink -> snapshot.transaction().scan(DoomedRows.withRowId(scan, DoomedRows.ROW_ID), batch -> {
                    LongVector gap = batch.column(width)
                            .zip(LongVector.sequence(gaps[0].size(), batch.size()), (id, position) -> id - position);
                    gaps[0] = gaps[0].appending(Batch.of(batch.size(), List.of(gap)));
                    sink.accept(batch.derive(width, Batch::column));
                }));
        if (rows.size() != now.rows()) {
            throw new IllegalStateException(table.name() + " has other rows than its version counts");
        }
        return new Version(now, rows, new RowIds(gaps[0]));
    }

    /** An arrangement that lacks a column goes first, so that both need not fit. The new one gets its indexes again. */
    private void load(Store store, Cancellation cancellation) {
        List<List<String>> keys =
                held().stream().flatMap(old -> old.rows().keys().stream()).toList();
        try (Snapshot snapshot = store.read(cancellation)) {
            if (!snapshot.schema().holds(table)) {
                throw new Declined("a definition has changed meanwhile");
            }
            loading = snapshot.state().version(table.id());
            super.drop();
            Version loaded = read(snapshot);
            keys.forEach(key -> new ArrangedTable(loaded.rows, budget.indexes(Effort.BACKGROUND), 0).prepare(key));
            install(() -> keep(loaded));
            budget.grew();
        } finally {
            loading = null;
        }
        catchUp(store, cancellation);
    }

    boolean lags(State state) {
        Version last = newest();
        TableVersion at = last == null ? loading : last.at;
        return at != null && at.version() < state.version(table.id()).version();
    }

    /** Brings the arrangement up to date before the history that it needs is forgotten. One that cannot follow is dropped. */
    void catchUp(Store store, Cancellation cancellation) {
        try (Snapshot snapshot = store.read(cancellation)) {
            TableVersion awaited = loading;
            if (!snapshot.schema().holds(table) || !lags(snapshot.state())) {
                return;
            }
            if (awaited != null) {
                // The change waits in the log for the load to end.
                change(snapshot, awaited, List.copyOf(arranged), Effort.BACKGROUND);
                return;
            }
            install(() -> {
                Version last = newest();
                if (last != null && lags(snapshot.state())) {
                    advance(last, snapshot, Effort.BACKGROUND);
                }
            });
        } catch (Declined declined) {
            super.drop();
        }
    }

    /** Keeps the arrangements of all tables following their commits, off the writers' threads. */
    public static void followCommits(Store store, Tasks tasks, MemoryBudget budget) {
        Task task = tasks.add("Following tables in memory", Tasks.PROMPT, () -> {
            for (Resident<?> resident : budget.residents()) {
                if (resident instanceof ResidentTable table && table.lags(store.state())) {
                    table.catchUp(store, tasks.closing());
                }
            }
        });
        store.listeners().onChange(List.of(State::versions), task::wake);
    }
}
