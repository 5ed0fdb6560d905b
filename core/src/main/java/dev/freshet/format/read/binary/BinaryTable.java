package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.read.ReadContext;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of one binary file. */
public interface BinaryTable {
    interface Opener {
        /** Hands the source's table to the reader, and closes it. With no wanted columns, the table has those that it declares. */
        void open(Source source, List<Field> wanted, ReadContext context, Consumer<BinaryTable> reader)
                throws IOException;
    }

    /** What each cell of a row holds. Empty if the file is. */
    List<Field> columns();

    /** Fills the row, which is reset and numbered, or returns false at the end. */
    boolean next(Row row);

    /** Some rows that another thread may read. */
    record Part(BinaryTable table, long rows) {}

    /** Takes the next rows off the table, if it knows where they end and they are worth it, as so many are. Otherwise it gives null. */
    default @Nullable Part split(int minRows) {
        return null;
    }

    /** The cell that holds each wanted column, or {@link ColumnMatcher#NONE}. */
    default int[] cellsOf(List<Field> wanted, Settings settings) {
        return HeaderColumns.places(
                columns().stream().map(Field::name).toList(), wanted, settings.get(FormatSettings.SKIP_UNKNOWN_FIELDS));
    }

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
