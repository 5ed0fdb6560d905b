package dev.freshet.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

/** One side of a race. */
public interface Database {
    /** Runs a statement and returns its whole answer as TabSeparated. */
    String execute(String sql);

    /** Runs an INSERT .. FORMAT with its data. */
    default void insert(String sql, byte[] data) {
        execute(sql + "\n" + new String(data, UTF_8));
    }
}
