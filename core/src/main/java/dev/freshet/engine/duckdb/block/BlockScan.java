package dev.freshet.engine.duckdb.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.block.Block;
import dev.freshet.block.ColumnVector;
import dev.freshet.block.RadixSort;
import dev.freshet.collect.Lists;
import dev.freshet.plan.FileLayout;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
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
 * The table function by which DuckDB reads a {@link BlockSpool}. It runs on one thread, which keeps the rows in order. Its arguments
 * are the spool's path and the columns to sort by. After the spool's columns it has one that numbers the rows from 1.
 */
public final class BlockScan implements DuckDBTableFunction<BlockScan.Arguments, BlockScan.Cursor, Object> {
    public static final String NAME = "freshet_blocks";

    private static final int CHUNK_ROWS = 2048;

    record Arguments(BlockSpool spool, List<Integer> order) {}

    /** One scan's place in the spool. */
    static final class Cursor {
        private final BlockSpool spool;
        private final List<Integer> order;
        private final List<Integer> wanted;
        private final long[] gathered = new long[CHUNK_ROWS];
        private Block block = new Block(List.of(), 0);

        /** The block's rows in the order in which they are given. */
        private int[] places = {};

        private int blocksRead;
        private long rowsBefore;
        private int next;

        private Cursor(Arguments arguments, List<Integer> wanted) {
            this.spool = arguments.spool();
            this.order = arguments.order();
            this.wanted = wanted;
        }

        private int fill(DuckDBDataChunkWriter chunk) throws IOException {
            while (next == block.size() && rowsBefore + next < spool.rows()) {
                rowsBefore += next;
                block = spool.block(blocksRead++, column -> wanted.contains(column) || order.contains(column));
                places = RadixSort.order(block, order);
                next = 0;
            }
            int count = (int) Math.min(chunk.capacity(), Math.min(CHUNK_ROWS, block.size() - next));
            for (int i = 0; i < wanted.size() && count > 0; i++) {
                fill(chunk.vector(i), wanted.get(i), count);
            }
            next += count;
            return count;
        }

        private void fill(DuckDBWritableVector vector, int column, int count) {
            if (column == block.columns().size()) {
                for (int i = 0; i < count; i++) {
                    vector.setLong(i, rowsBefore + 1 + places[next + i]);
                }
                return;
            }
            // To count rows, DuckDB may ask for a column that is not there.
            ColumnVector values = column < 0 ? null : block.column(column);
            if (values instanceof ColumnVector.Strings strings) {
                vector.setStringUtf8Batch(0, engineStrings(strings, spool.isBinary(column), count));
                return;
            }
            if (values instanceof ColumnVector.Longs longs) {
                // DuckDB's vector takes a lock for each value. In a loop without it, the cache misses overlap.
                for (int i = 0; i < count; i++) {
                    gathered[i] = longs.getLong(places[next + i]);
                }
                for (int i = 0; i < count; i++) {
                    vector.setLong(i, gathered[i]);
                }
            } else if (values instanceof ColumnVector.Doubles doubles) {
                for (int i = 0; i < count; i++) {
                    vector.setDouble(i, doubles.getDouble(places[next + i]));
                }
            }
            for (int i = 0; i < count; i++) {
                if (values == null || values.isNull(places[next + i])) {
                    vector.setNull(i);
                }
            }
        }

        private byte[][] engineStrings(ColumnVector.Strings strings, boolean isBinary, int count) {
            byte[][] texts = new byte[count][];
            for (int i = 0; i < count; i++) {
                if (!strings.isNull(places[next + i])) {
                    byte[] value = strings.getBytes(places[next + i]);
                    texts[i] = isBinary
                            ? EngineStrings.encode(ByteStrings.of(value)).getBytes(UTF_8)
                            : value;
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
                    .withFunction(new BlockScan())
                    .register(connection);
        }
    }

    @Override
    public Arguments bind(DuckDBTableFunctionBindInfo info) throws SQLException {
        BlockSpool spool = BlockSpool.named(info.getParameter(0).getString());
        List<Integer> order = Arrays.stream(info.getParameter(1).getString().split(" ", -1))
                .filter(column -> !column.isEmpty())
                .map(Integer::valueOf)
                .toList();
        List<Type> types = Lists.concat(spool.types(), List.of(Types.INT64));
        for (int column = 0; column < types.size(); column++) {
            Type type = types.get(column);
            info.addResultColumn(
                    FileLayout.Blocks.column(column),
                    Types.isString(type) ? String.class : Types.isFloat(type) ? Double.class : Long.class);
        }
        info.setCardinality(spool.rows(), true);
        return new Arguments(spool, order);
    }

    @Override
    public Cursor init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        return new Cursor(
                info.<Arguments>getBindData(),
                LongStream.range(0, info.getColumnCount())
                        .mapToObj(i -> (int) info.getColumnIndex(i))
                        .toList());
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) throws IOException {
        return info.<Cursor>getInitData().fill(chunk);
    }
}
