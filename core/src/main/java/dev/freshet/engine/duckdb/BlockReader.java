package dev.freshet.engine.duckdb;

import dev.freshet.block.Block;
import dev.freshet.block.ColumnVector;
import dev.freshet.engine.duckdb.vector.Chunk;
import dev.freshet.engine.duckdb.vector.ResultVector;
import dev.freshet.engine.duckdb.vector.VectorReader;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/** Copies the chunks of a result into blocks, a column at a time. */
record BlockReader(List<Type> types) {
    private static final int MAX_BLOCK_BYTES = 1 << 20;
    private static final int MAX_LONG_DIGITS = 18;

    private interface CellReader {
        @Nullable
        Object read(int row);
    }

    /** Gives no empty block, and several if the rows are wide. */
    List<Block> read(Chunk chunk) {
        List<Block> blocks = new ArrayList<>(1);
        if (chunk.size() > 0) {
            read(chunk, 0, chunk.size(), blocks);
        }
        return blocks;
    }

    private void read(Chunk chunk, int first, int end, List<Block> blocks) {
        long bytes = 0;
        for (ResultVector column : chunk.columns()) {
            bytes += column.bytes(first, end);
        }
        if (bytes > MAX_BLOCK_BYTES && end - first > 1) {
            read(chunk, first, (first + end) / 2, blocks);
            read(chunk, (first + end) / 2, end, blocks);
            return;
        }
        List<ColumnVector> columns = new ArrayList<>(types.size());
        for (Type type : types) {
            columns.add(column(chunk.columns().get(columns.size()), type, first, end - first));
        }
        blocks.add(new Block(columns, end - first));
    }

    private static ColumnVector column(ResultVector vector, Type type, int first, int size) {
        VectorReader cells = vector.cells();
        DuckDBColumnType given = vector.type();
        if (holdsSameLongs(vector, type.base())) {
            long[] values = cells.integers(first, size);
            if (type.base() == Types.BOOL) {
                Arrays.setAll(values, row -> values[row] == 0 ? 0 : 1);
            }
            return ColumnVector.ofLongs(type, cells.presence(first, size), values);
        }
        if (Types.isFloat(type) && (given == DuckDBColumnType.FLOAT || given == DuckDBColumnType.DOUBLE)) {
            double[] values = new double[size];
            for (int row = 0; row < size; row++) {
                values[row] = cells.real(first + row);
            }
            return ColumnVector.ofDoubles(type, cells.presence(first, size), values);
        }
        if (Types.isString(type) && given == DuckDBColumnType.VARCHAR) {
            return ColumnVector.ofStrings(type, cells.presence(first, size), cells.strings(first, size));
        }
        CellReader reader = reader(vector, type);
        return ColumnVector.of(type, size, row -> reader.read(first + row));
    }

    /** Whether DuckDB's numbers are those that a block keeps for the type. An expression may have come out in a wider type than its own. */
    private static boolean holdsSameLongs(ResultVector vector, Type type) {
        boolean isSmallInteger = (type instanceof Type.Int integer && integer.fitsLong())
                || type instanceof Type.Enumeration
                || type instanceof Type.Interval
                || type == Types.IPV4
                || type == Types.BOOL;
        return switch (vector.type()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER -> isSmallInteger;
            case UBIGINT -> type.equals(Types.UINT64);
            case DATE -> Types.isDate(type);
            case TIMESTAMP -> type instanceof Type.Moment moment && moment.precision() <= 6;
            case TIMESTAMP_NS -> type instanceof Type.Moment moment && moment.precision() > 6;
            case DECIMAL ->
                type instanceof Type.Decimal decimal
                        && decimal.width() <= MAX_LONG_DIGITS
                        && vector.isShortDecimal(decimal.scale());
            default -> false;
        };
    }

    /** Reads values in the Java class that the type names. The choice is made once, as tests of a type cost more than the copying. */
    private static CellReader reader(ResultVector vector, Type declared) {
        Type type = SqlTypes.layout(declared);
        if (type == Types.NOTHING || vector.type() == DuckDBColumnType.UNKNOWN) {
            return row -> null;
        }
        CellReader present = type instanceof Type.Array array
                ? lists(vector, array)
                : type instanceof Type.Tuple tuple ? tuples(vector, tuple) : scalars(vector, type);
        return vector.cells().mayHaveNulls() ? row -> vector.isNull(row) ? null : present.read(row) : present;
    }

    private static CellReader lists(ResultVector vector, Type.Array type) {
        CellReader element = reader(vector.part(0), type.element());
        return row -> {
            int start = vector.listStart(row);
            int size = vector.listSize(row);
            List<@Nullable Object> values = new ArrayList<>(size);
            for (int i = 0; i < size; i++) {
                values.add(element.read(start + i));
            }
            return Collections.unmodifiableList(values);
        };
    }

    private static CellReader tuples(ResultVector vector, Type.Tuple type) {
        CellReader[] fields = new CellReader[type.fields().size()];
        Arrays.setAll(fields, i -> reader(vector.part(i), type.fields().get(i)));
        return row -> {
            List<@Nullable Object> values = new ArrayList<>(fields.length);
            for (CellReader field : fields) {
                values.add(field.read(row));
            }
            return Collections.unmodifiableList(values);
        };
    }

    private static CellReader scalars(ResultVector vector, Type type) {
        if (type instanceof Type.Int integer && !integer.fitsLong()) {
            return row -> {
                Object value = vector.scalar(row);
                return value instanceof BigInteger ? value : BigInteger.valueOf(((Number) value).longValue());
            };
        }
        if (type instanceof Type.Int
                || type instanceof Type.Enumeration
                || type instanceof Type.Interval
                || type == Types.IPV4) {
            return row -> ((Number) vector.scalar(row)).longValue();
        }
        if (Types.isString(type) || Types.isDynamic(type)) {
            return row -> EngineStrings.decode((String) vector.scalar(row));
        }
        if (type == Types.BOOL) {
            return row -> ((Number) vector.scalar(row)).intValue() != 0;
        }
        if (type instanceof Type.Moment && vector.type() == DuckDBColumnType.DATE) {
            return row -> ((LocalDate) vector.scalar(row)).atStartOfDay().toInstant(ZoneOffset.UTC);
        }
        return vector::scalar;
    }
}
