package dev.freshet.engine.duckdb.vector;

import static dev.freshet.engine.duckdb.vector.DriverBindings.CHUNK_SIZE;
import static dev.freshet.engine.duckdb.vector.DriverBindings.CHUNK_VECTOR;
import static dev.freshet.engine.duckdb.vector.DriverBindings.CHUNK_WIDTH;
import static dev.freshet.engine.duckdb.vector.DriverBindings.DESTROY_CHUNK;
import static dev.freshet.engine.duckdb.vector.DriverBindings.FETCH_CHUNK;
import static dev.freshet.engine.duckdb.vector.DriverBindings.RESULT_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.duckdb.DuckDBChunkedResult;

/** Up to 2,048 rows of a result, in DuckDB's memory. */
public record Chunk(List<ResultVector> columns, int size) {
    /**
     * Has the function copy the result's next chunk, which is freed when it returns. Gives nothing only if the result is complete.
     * The connection cannot be closed meanwhile, so the function must not wait for anything.
     */
    public static <T> Optional<T> next(DuckDBChunkedResult result, Function<Chunk, T> copier) throws SQLException {
        Lock lock = DriverBindings.lock(result);
        lock.lock();
        try {
            ByteBuffer handle = DriverBindings.handle(result);
            if (handle == null) {
                throw new SQLException("The result was closed");
            }
            if (FETCH_CHUNK.call(handle) instanceof ByteBuffer chunk) {
                try {
                    return Optional.of(copier.apply(of(chunk)));
                } finally {
                    DESTROY_CHUNK.call(chunk);
                }
            }
            // A query that fails in mid-stream has no more chunks either.
            if (RESULT_ERROR.call(handle) instanceof byte[] error) {
                throw new SQLException(new String(error, UTF_8));
            }
            return Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    private static Chunk of(ByteBuffer handle) {
        int size = CHUNK_SIZE.number(handle);
        int width = CHUNK_WIDTH.number(handle);
        List<ResultVector> columns = new ArrayList<>(width);
        for (long column = 0; column < width; column++) {
            columns.add(new ResultVector(CHUNK_VECTOR.buffer(handle, column), size));
        }
        return new Chunk(columns, size);
    }
}
