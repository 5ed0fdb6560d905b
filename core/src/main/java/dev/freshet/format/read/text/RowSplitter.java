package dev.freshet.format.read.text;

import dev.freshet.format.codec.Row;
import dev.freshet.type.Field;
import java.util.List;

/** Finds the rows and cells of one syntax. */
interface RowSplitter {
    /** Fills the row, or returns false at the end of the input. */
    boolean next(Row row);

    /** The columns that the data declares apart from its rows, if any. */
    default List<Field> declared() {
        return List.of();
    }
}
