package dev.freshet.connector.source;

import dev.freshet.type.Type;
import java.util.List;

/**
 * A table as its server has it. Its rows come as arrays with a value for each column, in the Java class that the column's type names.
 *
 * @param key has the places of the key's columns
 * @param signature changes whenever the rows may have changed without a trace in the log, as by ALTER TABLE
 * @param obstacle says why it cannot be mirrored and how to mend that, or is empty
 */
public record SourceTable(
        String name, List<Column> columns, List<Integer> key, String signature, long estimatedRows, String obstacle) {
    /** The type is not Nullable itself, as an Array cannot be. */
    public record Column(String name, Type type, boolean isNullable) {}
}
