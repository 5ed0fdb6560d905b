package dev.freshet.format;

import dev.freshet.context.Settings;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter.Printer;

/** JSONCompactEachRow: an array on each line. */
final class JsonArrayWriter extends DelimitedWriter {
    private final JsonPrinters json;

    JsonArrayWriter(TextOutput output, OutputHeader header, Settings settings) {
        super(output, header, new Punctuation("[", ", ", "]\n", JsonPrinters.NULL));
        json = new JsonPrinters(settings);
    }

    @Override
    Printer printer(Type type) {
        return json.printer(type);
    }
}
