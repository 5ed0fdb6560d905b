package dev.freshet.storage.commit;

import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;

/** Finished readers' snapshots. Until the next commit they serve other readers, who save a BEGIN and a ROLLBACK. */
public final class IdleSnapshots {
    private final Deque<Snapshot> kept = new ConcurrentLinkedDeque<>();
    private final Predicate<State> isCurrent;
    private volatile boolean suspended;

    IdleSnapshots(Predicate<State> isCurrent) {
        this.isCurrent = isCurrent;
    }

    /** Ends the outdated ones that it meets. */
    Optional<Snapshot> take(Cancellation cancellation) {
        for (Snapshot snapshot = kept.pollFirst(); snapshot != null; snapshot = kept.pollFirst()) {
            if (canServe(snapshot)) {
                snapshot.transaction().serve(cancellation);
                return Optional.of(snapshot);
            }
            snapshot.transaction().close();
        }
        return Optional.empty();
    }

    /** Keeps the snapshot, or ends it if it can serve nobody. */
    void release(Snapshot snapshot) {
        if (canServe(snapshot)) {
            kept.addFirst(snapshot);
        } else {
            snapshot.transaction().close();
        }
    }

    private boolean canServe(Snapshot snapshot) {
        return !suspended
                && isCurrent.test(snapshot.state())
                && snapshot.transaction().isReusable();
    }

    /** Does the work while no snapshot passes from one reader to the next, which could keep it open for good. */
    void suspendDuring(Runnable work) {
        suspended = true;
        try {
            work.run();
        } finally {
            suspended = false;
        }
    }

    int size() {
        return kept.size();
    }

    public void closeAll() {
        for (Snapshot snapshot = kept.pollFirst(); snapshot != null; snapshot = kept.pollFirst()) {
            snapshot.transaction().close();
        }
    }
}
