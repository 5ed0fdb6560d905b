package dev.freshet.format.write;

import dev.freshet.format.codec.Header;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter.Printer;

/** JSONCompactEachRow: an array on each line. */
public final class JsonArrayWriter extends DelimitedWriter {
    private final JsonPrinters json;

    public JsonArrayWriter(TextOutput output, Header header, JsonPrinters json) {
        super(output, header, new Punctuation("[", ", ", "]\n", json.nullText()));
        this.json = json;
    }

    @Override
    Printer printer(Type type) {
        return json.printer(type);
    }
}
