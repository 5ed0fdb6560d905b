package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.vector.KernelCall;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.EngineFailures;
import dev.freshet.function.primitive.JavaFunction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/** Makes the {@link JavaFunction}s known to DuckDB. */
final class JavaCallbacks {
    private static final LongAdder BINARY_RESULTS = new LongAdder();

    /** The most that one function may build for one chunk of rows. */
    private static final long MAX_CHUNK_BYTES = 1L << 30;

    private static final Map<Class<?>, DuckDBColumnType> TYPES = Map.of(
            Long.class,
            DuckDBColumnType.BIGINT,
            JavaFunction.Unsigned.class,
            DuckDBColumnType.UBIGINT,
            Double.class,
            DuckDBColumnType.DOUBLE,
            Float.class,
            DuckDBColumnType.FLOAT,
            String.class,
            DuckDBColumnType.VARCHAR,
            LocalDate.class,
            DuckDBColumnType.DATE,
            LocalDateTime.class,
            DuckDBColumnType.TIMESTAMP);

    private JavaCallbacks() {}

    /** How many strings that are not text the functions have given, to any statement in this process. */
    static long binaryResults() {
        return BINARY_RESULTS.sum();
    }

    /** @param memoryLimit is DuckDB's, in bytes */
    static void register(Connection connection, long memoryLimit) throws SQLException {
        long room = Math.min(MAX_CHUNK_BYTES, memoryLimit / 4);
        for (JavaFunction function : Lists.concat(Functions.callbacks(), List.of(Allocations.ANNOUNCE))) {
            try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
                builder.withName(function.name())
                        .withParameters(
                                function.parameters().stream().map(TYPES::get).toArray(DuckDBColumnType[]::new))
                        .withReturnType(TYPES.get(function.result()))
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
        try {
            BINARY_RESULTS.add(KernelCall.run(function, input, output));
        } catch (QueryException failure) {
            // Only an error's text survives the way through DuckDB.
            throw EngineFailures.wrap(failure);
        }
    }
}
