package dev.freshet.format.write;

import static java.util.stream.Collectors.joining;

import dev.freshet.block.Block;
import dev.freshet.context.ChangeAction;
import dev.freshet.context.ResultSink;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.Field;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The JSON formats that put a little text around each row's object or array. */
public final class JsonRowsWriter implements ResultSink {
    public enum Style {
        /** JSONEachRow: an object on each line. */
        LINES,
        /** PrettyJSONEachRow. */
        INDENTED,
        /** JSONObjectEachRow: one object, with a key for each row. */
        NUMBERED,
        /** JSONEachRowWithProgress: a line for each event. Progress is not known, so there is no such event. */
        OBJECT_EVENTS,
        ARRAY_EVENTS,
        /** EventStream: a server-sent event for each row. */
        SERVER_SENT
    }

    private final TextOutput output;
    private final JsonPrinters json;
    private final Style style;
    private boolean isSubscription;
    private RowPrinter printer = new RowPrinter(List.of(), "", "");

    public JsonRowsWriter(TextOutput output, JsonPrinters json, Style style) {
        this.output = output;
        this.json = json;
        this.style = style;
    }

    @Override
    public void start(List<Field> columns) {
        isSubscription =
                Collections.indexOfSubList(columns, ChangeAction.COLUMNS) == columns.size() - 2 && columns.size() > 2;
        JsonLayout layout = new JsonLayout(json, output, columns);
        printer = switch (style) {
            case INDENTED -> layout.lines("", "    ", true);
            case LINES, NUMBERED, OBJECT_EVENTS, SERVER_SENT -> layout.object();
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
    public void write(Block rows) {
        output.write(rows, this::row);
    }

    private void row(Block block, int row, long number, BinaryOutput out) {
        if (hasEvents()) {
            event("{\"row\":", block, row, out);
        } else if (style == Style.SERVER_SENT) {
            out.text(eventId(block, row) + "data: ");
            printer.print(block, row, out);
            out.text("\n\n");
        } else if (style == Style.NUMBERED) {
            out.text((number == 1 ? "" : ",\n") + "\t\"row_" + number + "\": ");
            printer.print(block, row, out);
        } else {
            printer.print(block, row, out);
            out.append('\n');
        }
    }

    @Override
    public void totals(Block row) {
        if (hasEvents()) {
            output.write(row, (block, index, number, out) -> event("{\"totals\":", block, index, out));
        }
    }

    /**
     * A browser that reconnects sends the last id that it got. Within a version that is 0, since the page may then have a part of
     * its changes, and must start afresh. An empty id would not be sent, and a version in the URL would then hold again.
     */
    private String eventId(Block block, int row) {
        int width = block.columns().size();
        Object action = isSubscription ? block.get(row, width - 2) : null;
        if (action == null) {
            return "";
        }
        return Stream.of(ChangeAction.RESET, ChangeAction.INSERT, ChangeAction.DELETE)
                        .anyMatch(each -> each.name().equals(action))
                ? "id: 0\n"
                : "id: " + block.get(row, width - 1) + "\n";
    }

    @Override
    public void flush() {
        output.flush();
    }

    @Override
    public void finish() {
        output.buffer().append(style == Style.NUMBERED ? "\n}\n" : "");
        output.flush();
    }

    private boolean hasEvents() {
        return style == Style.OBJECT_EVENTS || style == Style.ARRAY_EVENTS;
    }

    private void event(String opening, Block block, int row, BinaryOutput out) {
        out.text(opening);
        printer.print(block, row, out);
        out.append('}');
        out.append('\n');
    }
}
