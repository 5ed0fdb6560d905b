package dev.freshet.view.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.State;
import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.incremental.Pending;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.memory.Effort;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.Resident;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.KnownChanges;
import dev.freshet.view.managed.Lag;
import dev.freshet.view.managed.ViewRead;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The managed views in memory, as reads and refreshes use them. These are the views' rows, not queries' results: each query is still evaluated. */
public final class ResidentViews implements KnownChanges {
    /** A stage with more rows is read only through an index, since DuckDB scans on all cores. */
    private static final int MAX_SCANNED_ROWS = 2_500_000;

    /** A smaller change is left to the next reader, for whom it takes a fraction of a millisecond. */
    private static final int MIN_FOLLOWED_ROWS = 256;

    /** The background keeps a view up to date only if it was used this lately. */
    private static final Duration MAX_FOLLOWED_IDLE_TIME = Duration.ofSeconds(10);

    /** Over fewer rows a refresh is quick in DuckDB too, so it brings no view into memory. */
    private static final long MIN_SOURCE_ROWS = 200_000;

    private final Store store;
    private final MemoryBudget budget;

    public ResidentViews(Store store, Tasks tasks, MemoryBudget budget) {
        this.store = store;
        this.budget = budget;
        Task follower = tasks.add("Following views in memory", Tasks.PROMPT, () -> follow(tasks.closing()));
        store.listeners().onChange(List.of(State::versions), follower::wake);
    }

    private ResidentView entry(CompiledView view, State state) {
        return budget.entry(
                state,
                view.id(),
                ResidentView.class,
                known -> known.layout.view.equals(view),
                () -> new ResidentView(new ViewLayout(view, state.schema()), budget));
    }

    private @Nullable ResidentView find(CompiledView view) {
        ResidentView known = budget.find(view.id(), ResidentView.class);
        return known != null && known.layout.view.equals(view) ? known : null;
    }

    /** Chooses as {@link ViewRead#choose} does. But where memory has kept up with the tables, it does not matter how far the storage lags. */
    public ViewRead choose(CompiledView view, State state, QuerySettings.ReadMode mode) {
        ResidentView resident = mode == QuerySettings.ReadMode.AUTO ? find(view) : null;
        return ViewRead.choose(
                view,
                state,
                resident != null && (resident.isAt(state) || resident.isNear(state))
                        ? QuerySettings.ReadMode.HYBRID
                        : mode);
    }

    /** A stage of the view or of one below it, as of the snapshot. */
    public MemoryTable stage(Snapshot snapshot, ViewRead read, String table) {
        ResidentView resident = entry(read.view(), snapshot.state());
        if (read.route() == ViewRead.Route.STORED
                || (resident.layout.isRemote && read.route() != ViewRead.Route.FRESH)) {
            throw new Declined(
                    read.route() == ViewRead.Route.STORED
                            ? "it asks for stale rows"
                            : "it reads a table of another system");
        }
        return new ArrangedTable(
                resident.stage(snapshot, read, table), budget.indexes(Effort.STATEMENT), MAX_SCANNED_ROWS);
    }

    private void follow(Cancellation cancellation) {
        for (Resident<?> resident : budget.residents()) {
            ViewVersion last = resident instanceof ResidentView view ? view.newest() : null;
            if (last != null
                    && resident instanceof ResidentView view
                    && view.timeSinceUse().compareTo(MAX_FOLLOWED_IDLE_TIME) < 0
                    && last.lagBehind(store.state()) >= MIN_FOLLOWED_ROWS
                    && view.isNear(store.state())) {
                try (Snapshot snapshot = store.read(cancellation)) {
                    if (view.layout.view.isValidIn(snapshot.schema())) {
                        view.advanced(snapshot);
                    }
                } catch (Declined declined) {
                    view.warmUpWhole(store);
                }
            }
        }
    }

    @Override
    public Optional<List<Known>> of(Write write, CompiledView view) {
        State state = write.state();
        Lag lag = Lag.of(view, state);
        boolean isWorthIt = lag.sourceRows() >= MIN_SOURCE_ROWS
                && (!view.readsOnlyChanges()
                        || requireNonNull(lag.checkpoint()).stageRows().stream()
                                .anyMatch(rows -> rows > Effort.STATEMENT.loadedRows()));
        if (!view.below().isEmpty()
                || !(view.view() instanceof ManagedView)
                || (find(view) == null && !(isWorthIt && budget.isOn()))) {
            return Optional.empty();
        }
        ResidentView resident;
        try {
            resident = entry(view, state);
        } catch (Declined declined) {
            return Optional.empty();
        }
        Optional<List<Known>> known = Optional.empty();
        try {
            ViewVersion now = resident.advanced(write);
            known = resident.base(state).map(base -> changes(write, resident.layout, base, now));
            if (known.isPresent() || view.staged().isRepeatable()) {
                write.afterCommit(() -> resident.rebase(write.state(), now));
                resident.keepAlive();
                return known;
            }
        } catch (Declined declined) {
            System.getLogger(ResidentViews.class.getName())
                    .log(System.Logger.Level.DEBUG, "A refresh runs in DuckDB, as " + declined.reason());
        }
        if (isWorthIt && resident.layout.canAdvance && lag.pendingRows() <= Effort.STATEMENT.changedRows()) {
            write.afterCommit(() -> resident.warmUpWhole(store));
        }
        return known;
    }

    private static List<Known> changes(Write write, ViewLayout layout, ViewVersion base, ViewVersion now) {
        List<Known> changes = new ArrayList<>();
        for (ViewLayout.Part part : layout.parts) {
            Stage stage = part.stage();
            Arrangement rows = now.stage(part.table());
            Arrangement stored = base.stage(part.table());
            Arrangement.Difference difference = rows.since(stored);
            if (difference.removed().size() == stored.size() && stored.size() > 0) {
                changes.add(new Known(
                        Pending.replacing(
                                stage,
                                write.transaction()
                                        .planOf(difference.added(), stage.scan().columns())),
                        rows.size()));
                continue;
            }
            Plan added =
                    write.transaction().planOf(difference.added(), stage.scan().columns());
            // The order of the stored rows is among the keys, as DuckDB prunes by it.
            List<Column> keys = Lists.concat(stage.order(), stage.identity()).stream()
                    .distinct()
                    .toList();
            Batch removed = difference
                    .removed()
                    .select(keys.stream().map(stage.scan().columns()::indexOf).toList());
            changes.add(
                    new Known(Pending.of(stage, keys, write.transaction().planOf(removed, keys), added), rows.size()));
        }
        return changes;
    }

    @Override
    public boolean isWorthKeeping(CompiledView view, State state) {
        ResidentView resident = find(view);
        return resident != null && resident.isLarge() && resident.isNear(state);
    }

    @Override
    public void rebuilding(Write write, CompiledView view) {
        write.afterCommit(() -> budget.residents().forEach(resident -> {
            if (resident instanceof ResidentView held
                    && held.layout.views.stream().anyMatch(each -> each.id() == view.id())) {
                boolean wasLarge = held.isLarge();
                boolean wasUsed = held.newest() != null;
                held.drop();
                if (wasUsed && (wasLarge || Lag.of(view, write.state()).sourceRows() >= MIN_SOURCE_ROWS)) {
                    held.warmUp(store);
                }
            }
        }));
    }

    @Override
    public Optional<String> obstacle(Snapshot snapshot, CompiledView view) {
        try {
            ResidentView resident = entry(view, snapshot.state());
            if (resident.layout.isStack()) {
                return Optional.of("it reads another managed view");
            }
            resident.advanced(snapshot);
            return resident.base(snapshot.state()).isPresent()
                    ? Optional.empty()
                    : Optional.of("memory does not know which of its rows are stored");
        } catch (Declined declined) {
            return Optional.of(declined.reason());
        }
    }
}
