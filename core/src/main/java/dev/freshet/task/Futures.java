package dev.freshet.task;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waits for work that was given to another thread. */
public final class Futures {
    private Futures() {}

    /** Gives the result, or throws what the work threw, so that an error keeps its code. */
    public static <T> T join(CompletableFuture<T> outcome) {
        try {
            return outcome.join();
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof Error failure) {
                throw failure;
            }
            throw wrapper.getCause() instanceof RuntimeException failure ? failure : wrapper;
        }
    }
}
