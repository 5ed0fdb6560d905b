package dev.freshet.format.write;

import static dev.freshet.type.ByteScans.WORDS;

import dev.freshet.block.ColumnVector;
import dev.freshet.block.PackedStrings;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Prints strings from their bytes. It learns the quotes and the escapes of ASCII from the format's general printer, so a format
 * defines them once. That printer also gets each string that has bytes which are no text, or a character that some format escapes.
 */
final class DirectStringPrinter implements CellPrinter {
    private static final int ASCII = 0x80;

    /** The line separator, the paragraph separator and the byte-order mark, in UTF-8. */
    private static final int[] ESCAPED_BEYOND_ASCII = {0xE280A8, 0xE280A9, 0xEFBBBF};

    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final int MAX_MARKS = 3;

    private final CellPrinter general;
    private final byte[] quote;
    private final byte[][] escapes;

    /** Each is a printable character that is escaped, eight times over. Those that are not needed are 0. */
    private final long[] marks;

    private DirectStringPrinter(CellPrinter general, byte[] quote, byte[][] escapes, long[] marks) {
        this.general = general;
        this.quote = quote;
        this.escapes = escapes;
        this.marks = marks;
    }

    /** The general printer must put the same quote, or none, at both ends, and escape a character of ASCII wherever it stands. */
    static CellPrinter like(CellPrinter general) {
        byte[] empty = sample(general);
        byte[] quote = Arrays.copyOf(empty, empty.length / 2);
        byte[][] escapes = new byte[ASCII][];
        for (int character = 0; character < ASCII; character++) {
            byte[] printed = sample(general, (byte) character);
            escapes[character] = Arrays.copyOfRange(printed, quote.length, printed.length - quote.length);
        }
        long[] marks = IntStream.range(' ', ASCII)
                .filter(character -> escapes[character].length != 1 || escapes[character][0] != character)
                .mapToLong(character -> ONES * character)
                .toArray();
        return marks.length > MAX_MARKS
                ? general
                : new DirectStringPrinter(general, quote, escapes, Arrays.copyOf(marks, MAX_MARKS));
    }

    private static byte[] sample(CellPrinter general, byte... value) {
        return general.bytes(ColumnVector.ofStrings(
                Types.STRING, new boolean[] {true}, new PackedStrings(value, new int[] {0, value.length})));
    }

    @Override
    public void print(ColumnVector column, int row, BinaryOutput out) {
        int start = out.size();
        if (!(column instanceof ColumnVector.Strings strings
                && print(strings.array(row), strings.start(row), strings.end(row), out))) {
            out.setSize(start);
            general.print(column, row, out);
        }
    }

    /** Copies eight bytes at a time, and keeps those before the first that needs a closer look. */
    private boolean print(byte[] value, int start, int limit, BinaryOutput out) {
        out.append(quote);
        byte[] target = out.reserve(limit - start + Long.BYTES);
        int end = out.size();
        for (int at = start; at < limit; ) {
            long word = word(value, at);
            WORDS.set(target, end, word);
            int plain = Math.min(limit - at, plainBytes(word));
            at += plain;
            end += plain;
            if (plain == Long.BYTES || at == limit) {
                continue;
            }
            if (value[at] >= 0) {
                byte[] escape = escapes[value[at++]];
                out.setSize(end);
                target = out.reserve(escape.length + limit - at + Long.BYTES);
                for (byte part : escape) {
                    target[end++] = part;
                }
                continue;
            }
            int length = EngineStrings.characterLength(value, at, limit);
            if (length == 0 || (length == 3 && isEscaped(value, at))) {
                return false;
            }
            WORDS.set(target, end, word(value, at));
            at += length;
            end += length;
        }
        out.setSize(end);
        out.append(quote);
        return true;
    }

    /** The next eight bytes, with zeros beyond the array's end. */
    private static long word(byte[] value, int at) {
        if (value.length >= Long.BYTES) {
            int start = Math.min(at, value.length - Long.BYTES);
            return (long) WORDS.get(value, start) >>> (Byte.SIZE * (at - start));
        }
        long word = 0;
        for (int i = value.length - 1; i >= at; i--) {
            word = (word << Byte.SIZE) | (value[i] & 0xFF);
        }
        return word;
    }

    /**
     * Counts the bytes before the first that is a control character, a mark or beyond ASCII. A subtraction sets a byte's highest bit
     * if the byte was too small, and its borrow spoils only later bytes.
     */
    private int plainBytes(long word) {
        long found = word
                | (word - ONES * ' ')
                | ((word ^ marks[0]) - ONES)
                | ((word ^ marks[1]) - ONES)
                | ((word ^ marks[2]) - ONES);
        return Long.numberOfTrailingZeros(found & (ONES * ASCII)) / Byte.SIZE;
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
