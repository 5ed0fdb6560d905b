package dev.freshet.random;

/** One thing that a scenario does. It belongs to the query that it names as its owner, or to the shared history. */
record Step(Action action, Syntax subject, String owner) {
    static final String SHARED = "";

    enum Action {
        /** Runs a statement. */
        WRITE,
        /** Cuts a table's history. */
        TRUNCATE,
        /** Creates, stops and builds a view and those under it. */
        CREATE,
        /** Compares a view with its query. */
        READ,
        REFRESH,
        REBUILD,
        OPTIMIZE,
        /** Compares a query's answers with and without the help of views. */
        REWRITE
    }

    static Step write(Syntax statement) {
        return new Step(Action.WRITE, statement, SHARED);
    }

    boolean isShared() {
        return owner.equals(SHARED);
    }
}
