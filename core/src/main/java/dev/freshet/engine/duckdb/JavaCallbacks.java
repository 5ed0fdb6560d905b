package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.EngineFailures;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.type.EngineStrings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Makes the {@link JavaFunction}s known to DuckDB. */
final class JavaCallbacks {
    private static final LongAdder BINARY_RESULTS = new LongAdder();

    /** The most that one function may build for one chunk of rows. */
    private static final long MAX_CHUNK_BYTES = 1L << 30;

    private JavaCallbacks() {}

    /** How many strings that are not text the functions have given, to any statement in this process. */
    static long binaryResults() {
        return BINARY_RESULTS.sum();
    }

    /** @param memoryLimit is the database's, in bytes, or 0 if DuckDB chooses it */
    static void register(Connection connection, long memoryLimit) throws SQLException {
        long room = memoryLimit > 0 ? Math.min(MAX_CHUNK_BYTES, memoryLimit / 4) : MAX_CHUNK_BYTES;
        for (JavaFunction function : Lists.concat(Functions.callbacks(), List.of(Allocations.ANNOUNCE))) {
            try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
                builder.withName(function.name())
                        .withParameters(function.parameters().toArray(Class<?>[]::new))
                        .withReturnType(function.result())
                        .withVectorizedFunction((input, output) -> {
                            if (function.equals(Allocations.ANNOUNCE)) {
                                requireRoom(input, room);
                            }
                            apply(function, input, output);
                        })
                        .register(connection);
            }
        }
    }

    private static void requireRoom(DuckDBDataChunkReader announced, long room) {
        DuckDBReadableVector counts = announced.vector(0);
        DuckDBReadableVector sizes = announced.vector(1);
        double bytes = 0;
        for (long row = 0; row < announced.rowCount(); row++) {
            bytes += counts.isNull(row) || sizes.isNull(row) ? 0 : (double) counts.getLong(row) * sizes.getLong(row);
        }
        if (bytes > room) {
            throw EngineFailures.wrap(new QueryException(
                    TOO_LARGE_ARRAY_SIZE,
                    "A function would build %.0f bytes of arrays or strings at once, and the limit is %d"
                            .formatted(bytes, room)));
        }
    }

    private static void apply(JavaFunction function, DuckDBDataChunkReader input, DuckDBWritableVector output) {
        int count = function.parameters().size();
        List<DuckDBReadableVector> vectors =
                IntStream.range(0, count).mapToObj(input::vector).toList();
        Object[] arguments = new Object[count];
        for (long row = 0, rows = input.rowCount(); row < rows; row++) {
            boolean complete = true;
            for (int i = 0; i < count && complete; i++) {
                complete = !vectors.get(i).isNull(row);
                if (complete) {
                    arguments[i] =
                            read(vectors.get(i), row, function.parameters().get(i));
                }
            }
            write(output, row, complete ? function.call(arguments) : null);
        }
    }

    private static Object read(DuckDBReadableVector vector, long row, Class<?> type) {
        if (type == Long.class) {
            return vector.getLong(row);
        }
        if (type == Double.class) {
            return vector.getDouble(row);
        }
        return type == Float.class ? (Object) vector.getFloat(row) : EngineStrings.decode(vector.getString(row));
    }

    private static void write(DuckDBWritableVector output, long row, @Nullable Object value) {
        if (value == null) {
            output.setNull(row);
        } else if (value instanceof Long number) {
            output.setLong(row, number);
        } else if (value instanceof Double number) {
            output.setDouble(row, number);
        } else {
            String stored = EngineStrings.encode((String) value);
            if (stored.endsWith(EngineStrings.MARK)) {
                BINARY_RESULTS.increment();
            }
            output.setString(row, stored);
        }
    }
}
