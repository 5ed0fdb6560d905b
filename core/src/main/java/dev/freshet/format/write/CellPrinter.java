package dev.freshet.format.write;

import dev.freshet.block.ColumnVector;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.Objects;

/** Appends the text of a value that is not NULL, as bytes. */
interface CellPrinter {
    void print(ColumnVector column, int row, BinaryOutput out);

    /** Goes by way of the boxed value and its characters, which serves every type. */
    static CellPrinter of(Printer printer) {
        return (column, row, out) -> {
            StringBuilder text = new StringBuilder(32);
            printer.print(Objects.requireNonNull(column.get(row)), text);
            out.text(text.toString());
        };
    }

    /** The bytes of the column's first value. */
    default byte[] bytes(ColumnVector column) {
        BinaryOutput out = new BinaryOutput();
        print(column, 0, out);
        return out.toArray();
    }
}
