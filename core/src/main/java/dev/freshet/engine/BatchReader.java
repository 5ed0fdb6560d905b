package dev.freshet.engine;
import java.nio.ByteOrder;
import java.nio.ByteBuffer;
import java.io.RandomAccessFile;

import java.util.ArrayList;
import java.util.Arrays;
import java.sql.Connection;
import dev.freshet.plan.FileLayout;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.sql.SQLException;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.duckdb.DuckDBWritableVector;

/**
 * The table function by which DuckDB reads the file of a {@link BatchWriter}. It runs on one thread, which keeps the rows in
 * order. It holds no file open, since it is not told when a query stops early.
 */
final class BatchReader implements DuckDBTableFunction<BatchReader.Header, BatchReader.Cursor, Object> {
    static final String NAME = "freshet_batches";

    private static final int FIXED_HEADER_BYTES = Long.BYTES + Integer.BYTES;

    record Header(String path, long rows, List<BatchWriter.Kind> kinds) {}

    /** One scan's place in the file. */
    static final class Cursor {
        private final Header header;
        private final int[] wanted;

        /** Where each column starts in the batch. */
        private final int[] starts;

        private ByteBuffer batch = ByteBuffer.allocate(0);
        private long position;
        private long rowsLeft;
        private int rows;
        private int next;

        private Cursor(Header header, int[] wanted) {
            this.header = header;
            this.wanted = wanted;
            starts = new int[header.kinds().size()];
            position = FIXED_HEADER_BYTES + starts.length;
            rowsLeft = header.rows();
        }

        private void readBatch() throws IOException {
            try (RandomAccessFile file = new RandomAccessFile(header.path(), "r")) {
                file.seek(position);
                int length = Integer.reverseBytes(file.readInt());
                if (length > batch.capacity()) {
                    batch = ByteBuffer.allocate(length + length / 8).order(ByteOrder.LITTLE_ENDIAN);
                }
                file.readFully(batch.array(), 0, length);
                position += Integer.BYTES + length;
            }
            rows = batch.getInt(0);
            next = 0;
            for (int column = 0, at = Integer.BYTES; column < starts.length; column++) {
                starts[column] = at;
                int text = batch.getInt(at);
                at += Integer.BYTES + (text == BatchWriter.ALL_NULL ? 0 : rows * (1 + Long.BYTES) + text);
            }
        }

        private int fill(DuckDBDataChunkWriter chunk) throws IOException {
            while (next == rows && rowsLeft > 0) {
                readBatch();
            }
            int count = (int) Math.min(chunk.capacity(), rows - next);
            for (int i = 0; i < wanted.length && count > 0; i++) {
                fill(chunk.vector(i), wanted[i], count);
            }
            next += count;
            rowsLeft -= count;
            return count;
        }

        private void fill(DuckDBWritableVector vector, int column, int count) {
            // To count rows, DuckDB may ask for a column that is not there.
            if (column < 0 || column >= starts.length || batch.getInt(starts[column]) == BatchWriter.ALL_NULL) {
                for (int row = 0; row < count; row++) {
                    vector.setNull(row);
                }
                return;
            }
            BatchWriter.Kind kind = header.kinds().get(column);
            byte[] bytes = batch.array();
            int flags = starts[column] + Integer.BYTES;
            int values = flags + rows;
            int text = values + rows * Long.BYTES;
            byte[][] texts = new byte[kind == BatchWriter.Kind.TEXT ? count : 0][];
            for (int row = 0; row < count; row++) {
                long value = batch.getLong(values + (next + row) * Long.BYTES);
                if (bytes[flags + next + row] == 0) {
                    vector.setNull(row);
                } else if (kind == BatchWriter.Kind.INTEGER) {
                    vector.setLong(row, value);
                } else if (kind == BatchWriter.Kind.FLOAT) {
                    vector.setDouble(row, Double.longBitsToDouble(value));
                } else {
                    int start = text + (int) (value >>> Integer.SIZE);
                    texts[row] = Arrays.copyOfRange(bytes, start, start + (int) value);
                }
            }
            if (kind == BatchWriter.Kind.TEXT) {
                vector.setStringUtf8Batch(0, texts);
            }
        }
    }

    static void register(Connection connection) throws SQLException {
        try (DuckDBTableFunctionBuilder builder = DuckDBFunctions.tableFunction()) {
            builder.withName(NAME)
                    .withParameter(String.class)
                    .withProjectionPushdown()
                    .withFunction(new BatchReader())
                    .register(connection);
        }
    }

    @Override
    public Header bind(DuckDBTableFunctionBindInfo info) throws IOException, SQLException {
        String path = info.getParameter(0).getString();
        try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
            ByteBuffer fixed = ByteBuffer.allocate(FIXED_HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            file.readFully(fixed.array());
            long rows = fixed.getLong();
            byte[] ordinals = new byte[fixed.getInt()];
            file.readFully(ordinals);
            List<BatchWriter.Kind> kinds = new ArrayList<>();
            for (byte ordinal : ordinals) {
                BatchWriter.Kind kind = BatchWriter.Kind.values()[ordinal];
                info.addResultColumn(
                        FileLayout.Batches.column(kinds.size()),
                        kind == BatchWriter.Kind.TEXT ? String.class : kind == BatchWriter.Kind.FLOAT ? Double.class : Long.class);
                kinds.add(kind);
            }
            info.setCardinality(rows, true);
            return new Header(path, rows, kinds);
        }
    }

    @Override
    public Cursor init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        return new Cursor(
                info.<Header>getBindData(),
                LongStream.range(0, info.getColumnCount()).mapToInt(i -> (int) info.getColumnIndex(i)).toArray());
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) throws IOException {
        return info.<Cursor>getInitData().fill(chunk);
    }
}
