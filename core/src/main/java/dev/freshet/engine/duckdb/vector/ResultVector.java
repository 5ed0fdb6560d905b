package dev.freshet.engine.duckdb.vector;

import static dev.freshet.engine.duckdb.vector.DriverBindings.DECIMAL_SCALE;
import static dev.freshet.engine.duckdb.vector.DriverBindings.DECIMAL_STORAGE;
import static dev.freshet.engine.duckdb.vector.DriverBindings.DESTROY_TYPE;
import static dev.freshet.engine.duckdb.vector.DriverBindings.LIST_CHILD;
import static dev.freshet.engine.duckdb.vector.DriverBindings.LIST_SIZE;
import static dev.freshet.engine.duckdb.vector.DriverBindings.STRUCT_CHILD;
import static dev.freshet.engine.duckdb.vector.DriverBindings.STRUCT_WIDTH;
import static dev.freshet.engine.duckdb.vector.DriverBindings.TYPE_ID;
import static dev.freshet.engine.duckdb.vector.DriverBindings.VECTOR_DATA;
import static dev.freshet.engine.duckdb.vector.DriverBindings.VECTOR_TYPE;
import static dev.freshet.engine.duckdb.vector.DriverBindings.VECTOR_VALIDITY;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.duckdb.DuckDBColumnType;

/** A column of a {@link Chunk}, or a part of a composite one, with the type that DuckDB gave it. No row that is NULL may be read. */
public final class ResultVector {
    private static final ByteBuffer NO_DATA = ByteBuffer.allocate(0);

    private final DuckDBColumnType type;

    /** For a Decimal this is the integer type of its unscaled value, and otherwise the type itself. */
    private final DuckDBColumnType storage;

    private final int scale;
    private final VectorReader cells;
    private final List<ResultVector> parts = new ArrayList<>();

    ResultVector(ByteBuffer handle, int size) {
        ByteBuffer logical = VECTOR_TYPE.buffer(handle);
        try {
            type = type(TYPE_ID.number(logical));
            storage = type == DuckDBColumnType.DECIMAL ? type(DECIMAL_STORAGE.number(logical)) : type;
            scale = type == DuckDBColumnType.DECIMAL ? DECIMAL_SCALE.number(logical) : 0;
            long fields = type == DuckDBColumnType.STRUCT ? STRUCT_WIDTH.number(logical) : 0;
            for (long field = 0; field < fields; field++) {
                parts.add(new ResultVector(STRUCT_CHILD.buffer(handle, field), size));
            }
        } finally {
            DESTROY_TYPE.call(logical);
        }
        if (type == DuckDBColumnType.LIST) {
            parts.add(new ResultVector(LIST_CHILD.buffer(handle), LIST_SIZE.number(handle)));
        }
        long bytes = (long) size * width(storage);
        ByteBuffer validity = size == 0 ? null : (ByteBuffer) VECTOR_VALIDITY.call(handle, (long) size);
        cells = new VectorReader(
                storage,
                bytes == 0 ? NO_DATA : VECTOR_DATA.buffer(handle, bytes).order(ByteOrder.nativeOrder()),
                validity == null ? null : validity.order(ByteOrder.nativeOrder()));
    }

    /** The numbers are those of {@code duckdb_type} in the C interface. */
    private static DuckDBColumnType type(int id) {
        return switch (id) {
            case 1 -> DuckDBColumnType.BOOLEAN;
            case 2 -> DuckDBColumnType.TINYINT;
            case 3 -> DuckDBColumnType.SMALLINT;
            case 4 -> DuckDBColumnType.INTEGER;
            case 5 -> DuckDBColumnType.BIGINT;
            case 6 -> DuckDBColumnType.UTINYINT;
            case 7 -> DuckDBColumnType.USMALLINT;
            case 8 -> DuckDBColumnType.UINTEGER;
            case 9 -> DuckDBColumnType.UBIGINT;
            case 10 -> DuckDBColumnType.FLOAT;
            case 11 -> DuckDBColumnType.DOUBLE;
            case 12, 31 -> DuckDBColumnType.TIMESTAMP;
            case 13 -> DuckDBColumnType.DATE;
            case 16 -> DuckDBColumnType.HUGEINT;
            case 17 -> DuckDBColumnType.VARCHAR;
            case 19 -> DuckDBColumnType.DECIMAL;
            case 20 -> DuckDBColumnType.TIMESTAMP_S;
            case 21 -> DuckDBColumnType.TIMESTAMP_MS;
            case 22 -> DuckDBColumnType.TIMESTAMP_NS;
            case 24 -> DuckDBColumnType.LIST;
            case 25 -> DuckDBColumnType.STRUCT;
            case 27 -> DuckDBColumnType.UUID;
            case 32 -> DuckDBColumnType.UHUGEINT;
            case 36 -> DuckDBColumnType.UNKNOWN;
            default -> throw new IllegalStateException("A result has DuckDB's type " + id);
        };
    }

    private static int width(DuckDBColumnType storage) {
        return switch (storage) {
            case STRUCT, UNKNOWN -> 0;
            case BOOLEAN, TINYINT, UTINYINT -> 1;
            case SMALLINT, USMALLINT -> 2;
            case INTEGER, UINTEGER, FLOAT, DATE -> 4;
            case HUGEINT, UHUGEINT, UUID, VARCHAR, LIST -> 16;
            default -> 8;
        };
    }

    /** It is UNKNOWN for the type of a bare NULL. */
    public DuckDBColumnType type() {
        return type;
    }

    /** Whether {@link VectorReader#integer} gives the whole of a Decimal of this scale. */
    public boolean isShortDecimal(int wanted) {
        return type == DuckDBColumnType.DECIMAL && storage != DuckDBColumnType.HUGEINT && scale == wanted;
    }

    public VectorReader cells() {
        return cells;
    }

    public boolean isNull(int row) {
        return type == DuckDBColumnType.UNKNOWN || cells.isNull(row);
    }

    /** A struct's field, or with 0 the elements of all the lists. */
    public ResultVector part(int index) {
        return parts.get(index);
    }

    /** The place of a list's first element in its {@link #part}. */
    public int listStart(int row) {
        return Math.toIntExact(cells.firstHalf(row));
    }

    public int listSize(int row) {
        return Math.toIntExact(cells.secondHalf(row));
    }

    /** A value that is no list or struct. An integer is a Long if every value of its type is, and a string is in its stored form. */
    public Object scalar(int row) {
        return switch (type) {
            case UBIGINT -> unsigned(cells.integer(row));
            case HUGEINT, UHUGEINT -> huge(row);
            case FLOAT -> Float.valueOf((float) cells.real(row));
            case DOUBLE -> Double.valueOf(cells.real(row));
            case DECIMAL ->
                storage == DuckDBColumnType.HUGEINT
                        ? new BigDecimal(huge(row), scale)
                        : BigDecimal.valueOf(cells.integer(row), scale);
            case DATE -> LocalDate.ofEpochDay(cells.integer(row));
            case TIMESTAMP_S -> Instant.ofEpochSecond(cells.integer(row));
            case TIMESTAMP_MS -> Instant.ofEpochMilli(cells.integer(row));
            case TIMESTAMP -> Instant.EPOCH.plus(cells.integer(row), ChronoUnit.MICROS);
            case TIMESTAMP_NS -> Instant.EPOCH.plusNanos(cells.integer(row));
            // DuckDB flips the highest bit, so that UUIDs sort as signed numbers.
            case UUID -> new UUID(cells.secondHalf(row) ^ Long.MIN_VALUE, cells.firstHalf(row));
            case VARCHAR -> new String(cells.stored(row), UTF_8);
            default -> Long.valueOf(cells.integer(row));
        };
    }

    private BigInteger huge(int row) {
        long low = cells.firstHalf(row);
        long high = cells.secondHalf(row);
        boolean isSigned = storage == DuckDBColumnType.HUGEINT;
        if (high == (low >> 63) && (isSigned || high == 0)) {
            return BigInteger.valueOf(low);
        }
        return (isSigned ? BigInteger.valueOf(high) : unsigned(high))
                .shiftLeft(Long.SIZE)
                .or(unsigned(low));
    }

    private static BigInteger unsigned(long bits) {
        return bits >= 0
                ? BigInteger.valueOf(bits)
                : BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1);
    }

    /** Roughly the memory that these rows take once they are copied. They may be NULL. */
    public long bytes(int first, int end) {
        long bytes = (long) Long.BYTES * (end - first);
        if (type == DuckDBColumnType.VARCHAR) {
            for (int row = first; row < end; row++) {
                bytes += cells.isNull(row) ? 0 : cells.length(row);
            }
        } else if (type == DuckDBColumnType.LIST || type == DuckDBColumnType.STRUCT) {
            for (int row = first; row < end; row++) {
                bytes += cells.isNull(row) ? 0 : partBytes(row);
            }
        }
        return bytes;
    }

    private long partBytes(int row) {
        if (type == DuckDBColumnType.LIST) {
            return part(0).bytes(listStart(row), listStart(row) + listSize(row));
        }
        long bytes = 0;
        for (ResultVector field : parts) {
            bytes += field.bytes(row, row + 1);
        }
        return bytes;
    }
}
