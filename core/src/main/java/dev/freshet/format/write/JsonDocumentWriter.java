package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.ResultSink;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.Field;
import java.util.List;

/** JSON and JSONCompact: one object with the columns, the rows and their count. */
public final class JsonDocumentWriter implements ResultSink {
    private final TextOutput output;
    private final boolean compact;
    private final boolean deep;
    private final JsonEnding ending;
    private JsonLayout layout;
    private RowPrinter printer = new RowPrinter(List.of(), "", "");

    /** @param compact says that rows are arrays and not objects */
    public JsonDocumentWriter(TextOutput output, JsonPrinters json, boolean compact) {
        this.output = output;
        this.compact = compact;
        this.deep = output.settings().get(FormatSettings.JSON_PRETTY_PRINT);
        this.ending = new JsonEnding(output.settings());
        this.layout = new JsonLayout(json.inDocument(), output, List.of());
    }

    @Override
    public void start(List<Field> columns) {
        layout = new JsonLayout(layout.json(), output, columns);
        printer = compact ? layout.array() : layout.lines("\t\t", "\t", deep);
        output.buffer().append(layout.opening()).append("\t[\n");
    }

    @Override
    public void write(Block rows) {
        output.write(rows, this::row);
    }

    private void row(Block block, int row, long number, BinaryOutput out) {
        out.text(number == 1 ? "\t\t" : ",\n\t\t");
        printer.print(block, row, out);
    }

    @Override
    public void totals(Block row) {
        ending.totals(layout, compact, row);
    }

    @Override
    public void finish() {
        ending.print(output.rows(), output.buffer().append("\n\t]"));
        output.flush();
    }
}
