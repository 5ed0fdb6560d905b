package dev.freshet.task;

/** A thread with room for deeply nested SQL, on which parsing, analysis and DuckDB's planning all recurse. */
public final class DeepThread extends Thread {
    private static final long STACK_BYTES = 16L << 20;

    public DeepThread(String name, Runnable work) {
        super(null, work, name, STACK_BYTES);
    }
}
