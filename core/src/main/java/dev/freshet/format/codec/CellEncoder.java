package dev.freshet.format.codec;

import dev.freshet.block.ColumnVector;
import dev.freshet.type.Type;
import dev.freshet.type.Types;

/** Writes the values of a block's column as {@link RowBinaryEncoder} does, without boxing those that the block holds as primitives. */
public interface CellEncoder {
    void write(ColumnVector column, int row, BinaryOutput out);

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
                    out.string(strings.getBytes(row));
                } else {
                    boxed.write(column.get(row), out);
                }
            };
        }
        if (!CellBits.serves(type)) {
            return (column, row, out) -> boxed.write(column.get(row), out);
        }
        CellBits bits = new CellBits(type);
        int width = BinaryTypes.width(type);
        return (column, row, out) -> out.fixed(bits.of(column, row), width);
    }
}
