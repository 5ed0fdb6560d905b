package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.Arrays;
import java.util.List;

/** A format that writes each row at once, as its values with fixed text around and between them. */
abstract class DelimitedWriter implements RowWriter {
    record Punctuation(String open, String separator, String close, String nullText) {}

    private final TextOutput output;
    private final Header header;
    private final Punctuation punctuation;
    private Printer[] printers = {};

    DelimitedWriter(TextOutput output, Header header, Punctuation punctuation) {
        this.output = output;
        this.header = header;
        this.punctuation = punctuation;
    }

    abstract Printer printer(Type type);

    /** The columns as the header lists them. */
    List<Field> headings(List<Field> columns) {
        return columns;
    }

    /** Appends whatever comes before the value in this column. */
    void label(int column, StringBuilder out) {}

    @Override
    public void start(List<Field> columns) {
        printers = columns.stream()
                .map(column -> output.printer(column.type(), this::printer))
                .toArray(Printer[]::new);
        Block headings = header.rows(headings(columns));
        Printer[] strings = new Printer[headings.columns().size()];
        Arrays.fill(strings, printer(Types.STRING));
        for (int row = 0; row < headings.size(); row++) {
            write(strings, headings, row);
        }
    }

    @Override
    public void row(Block block, int row) {
        write(printers, block, row);
    }

    @Override
    public void finish() {
        output.finish();
    }

    final void append(char character) {
        output.buffer().append(character);
    }

    private void write(Printer[] columns, Block block, int row) {
        StringBuilder out = output.buffer().append(punctuation.open());
        for (int i = 0; i < columns.length; i++) {
            if (i > 0) {
                out.append(punctuation.separator());
            }
            label(i, out);
            columns[i].printOr(punctuation.nullText(), block.get(row, i), out);
        }
        out.append(punctuation.close());
        output.endRow();
    }
}
