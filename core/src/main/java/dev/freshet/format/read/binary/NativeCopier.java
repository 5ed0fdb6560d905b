package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.write.NativeWriter;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.io.InputStream;
import java.io.OutputStream;

/** Finds the end of a block that comes over a connection, where only the layout of its columns tells it. */
public final class NativeCopier {
    private static final int IS_OVERFLOW = 1;
    private static final int BUCKET = 2;

    private NativeCopier() {}

    /** Copies one block as the format Native has it in a file. Returns false, and copies nothing, if it has no columns. */
    public static boolean copy(BinaryInput in, long revision, OutputStream out) {
        skipInfo(in);
        int columns = BinaryTable.columnCount(in);
        long rows = in.varying();
        if (columns == 0) {
            if (rows > 0) {
                throw new QueryException(INCORRECT_DATA, "The block has rows but no columns");
            }
            return false;
        }
        BinaryOutput heading = new BinaryOutput();
        heading.varying(columns);
        heading.varying(rows);
        Row texts = Row.binary();
        for (int i = 0; i < columns; i++) {
            texts.reset(1);
            String name = BinaryTable.text(in, texts);
            String type = BinaryTable.text(in, texts);
            heading.string(name);
            heading.string(type);
            heading.send(out, false);
            try {
                copyValues(in, revision, HeaderColumns.type(type), rows, out);
            } catch (QueryException failure) {
                throw failure.within("in column " + Quoting.backQuoted(name));
            }
        }
        return true;
    }

    private static void copyValues(BinaryInput in, long revision, Type type, long rows, OutputStream out) {
        if (revision >= NativeWriter.REVISION_WITH_SERIALIZATION_KIND && in.next() != 0) {
            throw new QueryException(NOT_IMPLEMENTED, "Sparse and other custom serializations are not supported");
        }
        // The readers that this leaves at each run of values are never used.
        in.copying(
                out,
                () -> new NativeBlock(start -> InputStream.nullInputStream(), in, new Cancellation())
                        .column(type, rows));
    }

    private static void skipInfo(BinaryInput in) {
        for (long field = in.varying(); field != 0; field = in.varying()) {
            if (field != IS_OVERFLOW && field != BUCKET) {
                throw new QueryException(INCORRECT_DATA, "A block's description has the unknown field " + field);
            }
            in.skip(field == BUCKET ? Integer.BYTES : 1);
        }
    }
}
