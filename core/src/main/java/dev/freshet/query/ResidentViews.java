package dev.freshet.query;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.block.Block;
import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.engine.memory.RowEvaluator;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.type.Type;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.ViewRead;
import dev.freshet.view.managed.ViewReader;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of small managed views, kept in memory with the versions that they stand for. These are the views' rows, not queries'
 * results: each query is still evaluated.
 */
public final class ResidentViews {
    /** Statements that began a little earlier still want an older one. */
    private static final int ENTRIES_KEPT = 4;

    /** A reader gives another this long to work out the same rows, and then does so itself. */
    private static final long PATIENCE_MILLIS = 100;

    private static final class Slot {
        final Map<ResidentRows.Moment, CountDownLatch> working = new ConcurrentHashMap<>();

        /** The newest first. */
        final Deque<ResidentRows> entries = new ConcurrentLinkedDeque<>();

        Optional<ResidentRows> find(Predicate<ResidentRows> test) {
            return entries.stream().filter(test).findFirst();
        }

        synchronized ResidentRows keep(ResidentRows entry) {
            entries.removeIf(old -> !old.moment().view().equals(entry.moment().view()));
            entries.addFirst(entry);
            if (entries.size() > ENTRIES_KEPT) {
                entries.removeLast();
            }
            return entry;
        }
    }

    private final Store store;
    private final Cache<Long, Slot> slots =
            Caffeine.newBuilder().softValues().executor(Runnable::run).build();

    public ResidentViews(Store store) {
        this.store = store;
        store.listeners().onRestore(slots::invalidateAll);
    }

    private static boolean mayHold(ViewRead read, State state) {
        Checkpoint checkpoint = read.lag().checkpoint();
        return checkpoint != null
                && !read.view().usesClock()
                && read.view().staged().result().columns().stream().noneMatch(column -> holdsStates(column.type()))
                && checkpoint.stageRows().get(checkpoint.stageRows().size() - 1) <= ResidentRows.MAX_ROWS
                && (read.route() == ViewRead.Route.FRESH || hasSmallChange(read, state));
    }

    /** A state can take megabytes, and memory holds whole rows, whereas DuckDB reads only the columns in use. */
    private static boolean holdsStates(Type type) {
        Type base = type.base();
        return base instanceof Type.AggregateState
                || (base instanceof Type.Array array && holdsStates(array.element()))
                || (base instanceof Type.Mapping map && holdsStates(map.value()))
                || (base instanceof Type.Tuple tuple && tuple.fields().stream().anyMatch(ResidentViews::holdsStates));
    }

    /** Runs a simple plan on the view's current rows, if they are few. The stand-in is the part of the plan that gives them. */
    public boolean answer(
            ViewRead read, Plan standIn, Plan plan, ViewReader reader, Snapshot snapshot, ResultSink sink) {
        Optional<RowEvaluator> evaluator =
                mayHold(read, snapshot.state()) ? RowEvaluator.of(plan, standIn) : Optional.empty();
        Block rows = evaluator.isEmpty() ? null : rows(read, reader, snapshot);
        if (rows == null) {
            return false;
        }
        snapshot.cancellation().check();
        sink.start(Plans.fields(plan));
        sink.write(evaluator.orElseThrow().run(rows));
        sink.finish();
        return true;
    }

    /** Where auto would run the query, a forced Hybrid read keeps nothing either, so that the two can be compared. */
    private static boolean hasSmallChange(ViewRead read, State state) {
        return read.route() == ViewRead.Route.HYBRID
                && !state.schema().readsRemote(read.view().view())
                && (read.cost() > 0
                        || ViewRead.choose(read.view(), state, QuerySettings.ReadMode.AUTO)
                                        .route()
                                == ViewRead.Route.HYBRID);
    }

    private @Nullable Block rows(ViewRead read, ViewReader reader, Snapshot snapshot) {
        ResidentRows.Moment now = ResidentRows.Moment.of(read, snapshot.state());
        Slot slot = slots.get(read.view().id(), id -> new Slot());
        Optional<ResidentRows> known = slot.find(entry -> entry.settles(now));
        if (known.isPresent()) {
            return known.get().rows();
        }
        CountDownLatch done = new CountDownLatch(1);
        Optional.ofNullable(slot.working.putIfAbsent(now, done)).ifPresent(ResidentViews::await);
        try {
            return slot.find(entry -> entry.settles(now))
                    .or(() -> read.route() == ViewRead.Route.FRESH
                            ? stored(now, snapshot.cancellation()).map(slot::keep)
                            : Optional.of(lagging(slot, now, read, reader, snapshot)))
                    .map(ResidentRows::rows)
                    .orElse(null);
        } finally {
            slot.working.remove(now, done);
            done.countDown();
        }
    }

    @SuppressWarnings("CheckReturnValue") // The rows are looked for again either way.
    private static void await(CountDownLatch other) {
        try {
            other.await(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** In a snapshot of its own, since an expression of the view may fail on a row or column that the query leaves out. */
    private Optional<ResidentRows> stored(ResidentRows.Moment now, Cancellation cancellation) {
        long id = now.view().id();
        try (Snapshot snapshot = store.read(cancellation)) {
            if (snapshot.state().checkpoint(id).filter(now.checkpoint()::equals).isEmpty()) {
                return Optional.empty();
            }
            StageStores.attach(snapshot, id);
            return Optional.of(ResidentRows.read(now, now.view().staged().result(), snapshot));
        } catch (QueryException failure) {
            cancellation.check();
            return Optional.of(ResidentRows.declined(now));
        }
    }

    /** A failure ends the snapshot. The statement then starts again, as after any Hybrid read that fails. */
    private static ResidentRows lagging(
            Slot slot, ResidentRows.Moment now, ViewRead read, ViewReader reader, Snapshot snapshot) {
        try {
            Optional<ResidentRows> earlier = slot.find(entry -> entry.leadsTo(now, snapshot.state()));
            long start = System.nanoTime();
            ResidentRows rows = ResidentRows.summed(now, earlier, snapshot)
                    .orElseGet(() -> ResidentRows.read(now, reader.plan(read).orElseThrow(), snapshot));
            if (earlier.isEmpty()) {
                read.took(Duration.ofNanos(System.nanoTime() - start));
            }
            return slot.keep(rows);
        } catch (QueryException failure) {
            if (!snapshot.cancellation().isDue()) {
                slot.keep(ResidentRows.declined(now));
            }
            throw failure;
        }
    }
}
