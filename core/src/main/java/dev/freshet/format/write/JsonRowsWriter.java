package dev.freshet.format.write;

import static java.util.stream.Collectors.joining;

import dev.freshet.block.Block;
import dev.freshet.type.Field;
import java.util.List;

/** The JSON formats that put a little text around each row's object or array. */
public final class JsonRowsWriter implements RowWriter {
    public enum Style {
        /** JSONEachRow: an object on each line. */
        LINES,
        /** PrettyJSONEachRow. */
        INDENTED,
        /** JSONObjectEachRow: one object, with a key for each row. */
        NUMBERED,
        /** JSONEachRowWithProgress: a line for each event. Progress is not known, so there is no such event. */
        OBJECT_EVENTS,
        ARRAY_EVENTS
    }

    private final TextOutput output;
    private final JsonPrinters json;
    private final Style style;
    private JsonLayout.RowPrinter printer = (block, row, out) -> {};
    private long rows;

    public JsonRowsWriter(TextOutput output, JsonPrinters json, Style style) {
        this.output = output;
        this.json = json;
        this.style = style;
    }

    @Override
    public void start(List<Field> columns) {
        JsonLayout layout = new JsonLayout(json, output, columns);
        printer = switch (style) {
            case INDENTED -> layout.lines("", "    ", true);
            case LINES, NUMBERED, OBJECT_EVENTS -> layout.object();
            case ARRAY_EVENTS -> layout.array();
        };
        if (style == Style.NUMBERED) {
            output.buffer().append("{\n");
        } else if (hasEvents()) {
            output.buffer()
                    .append(columns.stream()
                            .map(column -> "{\"name\":%s,\"type\":%s}"
                                    .formatted(
                                            json.string(column.name()),
                                            json.string(column.type().toString())))
                            .collect(joining(",", "{\"meta\":[", "]}\n")));
        }
    }

    @Override
    public void row(Block block, int row) {
        StringBuilder out = output.buffer();
        if (hasEvents()) {
            event("row", block, row);
        } else if (style == Style.NUMBERED) {
            out.append(rows == 0 ? "" : ",\n").append("\t\"row_").append(++rows).append("\": ");
            printer.print(block, row, out);
        } else {
            printer.print(block, row, out);
            out.append('\n');
        }
        output.endRow();
    }

    @Override
    public void totals(Block row) {
        if (hasEvents()) {
            event("totals", row, 0);
        }
    }

    @Override
    public void finish() {
        output.buffer().append(style == Style.NUMBERED ? "\n}\n" : "");
        output.finish();
    }

    private boolean hasEvents() {
        return style == Style.OBJECT_EVENTS || style == Style.ARRAY_EVENTS;
    }

    private void event(String kind, Block block, int row) {
        printer.print(block, row, output.buffer().append("{\"").append(kind).append("\":"));
        output.buffer().append("}\n");
    }
}
