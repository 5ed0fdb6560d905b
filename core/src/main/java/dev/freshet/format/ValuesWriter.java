package dev.freshet.format;

import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import org.jspecify.annotations.Nullable;

/** Values: the rows as they would follow INSERT .. VALUES. */
final class ValuesWriter extends DelimitedWriter {
    private boolean first = true;

    ValuesWriter(TextOutput output) {
        super(output, Header.NONE, new Punctuation("(", ",", ")", "NULL"));
    }

    @Override
    Printer printer(Type type) {
        return ValuePrinter.quotedPrinter(type);
    }

    @Override
    public void row(@Nullable Object[] values) {
        if (!first) {
            append(',');
        }
        first = false;
        super.row(values);
    }
}
