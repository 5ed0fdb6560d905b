package dev.freshet.server;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.error.QueryException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Releases what a command opened, newest first, when the command ends or a signal stops the JVM. */
final class Cleanup implements AutoCloseable {
    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final Thread hook = new Thread(this::release, "freshet-shutdown");
    private boolean released;

    Cleanup() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** A signal that arrives meanwhile waits for the opening to end, so that nothing is left half made. */
    synchronized <T> T open(Supplier<T> opening, Consumer<T> release) {
        if (released) {
            throw new QueryException(ABORTED, "Freshet is shutting down");
        }
        T resource = opening.get();
        releases.push(() -> release.accept(resource));
        return resource;
    }

    @Override
    public void close() {
        release();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The hook has started, and finds nothing left to do.
        }
    }

    private synchronized void release() {
        released = true;
        Runnable newest = releases.poll();
        if (newest != null) {
            try {
                newest.run();
            } finally {
                release();
            }
        }
    }
}
