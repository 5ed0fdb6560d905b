package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.block.ColumnVector;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints rows as their values, with fixed text before each and after the last. Threads may share it. */
final class RowPrinter {
    /** For a smaller block, making the direct printers would take longer than they save. */
    static final int MIN_DIRECT_ROWS = 32;

    /** A column, with the text that precedes its value and the format's printer for its type. */
    record Cell(String label, Type type, Printer printer) {}

    private final List<Cell> cells;
    private final byte[][] labels;
    private final byte[] nullText;
    private final byte[] close;
    private final CellPrinter[] general;
    private volatile CellPrinter @Nullable [] direct;

    RowPrinter(List<Cell> cells, String nullText, String close) {
        this.cells = cells;
        this.nullText = ByteStrings.bytes(nullText);
        this.close = ByteStrings.bytes(close);
        labels = new byte[cells.size()][];
        general = new CellPrinter[cells.size()];
        Arrays.setAll(labels, i -> ByteStrings.bytes(cells.get(i).label()));
        Arrays.setAll(general, i -> CellPrinter.of(cells.get(i).printer()));
    }

    void print(Block block, int row, BinaryOutput out) {
        CellPrinter[] printers = block.size() < MIN_DIRECT_ROWS ? general : direct();
        for (int i = 0; i < printers.length; i++) {
            out.append(labels[i]);
            ColumnVector column = block.column(i);
            if (column.isNull(row)) {
                out.append(nullText);
            } else {
                printers[i].print(column, row, out);
            }
        }
        out.append(close);
    }

    String text(Block block, int row) {
        BinaryOutput out = new BinaryOutput();
        print(block, row, out);
        return ByteStrings.of(out.toArray());
    }

    private CellPrinter[] direct() {
        CellPrinter[] printers = direct;
        if (printers == null) {
            printers = new CellPrinter[general.length];
            for (int i = 0; i < printers.length; i++) {
                Type type = cells.get(i).type();
                printers[i] = Types.isString(type)
                        ? DirectStringPrinter.like(general[i])
                        : DirectNumberPrinter.like(general[i], type);
            }
            direct = printers;
        }
        return printers;
    }
}
