package dev.freshet.engine.duckdb.vector;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.Lock;
import org.duckdb.DuckDBBindings;
import org.duckdb.DuckDBChunkedResult;
import org.jspecify.annotations.Nullable;

/**
 * The functions of DuckDB's C interface that read a result, which the driver binds but does not publish. Its own reader of chunks
 * refuses lists and structs, and takes an error for the end of the rows. A buffer that is called a handle stands for a pointer.
 */
final class DriverBindings {
    /** One function of the interface. It is called a few times for each chunk, so reflection is fast enough. */
    record Binding(Method method) {
        @Nullable
        Object call(Object... arguments) {
            try {
                return method.invoke(null, arguments);
            } catch (IllegalAccessException | InvocationTargetException failure) {
                if (failure.getCause() instanceof Error error) {
                    throw error;
                }
                throw new IllegalStateException(method.getName() + " failed", failure);
            }
        }

        ByteBuffer buffer(Object... arguments) {
            return (ByteBuffer) requireNonNull(call(arguments), method.getName());
        }

        int number(Object... arguments) {
            return Math.toIntExact(((Number) requireNonNull(call(arguments))).longValue());
        }
    }

    static final Binding FETCH_CHUNK = ofHandle("duckdb_fetch_chunk");
    static final Binding RESULT_ERROR = ofHandle("duckdb_result_error");
    static final Binding CHUNK_SIZE = ofHandle("duckdb_data_chunk_get_size");
    static final Binding CHUNK_WIDTH = ofHandle("duckdb_data_chunk_get_column_count");
    static final Binding CHUNK_VECTOR = ofHandleAndNumber("duckdb_data_chunk_get_vector");
    static final Binding DESTROY_CHUNK = ofHandle("duckdb_destroy_data_chunk");
    static final Binding VECTOR_TYPE = ofHandle("duckdb_vector_get_column_type");
    static final Binding VECTOR_DATA = ofHandleAndNumber("duckdb_vector_get_data");
    static final Binding VECTOR_VALIDITY = ofHandleAndNumber("duckdb_vector_get_validity");
    static final Binding LIST_CHILD = ofHandle("duckdb_list_vector_get_child");
    static final Binding LIST_SIZE = ofHandle("duckdb_list_vector_get_size");
    static final Binding STRUCT_CHILD = ofHandleAndNumber("duckdb_struct_vector_get_child");
    static final Binding STRUCT_WIDTH = ofHandle("duckdb_struct_type_child_count");
    static final Binding TYPE_ID = ofHandle("duckdb_get_type_id");
    static final Binding DECIMAL_SCALE = ofHandle("duckdb_decimal_scale");
    static final Binding DECIMAL_STORAGE = ofHandle("duckdb_decimal_internal_type");
    static final Binding DESTROY_TYPE = ofHandle("duckdb_destroy_logical_type");

    private static final Field RESULT_HANDLE = field("resultRef");
    private static final Field RESULT_LOCK = field("resultRefLock");

    private DriverBindings() {}

    /** It is null once the result is closed. */
    static @Nullable ByteBuffer handle(DuckDBChunkedResult result) {
        return (ByteBuffer) read(RESULT_HANDLE, result);
    }

    /** The driver takes this lock before it frees the result, as when another thread closes the connection. */
    static Lock lock(DuckDBChunkedResult result) {
        return (Lock) requireNonNull(read(RESULT_LOCK, result));
    }

    private static Binding ofHandle(String name) {
        return binding(name, ByteBuffer.class);
    }

    private static Binding ofHandleAndNumber(String name) {
        return binding(name, ByteBuffer.class, long.class);
    }

    private static Binding binding(String name, Class<?>... parameters) {
        try {
            Method method = DuckDBBindings.class.getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            return new Binding(method);
        } catch (NoSuchMethodException failure) {
            throw otherVersion(failure);
        }
    }

    private static Field field(String name) {
        try {
            Field field = DuckDBChunkedResult.class.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException failure) {
            throw otherVersion(failure);
        }
    }

    private static @Nullable Object read(Field field, DuckDBChunkedResult result) {
        try {
            return field.get(result);
        } catch (IllegalAccessException failure) {
            throw otherVersion(failure);
        }
    }

    static LinkageError otherVersion(ReflectiveOperationException failure) {
        return new LinkageError("DuckDB's driver is of another version", failure);
    }
}
