package dev.freshet.engine.duckdb;

import dev.freshet.function.Functions;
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

    private JavaCallbacks() {}

    /** How many strings that are not text the functions have given, to any statement in this process. */
    static long binaryResults() {
        return BINARY_RESULTS.sum();
    }

    static void register(Connection connection) throws SQLException {
        for (JavaFunction function : Functions.callbacks()) {
            try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
                builder.withName(function.name())
                        .withParameters(function.parameters().toArray(Class<?>[]::new))
                        .withReturnType(function.result())
                        .withVectorizedFunction((input, output) -> apply(function, input, output))
                        .register(connection);
            }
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
