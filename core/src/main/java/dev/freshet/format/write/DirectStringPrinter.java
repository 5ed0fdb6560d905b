package dev.freshet.format.write;

import dev.freshet.block.ColumnVector;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Types;
import java.util.Arrays;

/**
 * Prints strings from their bytes. It learns the quotes and the escapes of ASCII from the format's general printer, so a format
 * defines them once. That printer also gets each string that has bytes which are no text, or a character that some format escapes.
 */
final class DirectStringPrinter implements CellPrinter {
    private static final int ASCII = 0x80;

    /** The line separator, the paragraph separator and the byte-order mark, in UTF-8. */
    private static final int[] ESCAPED_BEYOND_ASCII = {0xE280A8, 0xE280A9, 0xEFBBBF};

    private final CellPrinter general;
    private final byte[] quote;
    private final byte[][] escapes = new byte[ASCII][];
    private final boolean[] isPlain = new boolean[2 * ASCII];

    private DirectStringPrinter(CellPrinter general) {
        this.general = general;
        byte[] empty = sample(new byte[0]);
        quote = Arrays.copyOf(empty, empty.length / 2);
        for (int character = 0; character < ASCII; character++) {
            byte[] value = {(byte) character};
            byte[] printed = sample(value);
            escapes[character] = Arrays.copyOfRange(printed, quote.length, printed.length - quote.length);
            isPlain[character] = Arrays.equals(escapes[character], value);
        }
    }

    /** The general printer must put the same quote, or none, at both ends, and escape a character of ASCII wherever it stands. */
    static CellPrinter like(CellPrinter general) {
        return new DirectStringPrinter(general);
    }

    private byte[] sample(byte[] value) {
        return general.bytes(ColumnVector.ofStrings(Types.STRING, new boolean[] {true}, new byte[][] {value}));
    }

    @Override
    public void print(ColumnVector column, int row, BinaryOutput out) {
        int start = out.size();
        if (!(column instanceof ColumnVector.Strings strings && print(strings.getBytes(row), out))) {
            out.setSize(start);
            general.print(column, row, out);
        }
    }

    private boolean print(byte[] value, BinaryOutput out) {
        out.append(quote);
        byte[] target = out.reserve(value.length);
        int end = out.size();
        for (int at = 0; at < value.length; at++) {
            byte next = value[at];
            if (isPlain[next & 0xFF]) {
                target[end++] = next;
            } else if (next >= 0) {
                byte[] escape = escapes[next];
                out.setSize(end);
                target = out.reserve(escape.length + value.length - at);
                for (byte part : escape) {
                    target[end++] = part;
                }
            } else {
                int length = EngineStrings.characterLength(value, at, value.length);
                if (length == 0 || (length == 3 && isEscaped(value, at))) {
                    return false;
                }
                for (int i = 0; i < length; i++) {
                    target[end++] = value[at + i];
                }
                at += length - 1;
            }
        }
        out.setSize(end);
        out.append(quote);
        return true;
    }

    private static boolean isEscaped(byte[] value, int at) {
        int character = (value[at] & 0xFF) << 16 | (value[at + 1] & 0xFF) << 8 | (value[at + 2] & 0xFF);
        for (int escaped : ESCAPED_BEYOND_ASCII) {
            if (character == escaped) {
                return true;
            }
        }
        return false;
    }
}
