package dev.freshet.format.write;

import dev.freshet.context.FormatSettings;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;

/** TSKV: TabSeparated with {@code name=} before each value. */
public final class TskvWriter extends DelimitedWriter {
    public TskvWriter(TextOutput output) {
        super(
                output,
                Header.NONE,
                new Punctuation("", "\t", "\n", output.settings().get(FormatSettings.TSV_NULL), false),
                DelimitedWriter::escapingPrinter);
    }

    @Override
    String label(Field column) {
        StringBuilder label = new StringBuilder();
        Quoting.escape(column.name(), '=', label);
        return label.append('=').toString();
    }
}
