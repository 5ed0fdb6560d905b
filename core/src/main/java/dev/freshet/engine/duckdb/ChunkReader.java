package dev.freshet.engine.duckdb;

import dev.freshet.engine.duckdb.vector.Chunk;
import dev.freshet.engine.duckdb.vector.ResultVector;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads a result straight into the memory engine's vectors, with no block between. */
final class ChunkReader {
    private final List<Type> types;

    ChunkReader(Plan plan) {
        types = Plans.types(plan).stream()
                .map(type -> isUnscaled(type) ? Types.INT64 : LongForm.of(type))
                .toList();
    }

    /** Whether DuckDB can multiply a Decimal's scale away without leaving its 18 digits. */
    private static boolean isUnscaled(Type type) {
        return type.base() instanceof Type.Decimal decimal
                && decimal.precision() + decimal.scale() <= LongForm.MAX_DIGITS;
    }

    /** The plan with its columns in the types that are quickest to read. */
    static Plan readable(Plan plan) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : plan.columns()) {
            Type type = LongForm.of(column.type());
            Term term;
            if (type instanceof Type.Moment) {
                term = Term.of(Types.INT64, type.equals(LongForm.NANOSECONDS) ? "epoch_ns($1)" : "epoch_us($1)");
            } else if (type == Types.DATE32) {
                term = Term.of(Types.INT64, "$1 - DATE '1970-01-01'");
            } else if (type instanceof Type.Int integer && integer.fitsLong()) {
                term = Term.cast(Types.INT64, "$1");
            } else if (type.equals(Types.UINT64)) {
                term = Term.of(
                        Types.INT64,
                        "xor(CAST($1 & 9223372036854775807 AS BIGINT), CASE WHEN $1 > 9223372036854775807 THEN -9223372036854775807 - 1 ELSE 0 END)");
            } else if (isUnscaled(column.type())) {
                term = Term.cast(Types.INT64, "$1 * " + LongForm.powerOfTen(LongForm.scale(type)));
            } else {
                term = Term.cast(
                        type instanceof Type.Floating ? Types.FLOAT64 : type == Types.UUID ? Types.STRING : type, "$1");
            }
            outputs.put(new Column(column.name(), term.type()), Expressions.primitive("readable", term, column));
        }
        return new Plan.Project(plan, outputs);
    }

    Batch read(Chunk chunk) {
        int size = chunk.size();
        List<LongVector> columns = new ArrayList<>(types.size());
        try {
            for (Type type : types) {
                columns.add(read(chunk.columns().get(columns.size()), type, size));
            }
        } catch (ArithmeticException tooLarge) {
            throw Declined.outOfRange();
        }
        return Batch.of(size, columns);
    }

    private static LongVector read(ResultVector vector, Type type, int size) {
        StringCodes codes = LongForm.isCoded(type) ? new StringCodes() : null;
        IntToLongFunction cell = cell(vector, type, codes);
        long[] values = new long[size];
        boolean[] nulls = null;
        for (int row = 0; row < size; row++) {
            if (vector.isNull(row)) {
                nulls = nulls == null ? new boolean[size] : nulls;
                nulls[row] = true;
            } else {
                values[row] = cell == null ? vector.cells().integer(row) : cell.applyAsLong(row);
            }
        }
        return LongVector.of(values, size, nulls).in(codes);
    }

    /** Gives null for a column of longs, which is worth reading without a call through an interface. */
    private static @Nullable IntToLongFunction cell(ResultVector vector, Type type, @Nullable StringCodes codes) {
        if (codes != null) {
            return row -> codes.addWithin((String) vector.scalar(row), StringCodes.MAX_BATCH_BYTES);
        } else if (type instanceof Type.Floating) {
            return row -> LongForm.bits(vector.cells().real(row));
        } else if (type instanceof Type.Decimal decimal) {
            return row -> ((BigDecimal) vector.scalar(row))
                    .scaleByPowerOfTen(decimal.scale())
                    .longValueExact();
        } else if (type.equals(Types.INT128) || type.equals(Types.UINT128)) {
            return row -> ((BigInteger) vector.scalar(row)).longValueExact();
        }
        return null;
    }
}
