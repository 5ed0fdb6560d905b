package dev.freshet.format.codec;

import dev.freshet.block.ColumnVector;
import dev.freshet.type.Type;
import dev.freshet.type.Types;

/** Writes the values of a block's column as {@link RowBinaryEncoder} does, without boxing those that the block holds as primitives. */
public interface CellEncoder {
    void write(ColumnVector column, int row, BinaryOutput out);

    /** Writes the rows from the first up to, and without, the end. */
    default void write(ColumnVector column, int first, int end, BinaryOutput out) {
        for (int row = first; row < end; row++) {
            write(column, row, out);
        }
    }

    record Numbers(CellBits bits, int width) implements CellEncoder {
        @Override
        public void write(ColumnVector column, int row, BinaryOutput out) {
            out.fixed(bits.of(column, row), width);
        }

        @Override
        public void write(ColumnVector column, int first, int end, BinaryOutput out) {
            bits.write(column, first, end, width, out);
        }
    }

    static CellEncoder of(Type given) {
        Type type = BinaryTypes.layout(given.plain());
        if (type instanceof Type.OrNull nullable) {
            CellEncoder inner = of(nullable.inner());
            return (column, row, out) -> {
                out.fixed(column.isNull(row) ? 1 : 0, 1);
                if (!column.isNull(row)) {
                    inner.write(column, row, out);
                }
            };
        }
        RowBinaryEncoder boxed = RowBinaryEncoder.of(type);
        if (type == Types.STRING) {
            return (column, row, out) -> {
                if (column instanceof ColumnVector.Strings strings && !column.isNull(row)) {
                    out.string(strings.array(row), strings.start(row), strings.end(row));
                } else {
                    boxed.write(column.get(row), out);
                }
            };
        }
        if (!CellBits.serves(type)) {
            return (column, row, out) -> boxed.write(column.get(row), out);
        }
        return new Numbers(new CellBits(type), BinaryTypes.width(type));
    }
}
