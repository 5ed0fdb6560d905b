package dev.freshet.engine.memory.vector;

/**
 * The memory engine cannot give a result, so DuckDB must. That covers an operation that it lacks, a value beyond a long, rows that
 * are not in memory, and every error, which only DuckDB words. The message names no object and no value, as EXPLAIN shows it to anyone.
 */
public final class Declined extends RuntimeException {
    public Declined(String reason) {
        super(reason, null, false, false);
    }

    public static Declined outOfRange() {
        return new Declined("a value is out of range");
    }

    public static Declined longStrings() {
        return new Declined("its strings are too long");
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
