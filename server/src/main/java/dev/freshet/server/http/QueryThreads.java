package dev.freshet.server.http;

/** Threads that run statements. Parsing and analysis recurse, so deeply nested SQL needs a large stack. */
public final class QueryThreads {
    private static final long STACK_BYTES = 16L << 20;

    private QueryThreads() {}

    public static Thread create(String name, Runnable work) {
        return new Thread(null, work, name, STACK_BYTES);
    }
}
