package dev.freshet.format.write;

import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.freshet.block.Block;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.type.Field;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.List;

/** The JSON formats with an array for each column. They hold the whole result, up to a limit. */
public final class JsonColumnsWriter implements RowWriter {
    public enum Style {
        OBJECT,
        ARRAY,
        DOCUMENT
    }

    private static final int MAX_CHARACTERS = 64 << 20;
    private static final int PIECE = 1 << 15;

    private final TextOutput output;
    private final JsonPrinters json;
    private final Style style;
    private final JsonEnding ending;
    private List<Field> columns = List.of();
    private List<Printer> printers = List.of();
    private List<StringBuilder> texts = List.of();
    private long rows;

    public JsonColumnsWriter(TextOutput output, Style style) {
        Settings settings = output.settings();
        this.output = output;
        this.json = style == Style.DOCUMENT ? JsonPrinters.typed(output).inDocument() : JsonPrinters.typed(output);
        this.style = style;
        this.ending = new JsonEnding(settings);
    }

    @Override
    public void start(List<Field> given) {
        columns = given;
        printers = given.stream()
                .map(column -> output.printer(column.type(), json::printer))
                .toList();
        texts = given.stream().map(column -> new StringBuilder()).toList();
    }

    @Override
    public void row(Block block, int row) {
        long held = 0;
        for (int i = 0; i < texts.size(); i++) {
            printers.get(i)
                    .printOr(json.nullText(), block.get(row, i), texts.get(i).append(rows == 0 ? "" : ", "));
            held += texts.get(i).length();
        }
        rows++;
        if (held > MAX_CHARACTERS) {
            throw new QueryException(
                    MEMORY_LIMIT_EXCEEDED,
                    "A result in JSON columns may have at most 64 MiB, and row " + rows
                            + " passes that. Use a format of rows, such as JSONCompact");
        }
    }

    @Override
    public void totals(Block row) {
        ending.totals(new JsonLayout(json, output, columns), false, row);
    }

    @Override
    public void finish() {
        StringBuilder out = output.buffer();
        String margin = style == Style.DOCUMENT ? "\t" : "";
        if (style == Style.DOCUMENT) {
            out.append(new JsonLayout(json, output, columns).opening());
        }
        out.append(margin).append(style == Style.ARRAY ? "[\n" : "{\n");
        // Of the three, ClickHouse lists empty columns only in JSONColumns.
        for (int i = 0; i < columns.size() && (rows > 0 || style == Style.OBJECT); i++) {
            out.append(i == 0 ? "" : ",\n").append(margin).append('\t');
            out.append(style == Style.ARRAY ? "[" : json.key(columns.get(i).name()) + " [");
            send(texts.get(i));
            out.append(']');
        }
        out.append('\n').append(margin).append(style == Style.ARRAY ? ']' : '}');
        if (style == Style.DOCUMENT) {
            ending.print(rows, out);
        } else {
            out.append('\n');
        }
        output.flush();
    }

    private void send(StringBuilder text) {
        for (int start = 0; start < text.length(); start += PIECE) {
            int end = Math.min(text.length(), start + PIECE);
            output.buffer().append(text, start, end);
            if (!Character.isHighSurrogate(text.charAt(end - 1))) {
                output.endRow();
            }
        }
    }
}
