package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.JsonValues;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Writes each row at once, as its values with fixed text around and between them. */
public class DelimitedWriter implements RowWriter {
    /** @param showsTotals says that the row of totals follows after an empty line. Otherwise it is left out */
    record Punctuation(String open, String separator, String close, String nullText, boolean showsTotals) {}

    final TextOutput output;
    private final Header header;
    private final Punctuation punctuation;
    private final Function<Type, Printer> printerOfType;
    private Printer[] printers = {};

    DelimitedWriter(TextOutput output, Header header, Punctuation punctuation, Function<Type, Printer> printerOfType) {
        this.output = output;
        this.header = header;
        this.punctuation = punctuation;
        this.printerOfType = printerOfType;
    }

    public static ResultSink tabSeparated(TextOutput output, Header header, boolean isRaw) {
        Function<Type, Printer> printers = isRaw ? ValuePrinter::plainPrinter : DelimitedWriter::escapingPrinter;
        return new DelimitedWriter(output, header, new Punctuation("", "\t", "\n", "\\N", true), printers);
    }

    /** JSONCompactEachRow has an array on each line. */
    public static ResultSink jsonArrays(TextOutput output, Header header, JsonPrinters json) {
        return new DelimitedWriter(
                output, header, new Punctuation("[", ", ", "]\n", json.nullText(), false), json::printer);
    }

    /** Prints values with the escapes of TabSeparated. */
    static Printer escapingPrinter(Type type) {
        if (Types.isDynamic(type)) {
            return JsonValues.dynamicPrinter(DelimitedWriter::escapingPrinter);
        }
        if (!ValuePrinter.isText(type) && !(type.base() instanceof Type.Json)) {
            return ValuePrinter.plainPrinter(type);
        }
        Function<Object, String> text = ValuePrinter.text(type);
        return (value, out) -> {
            String string = text.apply(value);
            // At the start of a file, a reader would drop it as a byte-order mark.
            boolean hasMark = string.startsWith("\uFEFF");
            Quoting.escape(hasMark ? string.substring(1) : string, '\'', hasMark ? out.append("\\xEF\\xBB\\xBF") : out);
        };
    }

    /** The columns as the header lists them. */
    List<Field> headings(List<Field> columns) {
        return columns;
    }

    /** Appends whatever comes before the value in this column. */
    void label(int column, StringBuilder out) {}

    @Override
    public void start(List<Field> columns) {
        printers = columns.stream()
                .map(column -> output.printer(column.type(), printerOfType))
                .toArray(Printer[]::new);
        Block headings = header.rows(headings(columns));
        Printer[] strings = new Printer[headings.columns().size()];
        Arrays.fill(strings, printerOfType.apply(Types.STRING));
        for (int row = 0; row < headings.size(); row++) {
            write(strings, headings, row);
        }
    }

    @Override
    public void row(Block block, int row) {
        write(printers, block, row);
    }

    @Override
    public void totals(Block row) {
        if (punctuation.showsTotals()) {
            output.buffer().append('\n');
            write(row);
        }
    }

    @Override
    public void finish() {
        output.finish();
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
