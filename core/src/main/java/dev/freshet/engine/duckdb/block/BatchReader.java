package dev.freshet.engine.duckdb.block;

import dev.freshet.plan.FileLayout;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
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
public final class BatchReader implements DuckDBTableFunction<BatchReader.Header, BatchReader.Cursor, Object> {
    public static final String NAME = "freshet_batches";

    private static final int CHUNK_ROWS = 2048;
    private static final int RECENT_TEXTS = 256;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int FIXED_HEADER_BYTES = Long.BYTES + Integer.BYTES;

    record Header(String path, long rows, List<BatchWriter.Kind> kinds, List<Integer> order) {}

    /** One scan's place in the file. */
    static final class Cursor {
        private final Header header;
        private final int[] wanted;

        /** Where each column starts in the batch. */
        private final int[] starts;

        private final long[] gathered = new long[CHUNK_ROWS];
        private final boolean[] hasNulls;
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
            hasNulls = new boolean[starts.length];
            position = (long) FIXED_HEADER_BYTES + starts.length;
            rowsLeft = header.rows();
        }

        private void load() throws IOException {
            Optional<HeldBatches.Held> held = HeldBatches.find(header.path());
            if (held.isPresent()) {
                batch = held.get().batch();
                return;
            }
            try (RandomAccessFile file = new RandomAccessFile(header.path(), "r")) {
                file.seek(position);
                int length = Integer.reverseBytes(file.readInt());
                if (length > batch.capacity()) {
                    batch = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
                }
                file.readFully(batch.array(), 0, length);
                position += Integer.BYTES + length;
            }
        }

        private void readBatch() throws IOException {
            load();
            rows = batch.getInt(0);
            next = 0;
            for (int column = 0, at = Integer.BYTES; column < starts.length; column++) {
                starts[column] = at;
                int text = batch.getInt(at);
                hasNulls[column] = text == BatchWriter.ALL_NULL || hasZero(batch.array(), at + Integer.BYTES, rows);
                at += Integer.BYTES + (text == BatchWriter.ALL_NULL ? 0 : rows * (1 + Long.BYTES) + text);
            }
            places = new int[rows];
            Arrays.setAll(places, row -> row);
            for (int i = header.order().size() - 1; i >= 0; i--) {
                places = BatchOrder.sort(places, keys(header.order().get(i)));
            }
        }

        private static boolean hasZero(byte[] flags, int start, int count) {
            int all = 1;
            for (int at = start; at < start + count; at++) {
                all &= flags[at];
            }
            return all == 0;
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
            // In a loop of their own, the misses of the processor's cache overlap. The vector takes a lock for each
            // value.
            for (int row = 0; row < count; row++) {
                gathered[row] = (long) LONGS.get(bytes, values + places[next + row] * Long.BYTES);
            }
            if (kind == BatchWriter.Kind.TEXT) {
                vector.setStringUtf8Batch(0, texts(flags, text, count));
                return;
            }
            for (int row = 0; row < count; row++) {
                if (kind == BatchWriter.Kind.INTEGER) {
                    vector.setLong(row, gathered[row]);
                } else {
                    vector.setDouble(row, Double.longBitsToDouble(gathered[row]));
                }
            }
            for (int row = 0; row < count && hasNulls[column]; row++) {
                if (bytes[flags + places[next + row]] == 0) {
                    vector.setNull(row);
                }
            }
        }

        /** Of the gathered rows. Those that share a text in the file mostly share an array. */
        private byte[][] texts(int flags, int text, int count) {
            byte[] bytes = batch.array();
            byte[][] texts = new byte[count][];
            int[] recentRows = new int[RECENT_TEXTS];
            for (int row = 0; row < count; row++) {
                if (bytes[flags + places[next + row]] != 0) {
                    int start = text + (int) (gathered[row] >>> Integer.SIZE);
                    int earlier = recentRows[start & (RECENT_TEXTS - 1)];
                    texts[row] = texts[earlier] != null && gathered[earlier] == gathered[row]
                            ? texts[earlier]
                            : Arrays.copyOfRange(bytes, start, start + (int) gathered[row]);
                    recentRows[start & (RECENT_TEXTS - 1)] = row;
                }
            }
            return texts;
        }
    }

    public static void register(Connection connection) throws SQLException {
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
        List<Integer> order = Arrays.stream(info.getParameter(1).getString().split(" ", -1))
                .filter(column -> !column.isEmpty())
                .map(Integer::valueOf)
                .toList();
        HeldBatches.Held held = HeldBatches.find(path).orElse(null);
        Header header = held == null ? readHeader(path, order) : new Header(path, held.rows(), held.kinds(), order);
        for (int column = 0; column < header.kinds().size(); column++) {
            BatchWriter.Kind kind = header.kinds().get(column);
            info.addResultColumn(
                    FileLayout.Batches.column(column),
                    kind == BatchWriter.Kind.TEXT
                            ? String.class
                            : kind == BatchWriter.Kind.FLOAT ? Double.class : Long.class);
        }
        info.addResultColumn(FileLayout.Batches.column(header.kinds().size()), Long.class);
        info.setCardinality(header.rows(), true);
        return header;
    }

    private static Header readHeader(String path, List<Integer> order) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
            long rows = Long.reverseBytes(file.readLong());
            byte[] ordinals = new byte[Integer.reverseBytes(file.readInt())];
            file.readFully(ordinals);
            return new Header(
                    path,
                    rows,
                    IntStream.range(0, ordinals.length)
                            .mapToObj(i -> BatchWriter.KINDS.get(ordinals[i]))
                            .toList(),
                    order);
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
