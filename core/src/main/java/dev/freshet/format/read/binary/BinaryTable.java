package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of one binary file. */
public interface BinaryTable {
    /** What each cell of a row holds. Empty if the file is. */
    List<Field> columns();

    /** Fills the row, which is reset and numbered, or returns false at the end. */
    boolean next(Row row);

    /** Adds a place, such as "row 3", to an error. */
    static QueryException at(String place, Source source, @Nullable String column, QueryException failure) {
        return new QueryException(
                failure.code(),
                "At " + place + source.origin() + (column == null ? "" : ", column " + Quoting.backQuoted(column))
                        + ": " + failure.reason(),
                failure);
    }

    static int columnCount(BinaryInput in) {
        long count = in.varying();
        if (count > Row.MAX_CELLS) {
            throw in.failure(
                    TOO_LARGE_ARRAY_SIZE, "There are " + count + " columns, more than the limit of " + Row.MAX_CELLS);
        }
        return (int) count;
    }

    /** Reads a name or a type into one more cell, so that a row's limits hold for all of them together. */
    static String text(BinaryInput in, Row texts) {
        in.string(texts);
        texts.endCell(Row.Kind.QUOTED);
        return texts.text(texts.size() - 1);
    }
}
