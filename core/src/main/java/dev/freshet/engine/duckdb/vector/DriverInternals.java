package dev.freshet.engine.duckdb.vector;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * The private parts of the driver's vectors. Its public methods take a lock or cross into native code for each value, which costs
 * more than most functions do. The names are those of the driver's version in pom.xml, and any test of a callback fails if they change.
 */
public final class DriverInternals {
    private static final Class<ByteBuffer> REFERENCE = ByteBuffer.class;
    private static final VarHandle READ_DATA = field(DuckDBReadableVector.class, "data");
    private static final VarHandle READ_VALIDITY = field(DuckDBReadableVector.class, "validity");
    private static final VarHandle WRITE_DATA = field(DuckDBWritableVector.class, "data");
    private static final VarHandle WRITE_VALIDITY = field(DuckDBWritableVector.class, "validity");
    private static final VarHandle WRITE_VECTOR = field(DuckDBWritableVector.class, "vectorRef");
    private static final VarHandle CHUNK = field(DuckDBDataChunkReader.class, "chunkRef");
    private static final MethodHandle ASSIGN_STRINGS = binding("vector_assign_string_elements", void.class, REFERENCE, long.class, byte[].class, long[].class, int.class);
    private static final MethodHandle VECTOR = binding("data_chunk_get_vector", REFERENCE, REFERENCE, long.class);
    private static final MethodHandle DATA = binding("vector_get_data", REFERENCE, REFERENCE, long.class);
    private static final MethodHandle VALIDITY = binding("vector_get_validity", REFERENCE, REFERENCE, long.class);
    private static final MethodHandle ELEMENTS = binding("list_vector_get_child", REFERENCE, REFERENCE);
    private static final MethodHandle ELEMENT_COUNT = binding("list_vector_get_size", long.class, REFERENCE);

    private interface Access<T> {
        T get() throws Throwable;
    }

    private DriverInternals() {}

    private static <T> T reach(Access<T> access) {
        try {
            return access.get();
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable failure) {
            throw new IllegalStateException("DuckDB's driver failed, or is of another version", failure);
        }
    }

    private static MethodHandles.Lookup inside(Class<?> owner) throws IllegalAccessException {
        return MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
    }

    private static VarHandle field(Class<?> owner, String name) {
        return reach(() -> inside(owner).findVarHandle(owner, name, REFERENCE));
    }

    private static MethodHandle binding(String name, Class<?> result, Class<?>... parameters) {
        return reach(() -> {
            MethodHandles.Lookup driver = inside(DuckDBWritableVector.class);
            return driver.findStatic(driver.findClass("org.duckdb.DuckDBBindings"), "duckdb_" + name, methodType(result, parameters));
        });
    }

    public static DuckDBLogicalType listOf(DuckDBLogicalType element) {
        return reach(() -> (DuckDBLogicalType) inside(DuckDBLogicalType.class)
                .findConstructor(DuckDBLogicalType.class, methodType(void.class, REFERENCE))
                .invoke(binding("create_list_type", REFERENCE, REFERENCE).invoke(field(DuckDBLogicalType.class, "logicalTypeRef").get(element))));
    }

    static ByteBuffer data(DuckDBReadableVector vector) {
        return ((ByteBuffer) READ_DATA.get(vector)).order(ByteOrder.nativeOrder());
    }

    /** A bit for each row, in words of 64, that is set unless the row is NULL. There are none if no row is. */
    static @Nullable ByteBuffer validity(DuckDBReadableVector vector) {
        return ordered((ByteBuffer) READ_VALIDITY.get(vector));
    }

    private static @Nullable ByteBuffer ordered(@Nullable ByteBuffer bits) {
        return bits == null ? null : bits.order(ByteOrder.nativeOrder());
    }

    static ByteBuffer data(DuckDBWritableVector vector) {
        return ((ByteBuffer) WRITE_DATA.get(vector)).order(ByteOrder.nativeOrder());
    }

    /** The driver starts every row as NULL. */
    static ByteBuffer validity(DuckDBWritableVector vector) {
        return (ByteBuffer) WRITE_VALIDITY.get(vector);
    }

    /** Copies strings, which lie end to end in so many bytes, into the rows from the first on. They must be valid UTF-8. */
    static void assign(DuckDBWritableVector vector, int first, byte[] bytes, long[] lengths, int used) {
        reach(() -> {
            ASSIGN_STRINGS.invokeExact((ByteBuffer) WRITE_VECTOR.get(vector), (long) first, bytes, lengths, used);
            return true;
        });
    }

    /** The methods from here on take and give DuckDB's own references to vectors. */
    static ByteBuffer vector(DuckDBDataChunkReader chunk, int column) {
        return reach(() -> (ByteBuffer) VECTOR.invokeExact((ByteBuffer) CHUNK.get(chunk), (long) column));
    }

    static ByteBuffer data(ByteBuffer vector, long bytes) {
        return reach(() -> (ByteBuffer) DATA.invokeExact(vector, bytes)).order(ByteOrder.nativeOrder());
    }

    static @Nullable ByteBuffer validity(ByteBuffer vector, long rows) {
        return ordered(reach(() -> (ByteBuffer) VALIDITY.invokeExact(vector, rows)));
    }

    static ByteBuffer elements(ByteBuffer lists) {
        return reach(() -> (ByteBuffer) ELEMENTS.invokeExact(lists));
    }

    static long elementCount(ByteBuffer lists) {
        return reach(() -> (long) ELEMENT_COUNT.invokeExact(lists));
    }
}
