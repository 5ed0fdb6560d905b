package dev.freshet.function;

/** How long a function keeps its value for the same arguments. */
public enum Stability {
    IMMUTABLE,
    /** Fixed within one statement, as now() is. */
    STATEMENT,
    /** Differs on every call, as rand() does, or with the user or the server, as currentUser() does. */
    VOLATILE
}
