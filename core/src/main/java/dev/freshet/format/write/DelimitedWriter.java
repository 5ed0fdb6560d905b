package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Setting;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.JsonValues;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Writes each row at once, as its values with fixed text around and between them. */
public class DelimitedWriter implements ResultSink {
    /** @param showsTotals says that the row of totals follows after an empty line. Otherwise it is left out */
    record Punctuation(String open, String separator, String close, String nullText, boolean showsTotals) {}

    final TextOutput output;
    private final Header header;
    private final Punctuation punctuation;
    private final Function<Type, Printer> printerOfType;
    private RowPrinter printer = new RowPrinter(List.of(), "", "");

    DelimitedWriter(TextOutput output, Header header, Punctuation punctuation, Function<Type, Printer> printerOfType) {
        this.output = output;
        this.header = header;
        this.punctuation = punctuation;
        this.printerOfType = printerOfType;
    }

    public static ResultSink tabSeparated(TextOutput output, Header header, boolean isRaw) {
        Function<Type, Printer> printers = isRaw ? ValuePrinter::plainPrinter : DelimitedWriter::escapingPrinter;
        return new DelimitedWriter(
                output,
                header,
                new Punctuation(
                        "",
                        "\t",
                        lineEnd(output, FormatSettings.TSV_CRLF),
                        output.settings().get(FormatSettings.TSV_NULL),
                        true),
                printers);
    }

    static String lineEnd(TextOutput output, Setting<Boolean> isCrLf) {
        return output.settings().get(isCrLf) ? "\r\n" : "\n";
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

    /** Whatever comes before each value of this column. */
    String label(Field column) {
        return "";
    }

    /** Appends a row, whose number counts from 1. */
    void row(Block block, int row, long number, BinaryOutput out) {
        printer.print(block, row, out);
    }

    @Override
    public void start(List<Field> columns) {
        printer = printer(columns);
        List<Field> headings = headings(columns);
        Block rows = header.rows(headings);
        if (rows.size() > 0) {
            RowPrinter strings = printer(headings.stream()
                    .map(heading -> new Field(heading.name(), Types.STRING))
                    .toList());
            for (int row = 0; row < rows.size(); row++) {
                output.buffer().append(strings.text(rows, row));
            }
        }
    }

    private RowPrinter printer(List<Field> columns) {
        List<RowPrinter.Cell> cells = new ArrayList<>();
        for (Field column : columns) {
            String before = cells.isEmpty() ? punctuation.open() : punctuation.separator();
            cells.add(new RowPrinter.Cell(
                    before + label(column), column.type(), output.printer(column.type(), printerOfType)));
        }
        return new RowPrinter(cells, punctuation.nullText(), punctuation.close());
    }

    @Override
    public void write(Block rows) {
        output.write(rows, this::row);
    }

    @Override
    public void totals(Block row) {
        if (punctuation.showsTotals()) {
            output.buffer().append('\n');
            write(row);
        }
    }

    @Override
    public void flush() {
        output.flush();
    }

    @Override
    public void finish() {
        output.flush();
    }
}
