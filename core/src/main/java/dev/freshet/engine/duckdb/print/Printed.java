package dev.freshet.engine.duckdb.print;

/**
 * The SQL for a value, with what the printers must know of it when they decide where to put it.
 *
 * @param isName says that it is only the name of a column, and so costs nothing to repeat
 * @param mayFail says that it contains a {@link Primitive.Failure}
 * @param usesLists says that it calls a function on lists
 */
record Printed(String sql, boolean isName, boolean mayFail, boolean usesLists) {
    static Printed name(String sql) {
        return new Printed(sql, true, false, false);
    }

    static Printed of(String sql) {
        return new Printed(sql, false, false, false);
    }

    @Override
    public String toString() {
        return sql;
    }
}
