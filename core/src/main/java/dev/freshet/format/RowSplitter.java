package dev.freshet.format;

/** Finds the rows and cells of one syntax. */
interface RowSplitter {
    /** Fills the row, or returns false at the end of the input. */
    boolean next(Row row);
}
