package dev.freshet.format.read;

import dev.freshet.format.codec.Row;
import dev.freshet.type.Field;
import java.util.List;
import java.util.Set;

/** Finds the rows and cells in the text of one format. */
public interface RowSplitter {
    interface Factory {
        /** The columns are the expected ones, or none if they are not known yet. */
        RowSplitter open(TextFormat format, TextInput input, List<Field> columns);
    }

    /** Fills the row, or returns false at the end of the input. */
    boolean next(Row row);

    /** Moves to the next row after {@link #next} has failed. Returns false if there is no telling where that starts. */
    default boolean recover(Row row) {
        return false;
    }

    /**
     * Whether {@link #forLines} may be used for the text after the last row. A splitter that says so must fail if its text ends
     * inside a row.
     */
    default boolean isDivisible() {
        return false;
    }

    /** A splitter for some later lines, on another thread. It fails on anything that it could read only with the text around them. */
    default RowSplitter forLines(TextInput lines) {
        throw new UnsupportedOperationException();
    }

    /** The columns that the data declares apart from its rows, if any. */
    default List<Field> declared() {
        return List.of();
    }

    /** The delimiter that was found for CSV, and otherwise 0. */
    default char delimiter() {
        return 0;
    }

    /** Tells how many cells the next rows have, which of them hold composites, and which hold values that are not free text. */
    default void expect(int width, Set<Integer> composites, Set<Integer> withoutText) {}
}
