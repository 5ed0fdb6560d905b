package dev.freshet.engine.duckdb.vector;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * The private parts of the driver's vectors. Its public methods take a lock or cross into native code for each value, which costs
 * more than most functions do. The names are those of the driver's version in pom.xml, and any test of a callback fails if they change.
 */
final class DriverInternals {
    private static final VarHandle READ_DATA = field(DuckDBReadableVector.class, "data");
    private static final VarHandle READ_VALIDITY = field(DuckDBReadableVector.class, "validity");
    private static final VarHandle WRITE_DATA = field(DuckDBWritableVector.class, "data");
    private static final VarHandle WRITE_VALIDITY = field(DuckDBWritableVector.class, "validity");
    private static final VarHandle WRITE_VECTOR = field(DuckDBWritableVector.class, "vectorRef");
    private static final MethodHandle ASSIGN_STRINGS = assignStrings();

    private DriverInternals() {}

    private static VarHandle field(Class<?> owner, String name) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
                    .findVarHandle(owner, name, ByteBuffer.class);
        } catch (ReflectiveOperationException failure) {
            throw DriverBindings.otherVersion(failure);
        }
    }

    private static MethodHandle assignStrings() {
        try {
            MethodHandles.Lookup inside =
                    MethodHandles.privateLookupIn(DuckDBWritableVector.class, MethodHandles.lookup());
            return inside.findStatic(
                    inside.findClass("org.duckdb.DuckDBBindings"),
                    "duckdb_vector_assign_string_elements",
                    MethodType.methodType(
                            void.class, ByteBuffer.class, long.class, byte[].class, long[].class, int.class));
        } catch (ReflectiveOperationException failure) {
            throw DriverBindings.otherVersion(failure);
        }
    }

    static ByteBuffer data(DuckDBReadableVector vector) {
        return ((ByteBuffer) READ_DATA.get(vector)).order(ByteOrder.nativeOrder());
    }

    /** A bit for each row, in words of 64, that is set unless the row is NULL. There are none if no row is. */
    static @Nullable ByteBuffer validity(DuckDBReadableVector vector) {
        ByteBuffer bits = (ByteBuffer) READ_VALIDITY.get(vector);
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
        try {
            ASSIGN_STRINGS.invokeExact((ByteBuffer) WRITE_VECTOR.get(vector), (long) first, bytes, lengths, used);
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable failure) {
            throw new IllegalStateException("DuckDB did not take the strings", failure);
        }
    }
}
