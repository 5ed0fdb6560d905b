package dev.freshet.storage.commit;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A snapshot that holds its objects' locks and may change them. Nothing is kept unless it commits. */
public final class Write extends Snapshot {
    private final Store store;
    private final Locks.Held locks;
    private final List<UnaryOperator<State>> changes = new ArrayList<>();
    private final List<Runnable> lastSteps = new ArrayList<>();
    private final List<Runnable> sequels = new ArrayList<>();
    private final Set<Cancellation> admitted = new HashSet<>();
    private State changed;

    private boolean reachedCommit;
    private boolean committed;
    private boolean isForMirror;

    Write(Store store, Snapshot snapshot, Locks.Held locks) {
        super(store, snapshot.transaction(), snapshot.state());
        this.store = store;
        this.locks = locks;
        this.changed = snapshot.state();
    }

    /** The snapshot's state with this write's changes. */
    @Override
    public State state() {
        return changed;
    }

    /**
     * Changes the state. At commit the function runs again on the then latest state, in which only unlocked objects can
     * differ. It may throw to refuse, say because its name was taken meanwhile.
     */
    @Override
    public void change(UnaryOperator<State> change) {
        changed = change.apply(changed);
        changes.add(change);
    }

    /** Runs a check that may throw, now and again on the latest state at the commit. */
    public void require(Consumer<State> check) {
        change(state -> {
            check.accept(state);
            return state;
        });
    }

    /** Lets the write change mirrored tables. */
    public void actForMirror() {
        isForMirror = true;
    }

    public long newId() {
        return store.newId();
    }

    public void adoptIds(long last) {
        changes.add(state -> {
            store.adoptIds(last);
            return state;
        });
    }

    public void requireRoom() {
        admitted.add(cancellation());
        store.disk().admit(cancellation());
    }

    public long now() {
        return store.clock().millis();
    }

    /** Fails unless the object is locked, or is new in this write. */
    public void requireLocked(Definition definition) {
        if (!locks.ids().contains(definition.id())
                && super.state()
                        .schema()
                        .find(definition.name())
                        .filter(old -> old.id() == definition.id())
                        .isPresent()) {
            throw new IllegalStateException(definition.name() + " is written without its lock");
        }
    }

    /** Whether a commit was begun, here or in another system. After that, a failure does not mean that nothing was kept. */
    public boolean reachedCommit() {
        return reachedCommit;
    }

    public boolean hasCommitted() {
        return committed;
    }

    /** Fails if writes to other systems are stopped. Whatever writes to one calls this first. */
    public void requireExternalWrites() {
        store.externalWrites().require();
    }

    /** Adds a task that runs in the transaction, once the statement has read all that it needs. */
    public void beforeCommit(Runnable task) {
        lastSteps.add(task);
    }

    /** Adds a task that runs after the commit, while the locks are still held. Its failure is only logged. */
    public void afterCommit(Runnable task) {
        sequels.add(task);
    }

    /** Notes that a commit to another system is about to begin, after which the statement must not be run again. */
    public void commitElsewhere() {
        reachedCommit = true;
    }

    public void commit() {
        transaction().flush();
        lastSteps.forEach(Runnable::run);
        reachedCommit = true;
        store.commit(transaction(), latest -> {
            store.requireSameIds(super.state().sequence(), latest.sequence());
            State result = latest;
            for (UnaryOperator<State> change : changes) {
                result = change.apply(result);
            }
            if (!isForMirror) {
                MirrorGuard.check(latest, result);
            }
            return result;
        });
        committed = true;
        sequels.add(0, store::prepareSnapshot);
        for (Runnable task : sequels) {
            try {
                task.run();
            } catch (RuntimeException | Error failure) {
                System.getLogger(Write.class.getName())
                        .log(System.Logger.Level.WARNING, "Tidying after a commit failed: " + failure);
            }
        }
    }

    @Override
    public void close() {
        try {
            transaction().close();
        } finally {
            admitted.forEach(store.disk()::leave);
            locks.release();
        }
    }
}
