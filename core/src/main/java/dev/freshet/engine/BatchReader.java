package dev.freshet.engine;

import dev.freshet.plan.FileLayout;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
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

    private static final int CHUNK_ROWS = 2048;
    private static final int FIXED_HEADER_BYTES = Long.BYTES + Integer.BYTES;

    record Header(String path, long rows, List<BatchWriter.Kind> kinds, List<Integer> order) {}

    /** One scan's place in the file. */
    static final class Cursor {
        private final Header header;
        private final int[] wanted;

        /** Where each column starts in the batch. */
        private final int[] starts;

        private final long[] gathered = new long[CHUNK_ROWS];
        private final byte[] present = new byte[CHUNK_ROWS];
        private ByteBuffer batch = ByteBuffer.allocate(0);
        /** The batch's rows in the order in which they are given. */
        private int[] places = {};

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
                    batch = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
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
            places = new int[rows];
            Arrays.setAll(places, row -> row);
            for (int i = header.order().size() - 1; i >= 0; i--) {
                places = BatchOrder.sort(places, keys(header.order().get(i)));
            }
        }

        /** NULL goes last. */
        private long[] keys(int column) {
            long[] keys = new long[rows];
            int flags = starts[column] + Integer.BYTES;
            if (batch.getInt(starts[column]) != BatchWriter.ALL_NULL) {
                for (int row = 0; row < rows; row++) {
                    keys[row] = batch.get(flags + row) == 0
                            ? Long.MAX_VALUE
                            : batch.getLong(flags + rows + row * Long.BYTES);
                }
            }
            return keys;
        }

        private int fill(DuckDBDataChunkWriter chunk) throws IOException {
            while (next == rows && rowsLeft > 0) {
                readBatch();
            }
            int count = (int) Math.min(chunk.capacity(), Math.min(CHUNK_ROWS, rows - next));
            for (int i = 0; i < wanted.length && count > 0; i++) {
                fill(chunk.vector(i), wanted[i], count);
            }
            next += count;
            rowsLeft -= count;
            return count;
        }

        private void fill(DuckDBWritableVector vector, int column, int count) {
            if (column == starts.length) {
                long first = header.rows() - rowsLeft - next + 1;
                for (int row = 0; row < count; row++) {
                    vector.setLong(row, first + places[next + row]);
                }
                return;
            }
            // To count rows, DuckDB may ask for a column that is not there.
            if (column < 0 || batch.getInt(starts[column]) == BatchWriter.ALL_NULL) {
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
            // In a loop of their own, the misses of the processor's cache overlap. The vector takes a lock for each
            // value.
            for (int row = 0; row < count; row++) {
                int place = places[next + row];
                gathered[row] = batch.getLong(values + place * Long.BYTES);
                present[row] = bytes[flags + place];
            }
            for (int row = 0; row < count; row++) {
                long value = gathered[row];
                if (present[row] == 0) {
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
                    .withParameters(String.class, String.class)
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
                        kind == BatchWriter.Kind.TEXT
                                ? String.class
                                : kind == BatchWriter.Kind.FLOAT ? Double.class : Long.class);
                kinds.add(kind);
            }
            info.addResultColumn(FileLayout.Batches.column(kinds.size()), Long.class);
            info.setCardinality(rows, true);
            List<Integer> order = Arrays.stream(info.getParameter(1).getString().split(" ", -1))
                    .filter(column -> !column.isEmpty())
                    .map(Integer::valueOf)
                    .toList();
            return new Header(path, rows, kinds, order);
        }
    }

    @Override
    public Cursor init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        return new Cursor(
                info.<Header>getBindData(),
                LongStream.range(0, info.getColumnCount())
                        .mapToInt(i -> (int) info.getColumnIndex(i))
                        .toArray());
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) throws IOException {
        return info.<Cursor>getInitData().fill(chunk);
    }
}
