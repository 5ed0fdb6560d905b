package dev.freshet.engine.duckdb.vector;

import dev.freshet.block.PackedStrings;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBWritableVector;

/** One call of a {@link Kernel} on a chunk of DuckDB's. */
public final class KernelCall implements Kernel.Chunk {
    /** A kernel gets copies of its strings, so a chunk of long ones is given to it in parts of about this size. */
    private static final long MAX_PART_BYTES = 4 << 20;

    private static final int[] FULL_CHUNK = IntStream.range(0, 2048).toArray();

    private final VectorReader[] arguments;
    private final VectorWriter results;
    private int[] rows;

    private KernelCall(VectorReader[] arguments, VectorWriter results, int[] rows) {
        this.arguments = arguments;
        this.results = results;
        this.rows = rows;
    }

    /** Returns how many of the results are strings that are not text. */
    public static int run(JavaFunction function, DuckDBDataChunkReader input, DuckDBWritableVector output) {
        int size = (int) input.rowCount();
        VectorReader[] arguments = new VectorReader[function.parameters().size()];
        Arrays.setAll(arguments, i -> new VectorReader(input.vector(i)));
        KernelCall call = new KernelCall(
                arguments,
                new VectorWriter(output, size),
                size == FULL_CHUNK.length
                        ? FULL_CHUNK
                        : IntStream.range(0, size).toArray());
        for (VectorReader argument : arguments) {
            call.dropNulls(argument);
        }
        Repeats repeats = function.parameters().get(0) == String.class ? Repeats.among(arguments, call.rows) : null;
        int[] all = repeats == null ? call.rows : repeats.distinct();
        for (int start = 0; start < all.length; start += call.rows.length) {
            int end = call.endOfPart(function.parameters(), all, start);
            call.rows = end - start == all.length ? all : Arrays.copyOfRange(all, start, end);
            function.kernel().run(call);
        }
        int notText = call.results.finish();
        if (repeats != null) {
            call.results.repeat(repeats.rows(), repeats.originals());
        }
        return notText;
    }

    private void dropNulls(VectorReader argument) {
        if (argument.mayHaveNulls()) {
            int[] kept = new int[rows.length];
            int count = 0;
            for (int row : rows) {
                if (argument.isNull(row)) {
                    results.setNull(row);
                } else {
                    kept[count++] = row;
                }
            }
            rows = count == rows.length ? rows : Arrays.copyOf(kept, count);
        }
    }

    private int endOfPart(List<Class<?>> parameters, int[] all, int start) {
        int end = all.length;
        for (int i = 0; i < arguments.length; i++) {
            if (parameters.get(i) == String.class) {
                int limit = end;
                end = start;
                for (long bytes = 0; end < limit && bytes < MAX_PART_BYTES; end++) {
                    bytes += arguments[i].length(all[end]);
                }
            }
        }
        return end;
    }

    @Override
    public int size() {
        return rows.length;
    }

    @Override
    public long[] longs(int argument) {
        return arguments[argument].longs(rows);
    }

    @Override
    public double[] doubles(int argument) {
        return arguments[argument].doubles(rows);
    }

    @Override
    public PackedStrings strings(int argument) {
        return arguments[argument].strings(rows);
    }

    @Override
    public long constantLong(int argument) {
        return arguments[argument].longs(new int[] {rows[0]})[0];
    }

    @Override
    public String constantString(int argument) {
        return arguments[argument].strings(new int[] {rows[0]}).get(0);
    }

    @Override
    public void give(long[] values) {
        results.set(rows, values);
    }

    @Override
    public void give(double[] values) {
        results.set(rows, values);
    }

    @Override
    public void give(int row, byte[] bytes, int start, int end) {
        results.append(rows[row], bytes, start, end);
    }

    @Override
    public void giveNull(int row) {
        results.setNull(rows[row]);
    }
}
