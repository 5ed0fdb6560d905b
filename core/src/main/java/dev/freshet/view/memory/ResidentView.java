package dev.freshet.view.memory;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.memory.Effort;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.Resident;
import dev.freshet.view.managed.Lag;
import dev.freshet.view.managed.ViewRead;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One managed view in memory. Whoever first needs it at a newer version advances it, and all others share the result. What is too large for
 * a statement to load is built in the background, while statements go to DuckDB.
 */
final class ResidentView extends Resident<ViewVersion> {
    /** Memory is near a state if no more than one row in so many has changed since. Beyond that the query may be quicker. */
    private static final int NEAR = 10;

    private static final Duration SLOW_FAILURE = Duration.ofMillis(20);

    /** The pause after a slow failure is so many times as long, which bounds the share of time that is wasted. */
    private static final int PAUSE_FOR_FAILURE = 50;

    /**
     * The stages in memory that equal the stored ones, and so what a refresh must write.
     *
     * @param version is the view's own, which tells a rebuild from the checkpoint before it
     */
    record Base(Checkpoint checkpoint, long version, ViewVersion rows) {
        boolean isStoredIn(State state, long viewId) {
            return checkpoint
                            .sources()
                            .equals(state.checkpoint(viewId).orElseThrow().sources())
                    && version == state.version(viewId).version();
        }
    }

    final ViewLayout layout;
    private final MemoryBudget budget;
    private final ChangeProgram program;
    private volatile @Nullable Base base;

    /** Whether the last attempt to advance it succeeded. */
    private volatile boolean follows = true;

    /** The stored stages were loaded at this checkpoint and could not be advanced, so statements do not try that again. */
    private volatile @Nullable Checkpoint stuckAt;

    /** The same, for stages that could not even be loaded. */
    private volatile @Nullable Checkpoint unreadableAt;

    private volatile boolean wantsAllStages;

    /** After an advance that was slow to fail, statements try no other until this time, or until the background has found a way. */
    private volatile long pausedUntil = System.nanoTime();

    private volatile Declined lastFailure = new Declined("the view is not in memory");

    ResidentView(ViewLayout layout, MemoryBudget budget) {
        this.layout = layout;
        this.budget = budget;
        this.program = new ChangeProgram(layout, budget);
    }

    @Override
    public Definition definition() {
        return layout.view.view();
    }

    @Override
    public List<Held> held() {
        ViewVersion version = newest();
        List<Held> held = new ArrayList<>();
        for (int i = 0; version != null && i < layout.parts.size(); i++) {
            Arrangement rows = version.stages().get(layout.parts.get(i).table());
            if (rows != null) {
                held.add(new Held(i + 1, rows));
            }
        }
        return held;
    }

    @Override
    public void drop() {
        super.drop();
        base = null;
        stuckAt = null;
    }

    /** Whether it has a stage that only the background could load again. */
    boolean isLarge() {
        return held().stream().anyMatch(each -> each.rows().size() > Effort.STATEMENT.loadedRows());
    }

    private long id() {
        return layout.view.id();
    }

    private @Nullable ViewVersion findAt(State state) {
        return find(version -> version.isAt(state, id()));
    }

    boolean isAt(State state) {
        return findAt(state) != null;
    }

    /** Whether a read in the state would find the view here, or little to add. */
    boolean isNear(State state) {
        ViewVersion last = newest();
        if (last == null || !last.isWhole() || !follows) {
            return false;
        }
        long lag = last.lagBehind(state);
        return lag <= Effort.STATEMENT.changedRows()
                && lag * NEAR
                        <= last.tables().values().stream()
                                .mapToLong(TableVersion::rows)
                                .sum();
    }

    /** One stage as of the snapshot, for a read that is Fresh or Hybrid. */
    Arrangement stage(Snapshot snapshot, ViewRead read, String table) {
        use();
        ViewVersion known = findAt(snapshot.state());
        ViewVersion version = known != null ? known : exclusively(() -> forRead(snapshot, read));
        if (!version.stages().containsKey(table)) {
            wantsAllStages = true;
            warmUp(snapshot.store());
        }
        return version.stage(table);
    }

    private ViewVersion forRead(Snapshot snapshot, ViewRead read) {
        State state = snapshot.state();
        Checkpoint checkpoint = requireNonNull(read.lag().checkpoint());
        boolean isFresh = read.route() == ViewRead.Route.FRESH;
        Declined reason = new Declined(
                layout.canAdvance || isFresh
                        ? "the view is not in memory yet"
                        : "its stages have an array, a tuple, a map or an aggregate's state");
        try {
            ViewVersion advanced = advance(snapshot);
            if (advanced != null) {
                return advanced;
            }
        } catch (Declined declined) {
            reason = declined;
        }
        ViewVersion last = newest();
        if (last != null && last.isAheadOf(state)) {
            throw reason;
        } else if (checkpoint.equals(unreadableAt)) {
            throw new Declined("the view's rows could not be held in memory");
        }
        int few = Effort.STATEMENT.loadedRows();
        boolean isSmall = ViewLayout.storedRows(layout.parts, state) <= few;
        try {
            if (isSmall && (isFresh || (layout.canAdvance && !checkpoint.equals(stuckAt)))) {
                ViewVersion loaded = loading(
                        checkpoint, () -> loadStored(snapshot, layout.canAdvance ? layout.parts : layout.exposed));
                stuckAt = checkpoint;
                ViewVersion advanced = isFresh ? loaded : requireNonNullElse(advance(snapshot), loaded);
                if (advanced.isAt(state, id())) {
                    stuckAt = null;
                    return advanced;
                }
            }
        } catch (Declined declined) {
            reason = declined;
        }
        boolean showsLittle = ViewLayout.storedRows(layout.exposed, state) <= few;
        wantsAllStages |= !isFresh;
        if (isFresh ? !showsLittle : layout.canAdvance) {
            warmUp(snapshot.store());
        }
        if (!showsLittle || checkpoint.equals(unreadableAt) || !(isFresh || pays(read, state))) {
            throw reason;
        }
        long start = System.nanoTime();
        StageLoader loader = new StageLoader(snapshot, layout, budget);
        ViewVersion loaded = loading(
                checkpoint,
                () -> kept(isFresh ? loader.stored(layout.exposed) : loader.current(layout.exposed, 2 * few)));
        read.took(Duration.ofNanos(System.nanoTime() - start));
        return loaded;
    }

    /** Where auto would run the query, a forced Hybrid read keeps nothing of DuckDB's work either, so that the two can be compared. */
    private boolean pays(ViewRead read, State state) {
        return read.cost() > 0
                || ViewRead.choose(layout.view, state, QuerySettings.ReadMode.AUTO)
                                .route()
                        == ViewRead.Route.HYBRID;
    }

    private ViewVersion loading(Checkpoint checkpoint, Supplier<ViewVersion> load) {
        try {
            return load.get();
        } catch (Declined failure) {
            unreadableAt = checkpoint;
            throw failure;
        } catch (QueryException failure) {
            // A column of a stage may fail on a changed row, where a query that leaves it out does not.
            unreadableAt = failure.code() == QUERY_WAS_CANCELLED || failure.code() == TIMEOUT_EXCEEDED
                    ? unreadableAt
                    : checkpoint;
            throw failure;
        }
    }

    private ViewVersion kept(ViewVersion version) {
        keep(version);
        budget.grew();
        return version;
    }

    private ViewVersion loadStored(Snapshot snapshot, List<ViewLayout.Part> parts) {
        ViewVersion loaded = new StageLoader(snapshot, layout, budget).stored(parts);
        if (loaded.isWhole()) {
            ChangeProgram.tables(layout, snapshot);
        }
        install(() -> {
            rebase(snapshot.state(), loaded);
            kept(loaded);
        });
        return loaded;
    }

    /** The version for the snapshot, if there is one or a whole one to start from. The caller has the lock. */
    private @Nullable ViewVersion advance(Snapshot snapshot) {
        ViewVersion last = newest();
        ViewVersion known = findAt(snapshot.state());
        if (known != null || last == null) {
            return known;
        } else if (last.isAheadOf(snapshot.state())) {
            throw new Declined("memory has moved past this snapshot");
        } else if (!last.isWhole()) {
            return null;
        }
        long start = System.nanoTime();
        if (start - pausedUntil < 0) {
            throw lastFailure;
        }
        try {
            ViewVersion next = program.advance(last, snapshot);
            follows = true;
            forgetBaseUnlessShared(next);
            return kept(next);
        } catch (Declined declined) {
            long wasted = System.nanoTime() - start;
            follows = false;
            lastFailure = declined;
            pausedUntil = start + (wasted > SLOW_FAILURE.toNanos() ? PAUSE_FOR_FAILURE * wasted : 0);
            throw declined;
        }
    }

    /** The whole version for the snapshot, without loading any stage. */
    ViewVersion advanced(Snapshot snapshot) {
        ViewVersion version =
                exclusively(() -> Optional.ofNullable(advance(snapshot))).orElse(null);
        if (version == null || !version.isWhole()) {
            throw new Declined("the view is not in memory");
        }
        return version;
    }

    /** After a compaction the base would keep a second copy of a stage, all of which a refresh would write. Only a small one is worth that. */
    private void forgetBaseUnlessShared(ViewVersion next) {
        Base known = base;
        if (known != null
                && known.rows.stages().entrySet().stream()
                        .anyMatch(old -> old.getValue().size() > Effort.STATEMENT.loadedRows()
                                && !next.stage(old.getKey()).follows(old.getValue()))) {
            base = null;
        }
    }

    /** Notes that the version has the rows that are stored in the state. */
    void rebase(State state, ViewVersion rows) {
        Checkpoint checkpoint = state.checkpoints().get(id());
        boolean isStored = checkpoint != null
                && rows.isWhole()
                && !layout.isStack()
                && rows.tables().entrySet().stream()
                        .allMatch(table -> table.getValue()
                                .hasRowsOf(requireNonNull(checkpoint.sources().get(table.getKey()))));
        base = checkpoint != null && isStored
                ? new Base(checkpoint, state.version(id()).version(), rows)
                : null;
    }

    /** The version that has the rows that are stored in the state, if one is known. */
    Optional<ViewVersion> base(State state) {
        return Optional.ofNullable(base)
                .filter(known -> known.isStoredIn(state, id()))
                .map(Base::rows);
    }

    void warmUpWhole(Store store) {
        wantsAllStages = true;
        warmUp(store);
    }

    void warmUp(Store store) {
        if (!layout.isRemote) {
            budget.request(this, cancellation -> warmUp(store, cancellation));
        }
    }

    /** Loads the stages unless those here can be advanced, and then builds what the pending change needs. */
    private void warmUp(Store store, Cancellation cancellation) {
        try (Snapshot snapshot = store.read(cancellation)) {
            State state = snapshot.state();
            if (!layout.view.isValidIn(state.schema())
                    || Lag.of(layout.view, state).kind() == Lag.Kind.NEEDS_REBUILD) {
                return;
            }
            ViewVersion last = newest();
            if (last != null && last.isWhole() && (last.isAheadOf(state) || rehearse(last, snapshot))) {
                if (layout.isStack()
                        || layout.view.staged().isRepeatable()
                        || base(state).isPresent()) {
                    return;
                }
            }
            boolean wantsAll = wantsAllStages
                    || ViewLayout.storedRows(layout.parts, state) <= 2 * ViewLayout.storedRows(layout.exposed, state);
            if (!wantsAll && findAt(state) != null) {
                return;
            }
            ViewVersion loaded;
            try {
                loaded = loadStored(snapshot, wantsAll && layout.canAdvance ? layout.parts : layout.exposed);
            } catch (Declined tooLarge) {
                wantsAllStages = false;
                throw tooLarge;
            }
            stuckAt = null;
            if (loaded.isWhole() && !rehearse(loaded, snapshot)) {
                throw new Declined("the view cannot follow its tables in memory");
            }
        }
    }

    /** Returns false if the tables' changes since the version cannot be had. A plan that memory cannot run is declined. */
    private boolean rehearse(ViewVersion from, Snapshot snapshot) {
        ChangeProgram own = new ChangeProgram(layout, budget);
        try {
            own.changes(from, snapshot);
        } catch (Declined lost) {
            return false;
        }
        own.rehearse(from, snapshot);
        pausedUntil = System.nanoTime();
        follows = true;
        stuckAt = null;
        return true;
    }
}
