package dev.freshet.engine.duckdb.block;

import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.vector.VectorWriter;
import dev.freshet.plan.FileLayout;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.jspecify.annotations.Nullable;

/**
 * The table function by which DuckDB reads a {@link BlockSpool}, as a {@link FileLayout.Blocks} says. After the spool's columns it
 * has one that numbers the rows from 1.
 */
public final class BlockScan implements DuckDBTableFunction<BlockScan.Arguments, BlockScan.Progress, BlockScan.Cursor> {
    public static final String NAME = "freshet_blocks";
    private static final int CHUNK_ROWS = 2048;

    record Arguments(BlockSpool spool, int first, int end, List<Integer> order, boolean inAnyOrder) {}

    /** What the threads of one scan share. */
    record Progress(Arguments arguments, List<Integer> wanted, AtomicInteger nextBlock) {}

    /** One thread's place in the spool. */
    static final class Cursor {
        private long[] gathered = {};
        private int[] rows = {};
        private @Nullable SpoolBlock block;
        private @Nullable VectorWriter lastWriter;

        /** The block's rows in the order in which they are given. */
        private int[] places = {};

        private long rowsBefore;
        private int next;

        private int fill(Progress progress, DuckDBDataChunkWriter chunk) throws IOException {
            BlockSpool spool = progress.arguments.spool;
            if (block == null || next == block.size()) {
                int index = progress.nextBlock.getAndIncrement();
                if (index >= progress.arguments.end) {
                    return 0;
                }
                block = spool.read(index, block);
                places = block.order(progress.arguments.order);
                rowsBefore = spool.rowsBefore(index);
                next = 0;
            }
            int count = (int) Math.min(chunk.capacity(), Math.min(CHUNK_ROWS, block.size() - next));
            if (rows.length != count) {
                rows = IntStream.range(0, count).toArray();
                gathered = new long[count];
            }
            for (int i = 0; i < progress.wanted.size(); i++) {
                int column = progress.wanted.get(i);
                VectorWriter vector = new VectorWriter(chunk.vector(i), count, lastWriter);
                lastWriter = vector;
                if (column < 0) {
                    // To count rows, DuckDB may ask for a column that is not there.
                    Arrays.stream(rows).forEach(vector::setNull);
                } else if (column == spool.types().size()) {
                    Arrays.setAll(gathered, row -> rowsBefore + 1 + places[next + row]);
                    vector.set(rows, gathered);
                } else if (Types.isString(spool.types().get(column))) {
                    writeStrings(block, column, vector);
                } else {
                    writeNumbers(block, column, vector);
                }
                vector.finish();
            }
            next += count;
            return count;
        }

        private void writeStrings(SpoolBlock from, int column, VectorWriter vector) {
            for (int i = 0; i < rows.length; i++) {
                int row = places[next + i];
                if (from.isNull(column, row)) {
                    vector.setNull(i);
                } else {
                    int start = from.start(column, row);
                    vector.append(i, from.bytes(), start, start + from.length(column, row));
                }
            }
        }

        /** A float goes as its bits. */
        private void writeNumbers(SpoolBlock from, int column, VectorWriter vector) {
            for (int i = 0; i < rows.length; i++) {
                int row = places[next + i];
                if (from.isNull(column, row)) {
                    vector.setNull(i);
                } else {
                    gathered[i] = from.getLong(column, row);
                }
            }
            vector.set(rows, gathered);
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

    /** The function's call, given the spool's path as a literal. The second argument lists numbers. */
    public static String call(String path, FileLayout.Blocks layout) {
        return Stream.concat(
                        Stream.of(layout.first(), layout.end(), layout.inAnyOrder() ? 1 : 0), layout.order().stream())
                .map(String::valueOf)
                .collect(joining(" ", NAME + "(" + path + ", '", "')"));
    }

    @Override
    public Arguments bind(DuckDBTableFunctionBindInfo info) throws SQLException {
        BlockSpool spool = BlockSpool.named(info.getParameter(0).getString());
        List<Integer> numbers = Arrays.stream(info.getParameter(1).getString().split(" ", -1))
                .map(Integer::valueOf)
                .toList();
        Arguments arguments = new Arguments(
                spool, numbers.get(0), numbers.get(1), numbers.subList(3, numbers.size()), numbers.get(2) == 1);
        List<Type> types = Lists.concat(spool.types(), List.of(Types.INT64));
        for (int column = 0; column < types.size(); column++) {
            Type type = types.get(column);
            info.addResultColumn(
                    FileLayout.Blocks.column(column),
                    Types.isString(type) ? String.class : Types.isFloat(type) ? Double.class : Long.class);
        }
        info.setCardinality(spool.rowsBefore(arguments.end) - spool.rowsBefore(arguments.first), true);
        return arguments;
    }

    @Override
    public Progress init(DuckDBTableFunctionInitInfo info) {
        Arguments arguments = info.getBindData();
        info.setMaxThreads(arguments.inAnyOrder ? arguments.end - arguments.first : 1);
        return new Progress(
                arguments,
                LongStream.range(0, info.getColumnCount())
                        .mapToObj(i -> (int) info.getColumnIndex(i))
                        .toList(),
                new AtomicInteger(arguments.first));
    }

    @Override
    public Cursor localInit(DuckDBTableFunctionInitInfo info) {
        return new Cursor();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) throws IOException {
        return info.<Cursor>getLocalInitData().fill(info.getInitData(), chunk);
    }
}
