package dev.freshet.bench;

/** One side of the race. */
interface Database {
    /** Runs a statement and returns its whole answer as TabSeparated. */
    String execute(String sql);
}
