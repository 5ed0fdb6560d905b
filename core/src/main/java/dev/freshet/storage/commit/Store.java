package dev.freshet.storage.commit;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RefreshRecord;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ObjectSettings;
import dev.freshet.engine.duckdb.Attachment;
import dev.freshet.engine.duckdb.Engine;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.storage.folder.DiskSpace;
import dev.freshet.storage.folder.ExternalWrites;
import dev.freshet.storage.folder.Folder;
import dev.freshet.storage.folder.LastCommit;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * An open database. It hands out snapshots, in which DuckDB's rows and our {@link State} belong to the same commit, and
 * it puts commits in order.
 */
public final class Store implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Store.class.getName());
    private static final int RECENT_STATES = 64;
    private static final int COMMITS_BETWEEN_COMPACTIONS = 2000;

    private final Folder folder;
    private final DiskSpace disk;
    private final LastCommit lastCommit;
    private final ExternalWrites externalWrites;
    private final long memoryLimit;
    private final Clock clock;
    private final Locks locks = new Locks();
    private final Listeners listeners;
    private final Map<Class<?>, Object> parts = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();
    private final IdleSnapshots idle = new IdleSnapshots(this::isCurrent);
    private final Vacuum vacuum = new Vacuum(locks, idle);

    private final Map<Long, State> recent = new ConcurrentHashMap<>();
    private final AtomicReference<State> current = new AtomicReference<>(State.EMPTY);
    /** The sequence number of the commit under way, or else of the current state. */
    private volatile long newest;

    private volatile Engine engine;
    private volatile boolean closed;
    private long compactedAt;
    private long adoptedAt;

    /** What the journal holds. The current state may have notes beyond it. */
    private State journaled = State.EMPTY;

    /**
     * @param acceptedLoss is the number of a commit that the user knows to be lost, or 0
     * @param setUp creates the internal tables of a new database
     */
    public Store(Path path, long memoryLimit, long acceptedLoss, Clock clock, Consumer<Transaction> setUp) {
        this.folder = Folder.open(path);
        this.disk = new DiskSpace(path);
        this.lastCommit = new LastCommit(path, folder.isNew(), acceptedLoss);
        this.externalWrites = new ExternalWrites(path);

        this.memoryLimit = memoryLimit;
        this.clock = clock;
        try {
            engine = open(folder.isNew() ? setUp : this::refuseEmpty);
            folder.markCreated();
        } catch (RuntimeException failure) {
            lastCommit.close();
            folder.close();
            throw failure;
        }
        listeners = new Listeners(state());
    }

    private void refuseEmpty(Transaction transaction) {
        throw new QueryException(CORRUPTED_DATA, "The data file " + folder.dataFile() + " has no catalog");
    }

    private Engine open(Consumer<Transaction> setUp) {
        Engine opened = new Engine(folder.dataFile(), folder.scratch().resolve("spill"), memoryLimit);
        try (Transaction transaction = opened.begin(new Cancellation())) {
            Journal.Loaded loaded;
            List<String> tables = transaction.tables(null);
            transaction.adoptStrings(tables);
            if (tables.contains(Journal.NAME)) {
                loaded = Journal.load(transaction, Journal.NAME);
                lastCommit.require(loaded.state().sequence(), opened::giveUp);
            } else {
                loaded = Journal.create(transaction);
                setUp.accept(transaction);
                lastCommit.require(0, opened::giveUp);
            }
            transaction.commit();
            lastId.accumulateAndGet(loaded.lastId(), Math::max);
            recent.put(loaded.state().sequence(), loaded.state());
            current.set(loaded.state());
            journaled = loaded.state();
            newest = loaded.state().sequence();
            return opened;
        } catch (RuntimeException failure) {
            opened.close();
            throw failure;
        }
    }

    /** Runs the last step of an upgrade from an earlier format, unless there was none or the step has run to its end before. */
    public void finishUpgrade(Runnable step) {
        folder.finishUpgrade(step);
    }

    /** The latest state, for decisions that need no rows. */
    public State state() {
        return requireNonNull(current.get());
    }

    public Listeners listeners() {
        return listeners;
    }

    /** Keeps what a layer above needs once for each database, for {@link #part} to find from any snapshot. */
    public <T> void addPart(Class<T> type, T part) {
        parts.put(type, part);
    }

    public <T> T part(Class<T> type) {
        return type.cast(requireNonNull(parts.get(type)));
    }

    public ExternalWrites externalWrites() {
        return externalWrites;
    }

    /** Whether the view's background work is switched off, for it alone or for all that write to other systems. */
    public boolean isStopped(State state, RefreshingView view) {
        return state.stopped().contains(view.id())
                || (externalWrites.areStopped()
                        && (view.executor() != ObjectSettings.Executor.LOCAL
                                || state.schema().writesRemote(view)));
    }

    public Clock clock() {
        return clock;
    }

    public DiskSpace disk() {
        return disk;
    }

    public Path scratchFolder() {
        return folder.scratch();
    }

    /** Whether a writer holds or awaits the object's lock, for background work that would rather come back later. */
    public boolean isBusy(long id) {
        return locks.isBusy(id);
    }

    /** A snapshot with every acknowledged commit. It waits for nobody. */
    public Snapshot read(Cancellation cancellation) {
        return idle.take(cancellation).orElseGet(() -> begin(cancellation));
    }

    /** The same, but it takes its transaction when rows are first needed, and may then be {@link Snapshot.Overtaken}. */
    public Snapshot readDeferred(Cancellation cancellation) {
        usableEngine();
        return new Snapshot(this, cancellation, state());
    }

    /** A {@link #note} changes the state, and not its sequence number. */
    private boolean isCurrent(State state) {
        return state.sequence() == newest
                && state.refreshes().size() == state().refreshes().size();
    }

    private Snapshot begin(Cancellation cancellation) {
        Optional<Snapshot> snapshot = Optional.empty();
        while (snapshot.isEmpty()) {
            snapshot = tryBegin(usableEngine(), cancellation);
        }
        return snapshot.get();
    }

    /** Begins a snapshot. It returns none if so many commits overtook the transaction that its state is forgotten. */
    private Optional<Snapshot> tryBegin(Engine usable, Cancellation cancellation) {
        State state = state();
        Transaction transaction = usable.begin(cancellation);
        if (newest != state.sequence()) {
            // A commit was under way, so only DuckDB knows which side of it we are on.
            try {
                state = recent.get(Journal.sequence(transaction));
            } catch (RuntimeException failure) {
                transaction.close();
                throw failure;
            }
        }
        if (state == null) {
            transaction.close();
            return Optional.empty();
        }
        publish(state);
        return Optional.of(new Snapshot(this, transaction, state));
    }

    private void publish(State state) {
        current.accumulateAndGet(state, (old, other) -> other.sequence() > old.sequence() ? other : old);
    }

    public IdleSnapshots idle() {
        return idle;
    }

    /** Has a snapshot waiting for the next statement, as a commit has ended those that were. */
    void prepareSnapshot() {
        Engine present = engine;
        present.inBackground(() -> {
            if (idle.size() == 0) {
                tryBegin(present, new Cancellation()).ifPresent(idle::release);
            }
        });
    }

    /** Locks the objects that the function names, and then takes a snapshot in which it still names no others. */
    public Write write(Function<Schema, Collection<? extends Definition>> objects, Cancellation cancellation) {
        while (true) {
            Locks.Held held = locks.acquire(objects.apply(state().schema()), cancellation);
            Write write = null;
            boolean covered = false;
            try {
                listeners.checkDisk(disk);
                disk.reclaimIfShort(usableEngine(), idle::closeAll);
                // The commit would end the idle snapshots anyway. Among many, the writer would seldom get the
                // connection that has its statements prepared.
                if (idle.size() > 1) {
                    idle.closeAll();
                }
                write = new Write(this, read(cancellation), held);
                covered = held.ids().containsAll(ids(objects.apply(write.schema())));
                if (covered) {
                    return write;
                }
            } finally {
                if (write == null) {
                    held.release();
                } else if (!covered) {
                    write.close();
                }
            }
        }
    }

    private static List<Long> ids(Collection<? extends Definition> definitions) {
        return definitions.stream().map(Definition::id).toList();
    }

    long newId() {
        return lastId.incrementAndGet();
    }

    /** Notes that this commit brings in objects with ids of their own, which a write under way may have drawn too. */
    synchronized void adoptIds(long last) {
        lastId.accumulateAndGet(last, Math::max);
        adoptedAt = newest + 1;
    }

    synchronized void requireSameIds(long since, long latest) {
        if (since < adoptedAt && adoptedAt <= latest) {
            throw new QueryException(ABORTED, "The database was restored while the statement ran. Try again");
        }
    }

    synchronized void commit(Transaction transaction, UnaryOperator<State> change) {
        // A number is never used twice, even if its commit fails: a reader may have seen it.
        State after = change.apply(state()).withSequence(newest + 1);
        Journal.append(transaction, journaled, after, lastId.get());
        recent.put(after.sequence(), after);
        newest = after.sequence();
        // An older transaction would keep DuckDB from reclaiming what this one deleted.
        idle.closeAll();
        try {
            transaction.commit();
        } catch (RuntimeException | Error thrown) {
            QueryException failure = QueryException.of(thrown);
            if ((engine.isSoundAfter(failure) && isRolledBack(after)) || !survived(after, failure)) {
                throw failure;
            }
        }
        journaled = after;
        publish(after);
        listeners.committed(after);
        try {
            lastCommit.advance(after.sequence());
            disk.noteWriting();
            recent.keySet().removeIf(sequence -> sequence < after.sequence() - RECENT_STATES);

        } catch (RuntimeException | Error failure) {
            // The commit stands, and its writer must hear so.
            LOG.log(System.Logger.Level.WARNING, "The bookkeeping after a commit failed", failure);
        }
    }

    /** Logs a refresh that wrote nothing, which is not worth a commit of its own. The entry is stored with the next one. */
    public synchronized void note(RefreshRecord refresh) {

        State noted = state().withRefresh(refresh);
        recent.put(noted.sequence(), noted);
        current.set(noted);
        listeners.committed(noted);
    }

    /** DuckDB may report the failure of a commit that took effect. In doubt this is false. */
    private boolean isRolledBack(State attempted) {
        try (Transaction later = engine.begin(new Cancellation())) {
            return Journal.sequence(later) != attempted.sequence();
        } catch (QueryException unknown) {
            return false;
        }
    }

    /** Whether a commit that failed is on disk all the same, as when only the checkpoint after it failed. Only reopening tells. */
    private boolean survived(State committed, QueryException failure) {
        engine.giveUp();
        try {
            usableEngine();
        } catch (QueryException another) {
            throw failure.within("and the statement may or may not have taken effect");
        }
        return state().sequence() == committed.sequence();
    }

    /** Stops statements that are cancelled or out of time. To be called several times a second. */
    public void watchStatements() {
        listeners.checkDisk(disk);
        disk.watch();
        engine.watchStatements();
    }

    /** Drops the journal's outdated entries if many have piled up. For one background thread. */
    public void compactJournal(Cancellation cancellation) {
        if (state().sequence() - compactedAt >= COMMITS_BETWEEN_COMPACTIONS) {
            try (Write write = write(schema -> List.of(), cancellation)) {
                Journal.compact(write.transaction());
                write.commit();
                compactedAt = write.state().sequence();
            }
        }
    }

    /** Gives the room of deleted rows to new ones if many have piled up, and returns whether that is still to do. For one background thread. */
    public boolean vacuum(Cancellation cancellation) {
        return vacuum.runIfDue(engine, cancellation);
    }

    private void storeNotes() {
        if (engine.isUsable()
                && journaled.refreshes().size() < state().refreshes().size()) {
            try (Transaction transaction = engine.begin(new Cancellation())) {
                commit(transaction, UnaryOperator.identity());
            } catch (QueryException failure) {
                LOG.log(System.Logger.Level.WARNING, "The last entries of the refresh log were lost", failure);
            }
        }
    }

    public Attachment attach(Path file, boolean readOnly) {
        return usableEngine().attach(file, readOnly);
    }

    public Attachment attachSmall(Path file) {
        return usableEngine().attachSmall(file);
    }

    /** Reopens the database if DuckDB has given it up. Every connection closes first, or DuckDB would hand back the damaged instance. */
    private Engine usableEngine() {
        if (!engine.isUsable()) {
            synchronized (this) {
                if (closed) {
                    throw new QueryException(ABORTED, "The database is closed");
                }
                if (!engine.isUsable()) {
                    idle.closeAll();
                    engine.close();
                    engine = open(this::refuseEmpty);
                    listeners.reopened();
                    listeners.committed(state());
                }
            }
        }
        return engine;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            storeNotes();
            closed = true;
            idle.closeAll();
            engine.close();

            listeners.closed();
            lastCommit.close();
            folder.close();
        }
    }
}
