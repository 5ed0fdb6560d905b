package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.Header;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;

/** Values: the rows as they would follow INSERT .. VALUES. */
public final class ValuesWriter extends DelimitedWriter {
    public ValuesWriter(TextOutput output) {
        super(output, Header.NONE, new Punctuation("(", ",", ")", "NULL", false), ValuesWriter::printer);
    }

    private static Printer printer(Type type) {
        Printer quoted = ValuePrinter.quotedPrinter(type);
        if (!Types.holdsStrings(type)) {
            return quoted;
        }
        // A statement must be UTF-8, so any other byte is written as an escape.
        return (value, out) -> {
            int at = out.length();
            quoted.print(value, out);
            for (; at < out.length(); at++) {
                if (ByteStrings.isByte(out, at)) {
                    out.replace(at, at + 1, "\\x%02X".formatted(out.charAt(at) & 0xFF));
                }
            }
        };
    }

    @Override
    void row(Block block, int row, long number, BinaryOutput out) {
        if (number > 1) {
            out.append(',');
        }
        super.row(block, row, number, out);
    }
}
