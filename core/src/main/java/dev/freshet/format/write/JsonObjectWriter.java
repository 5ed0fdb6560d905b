package dev.freshet.format.write;

import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.List;

/** JSONEachRow: an object on each line. */
public final class JsonObjectWriter extends DelimitedWriter {
    private final JsonPrinters json;
    private List<String> keys = List.of();

    public JsonObjectWriter(TextOutput output, JsonPrinters json) {
        super(output, Header.NONE, new Punctuation("{", ",", "}\n", json.nullText()));
        this.json = json;
    }

    @Override
    public void start(List<Field> columns) {
        keys = columns.stream().map(column -> json.key(column.name())).toList();
        super.start(columns);
    }

    @Override
    Printer printer(Type type) {
        return json.printer(type);
    }

    @Override
    void label(int column, StringBuilder out) {
        out.append(keys.get(column));
    }
}
