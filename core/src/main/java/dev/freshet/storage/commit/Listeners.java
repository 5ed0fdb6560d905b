package dev.freshet.storage.commit;

import dev.freshet.catalog.State;
import dev.freshet.storage.folder.DiskSpace;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/** Those who want to hear of what happens in a store. Each is called on the thread that made it happen, and must be quick. */
public final class Listeners {
    private final List<Consumer<Commit>> ofCommits = new CopyOnWriteArrayList<>();
    private final List<Runnable> ofRestores = new CopyOnWriteArrayList<>();
    private final List<Runnable> ofReopenings = new CopyOnWriteArrayList<>();
    private final List<Runnable> ofShortages = new CopyOnWriteArrayList<>();
    private final List<Runnable> ofClosing = new CopyOnWriteArrayList<>();
    private State announced;

    Listeners(State first) {
        announced = first;
    }

    /** The listener hears of commits in their order, and must take no lock that a writer may hold. */
    public void onCommit(Consumer<Commit> listener) {
        ofCommits.add(listener);
    }

    /** Runs the action after each commit that changes one of these parts of the state. */
    public void onChange(List<Function<State, Object>> parts, Runnable action) {
        onCommit(commit -> {
            if (parts.stream().anyMatch(commit::changed)) {
                action.run();
            }
        });
    }

    /** A backup brings objects back under their ids, so the listener must forget all that it knows of dropped ones. */
    public void onRestore(Runnable listener) {
        ofRestores.add(listener);
    }

    /** After a reopening, a version that a reader saw of a failed commit may come again with other rows. */
    public void onReopen(Runnable listener) {
        ofReopenings.add(listener);
    }

    void reopened() {
        ofReopenings.forEach(Runnable::run);
    }

    /** The listener is asked to delete what it keeps on the disk and can do without. */
    public void onDiskShort(Runnable listener) {
        ofShortages.add(listener);
    }

    /** The listener runs once no statement can any more. */
    public void onClose(Runnable listener) {
        ofClosing.add(listener);
    }

    void closed() {
        ofClosing.forEach(Runnable::run);
    }

    /** Is called under the store's lock. The commit stands whatever a listener does, and its writer must hear so. */
    void committed(State after) {
        Commit commit = new Commit(announced, after);
        announced = after;
        for (Consumer<Commit> listener : ofCommits) {
            try {
                listener.accept(commit);
            } catch (RuntimeException | Error failure) {
                System.getLogger(Listeners.class.getName())
                        .log(System.Logger.Level.WARNING, "A listener failed after a commit", failure);
            }
        }
    }

    public void restoring() {
        ofRestores.forEach(Runnable::run);
    }

    void checkDisk(DiskSpace disk) {
        if (!ofShortages.isEmpty() && disk.spareBytes() < 0) {
            ofShortages.forEach(Runnable::run);
        }
    }
}
