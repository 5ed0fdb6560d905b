package dev.freshet.engine.memory.vector;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.block.BlockBuilder;
import dev.freshet.block.ColumnVector;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;

/** Converts between blocks, in which rows enter and leave the memory engine, and its batches. */
public final class BlockConversion {
    private BlockConversion() {}

    /** Each column is converted when it is used. */
    public static Batch toBatch(Block block) {
        return new Batch(
                block.size(), block.columns().size(), column -> toVector(block.column(column), block.size()), null);
    }

    private static LongVector toVector(ColumnVector column, int size) {
        Type storage = LongForm.of(column.type());
        StringCodes codes = LongForm.isCoded(storage) ? new StringCodes() : null;
        long[] values = new long[size];
        boolean[] nulls = null;
        for (int row = 0; row < size; row++) {
            if (column.isNull(row)) {
                nulls = nulls == null ? new boolean[size] : nulls;
                nulls[row] = true;
            } else if (column instanceof ColumnVector.Longs longs) {
                values[row] = longs.getLong(row);
            } else {
                values[row] = LongForm.encode(storage, requireNonNull(column.get(row)), codes);
            }
        }
        return LongVector.of(values, size, nulls).in(codes);
    }

    /** The rows from the first up to, and without, the end, as a block of the given ClickHouse types. */
    public static Block toBlock(Batch rows, List<Type> types, int first, int end) {
        List<LongVector> vectors = rows.columns();
        List<Type> storage = types.stream()
                .map(type -> type.base() == Types.NOTHING ? Types.NOTHING : LongForm.of(type))
                .toList();
        BlockBuilder block = new BlockBuilder(types);
        for (int row = first; row < end; row++) {
            setRow(block, storage, vectors, row);
            block.endRow();
        }
        return block.build();
    }

    private static void setRow(BlockBuilder block, List<Type> storage, List<LongVector> vectors, int row) {
        for (int column = 0; column < storage.size(); column++) {
            if (!vectors.get(column).isNull(row) && storage.get(column) != Types.NOTHING) {
                set(block, column, storage.get(column), vectors.get(column), row);
            }
        }
    }

    private static void set(BlockBuilder block, int column, Type storage, LongVector vector, int row) {
        if (storage == Types.STRING) {
            block.set(column, EngineStrings.decode(vector.string(row)));
        } else if (storage == Types.UUID) {
            block.set(column, UUID.fromString(vector.string(row)));
        } else if (storage instanceof Type.Floating) {
            block.setDouble(column, LongForm.real(vector.get(row)));
        } else if (storage instanceof Type.Int integer && integer.bits() > Long.SIZE) {
            block.set(column, BigInteger.valueOf(vector.get(row)));
        } else if (storage instanceof Type.Decimal decimal && decimal.precision() > LongForm.MAX_DIGITS) {
            block.set(column, BigDecimal.valueOf(vector.get(row), decimal.scale()));
        } else {
            block.setLong(column, vector.get(row));
        }
    }
}
