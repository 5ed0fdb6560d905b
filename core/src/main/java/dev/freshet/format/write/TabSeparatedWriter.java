package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.function.Function;

/** TabSeparated and TabSeparatedRaw. */
public final class TabSeparatedWriter extends DelimitedWriter {
    private final Function<Type, Printer> printers;

    private TabSeparatedWriter(TextOutput output, Header header, Function<Type, Printer> printers) {
        super(output, header, new Punctuation("", "\t", "\n", "\\N"));
        this.printers = printers;
    }

    public static TabSeparatedWriter escaped(TextOutput output, Header header) {
        return new TabSeparatedWriter(output, header, TabSeparatedWriter::escapingPrinter);
    }

    public static TabSeparatedWriter raw(TextOutput output, Header header) {
        return new TabSeparatedWriter(output, header, ValuePrinter::plainPrinter);
    }

    @Override
    Printer printer(Type type) {
        return printers.apply(type);
    }

    @Override
    public void totals(Block row) {
        append('\n');
        row(row, 0);
    }

    static Printer escapingPrinter(Type type) {
        if (!ValuePrinter.isText(type)) {
            return ValuePrinter.plainPrinter(type);
        }
        Function<Object, String> text = ValuePrinter.text(type);
        return (value, out) -> {
            String string = text.apply(value);
            // At the start of a file, a reader would drop it as a byte-order mark.
            boolean hasMark = string.startsWith("\uFEFF");
            Quoting.escape(hasMark ? string.substring(1) : string, '\'', hasMark ? out.append("\\xEF\\xBB\\xBF") : out);
        };
    }
}
