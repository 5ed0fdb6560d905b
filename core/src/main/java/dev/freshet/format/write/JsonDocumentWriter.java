package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.FormatSettings;
import dev.freshet.type.Field;
import java.util.List;

/** JSON and JSONCompact: one object with the columns, the rows and their count. */
public final class JsonDocumentWriter implements RowWriter {
    private final TextOutput output;
    private final boolean compact;
    private final boolean deep;
    private final JsonEnding ending;
    private JsonLayout layout;
    private JsonLayout.RowPrinter printer = (block, row, out) -> {};
    private long rows;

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
    public void row(Block block, int row) {
        printer.print(block, row, output.buffer().append(rows++ == 0 ? "\t\t" : ",\n\t\t"));
        output.endRow();
    }

    @Override
    public void totals(Block row) {
        ending.totals(layout, compact, row);
    }

    @Override
    public void finish() {
        ending.print(rows, output.buffer().append("\n\t]"));
        output.finish();
    }
}
