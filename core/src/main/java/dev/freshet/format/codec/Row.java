package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.TextEncoding;
import dev.freshet.type.ByteScans;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.DisplayText;
import dev.freshet.type.Quoting;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cells of one row of a file, as bytes without quotes and escapes. One object is filled again for each row. */
public final class Row {
    public static final int MAX_BYTES = 16 << 20;
    public static final int MAX_CELLS = 10_000;

    public enum Kind {
        /** Nothing was written, so the column's default applies. */
        EMPTY,
        NULL,
        BARE,
        QUOTED,
        /** The text of a JSON array or object. */
        NESTED,
        /** A binary value that has no text. Only a row that {@linkplain #takeNumbers asks for them} gets these. */
        NUMBER
    }

    private final @Nullable String origin;
    private final boolean takesAnyBytes;
    private final int maxBytes;
    private final List<String> keys = new ArrayList<>();
    private byte[] bytes = new byte[256];
    private int[] ends = new int[16];
    private Kind[] kinds = new Kind[16];
    private int length;
    private int size;

    /** The bytes before this place need no check of their encoding. */
    private int checked;

    private long line = 1;

    private boolean[] takesNumber = {};
    private long[] numbers = {};
    private boolean hasNumber;

    public Row(@Nullable String origin, boolean takesAnyBytes) {
        this(origin, takesAnyBytes, MAX_BYTES);
    }

    private Row(@Nullable String origin, boolean takesAnyBytes, int maxBytes) {
        this.maxBytes = maxBytes;
        this.takesAnyBytes = takesAnyBytes;
        this.origin = origin;
    }

    /** A row of binary data. It has no line, so its reader adds the place to errors. */
    public static Row binary() {
        return new Row(null, true);
    }

    /** A row that also holds a message's key, headers and raw text. The brokers have limited its size. */
    public static Row ofMessage() {
        return new Row(null, true, Integer.MAX_VALUE / 2);
    }

    public void reset(long firstLine) {
        line = firstLine;
        length = 0;
        size = 0;
        checked = 0;
        hasNumber = false;
        keys.clear();
    }

    /** Tells the cells whose values may come as {@link FastFieldParser} would give them, which saves printing and parsing them. */
    public void takeNumbers(boolean[] cells) {
        takesNumber = cells;
        numbers = new long[cells.length];
    }

    boolean takesNumber() {
        return size < takesNumber.length && takesNumber[size];
    }

    void setNumber(long value) {
        numbers[size] = value;
        hasNumber = true;
    }

    public long number(int cell) {
        return numbers[cell];
    }

    public void append(int value) {
        reserve(1);
        bytes[length++] = (byte) value;
    }

    /** Adds a byte that the file spelled as an escape, and that may therefore be any. */
    public void appendEscaped(int value) {
        requireUtf8();
        append(value);
        checked = length;
    }

    /** Adds a value that has been decoded from the file's text, and that may therefore have any bytes. */
    public void appendValue(String value) {
        byte[] decoded = ByteStrings.bytes(value);
        append(decoded, 0, decoded.length);
        checked = length;
    }

    public void append(byte[] from, int start, int end) {
        reserve(end - start);
        ByteScans.append(from, start, bytes, length, end - start);
        length += end - start;
    }

    void appendAscii(CharSequence text) {
        reserve(text.length());
        for (int i = 0; i < text.length(); i++) {
            bytes[length++] = (byte) text.charAt(i);
        }
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            if (length + more > maxBytes) {
                throw failure(
                        INCORRECT_DATA,
                        "The row is longer than the limit of 16 MiB"
                                + (origin == null ? "" : ". A closing quote or bracket may be missing"));
            }
            bytes = Arrays.copyOf(bytes, Math.min(maxBytes, 2 * (length + more)));
        }
    }

    /** Drops the spaces and tabs at the end of the current cell. */
    public void trim() {
        while (length > start(size) && (bytes[length - 1] == ' ' || bytes[length - 1] == '\t')) {
            length--;
        }
    }

    /** The kind of the current cell, given that it has neither quotes nor escapes. */
    public Kind bareKind() {
        int start = start(size);
        if (length == start + 2 && bytes[start] == '\\' && bytes[start + 1] == 'N') {
            return Kind.NULL;
        }
        return length == start ? Kind.EMPTY : Kind.BARE;
    }

    public void endCell(Kind kind) {
        endCell(kind, false);
    }

    /** A cell that is known to be ASCII needs no check of its encoding. */
    public void endCell(Kind kind, boolean isAscii) {
        if (!isAscii) {
            requireUtf8();
        }
        if (size == MAX_CELLS) {
            throw failure(INCORRECT_DATA, "The row has more than the limit of " + MAX_CELLS + " fields");
        }
        if (size == ends.length) {
            ends = Arrays.copyOf(ends, 2 * size);
            kinds = Arrays.copyOf(kinds, 2 * size);
        }
        kinds[size] = hasNumber ? Kind.NUMBER : kind;
        hasNumber = false;
        ends[size++] = length;
    }

    private void requireUtf8() {
        if (takesAnyBytes) {
            return;
        }
        int start = Math.max(checked, start(size));
        if (!ByteScans.isAscii(bytes, start, length)) {
            try {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, length - start));
            } catch (CharacterCodingException failure) {
                throw notUtf8();
            }
        }
    }

    public boolean takesAnyBytes() {
        return takesAnyBytes;
    }

    /** The JSON key of each cell. */
    public List<String> keys() {
        return keys;
    }

    public int size() {
        return size;
    }

    /** The bytes in all cells, the current one included. */
    public int length() {
        return length;
    }

    /** Makes NULL of a cell that spells it as the JSON formats of strings do. Where it could be text, the word NULL is. */
    public void recognizeNull(int cell, boolean couldBeText) {
        int bytesInCell = end(cell) - start(cell);
        if ((bytesInCell == 4 && !couldBeText && text(cell).equals("NULL"))
                || (bytesInCell == 12 && text(cell).equals(DisplayText.NULL))) {
            kinds[cell] = Kind.NULL;
        }
    }

    /** Makes NULL of the cells that have this text without quotes. Unless it is kept, {@code \N} is then text. */
    public void respellNulls(byte[] spelling, boolean keepsUsual) {
        for (int cell = 0; cell < size; cell++) {
            if (kinds[cell] != Kind.QUOTED
                    && Arrays.equals(bytes, start(cell), end(cell), spelling, 0, spelling.length)) {
                kinds[cell] = Kind.NULL;
            } else if (kinds[cell] == Kind.NULL && !keepsUsual) {
                kinds[cell] = Kind.BARE;
            }
        }
    }

    public long line() {
        return line;
    }

    public Kind kind(int cell) {
        return kinds[cell];
    }

    public boolean hasValue(int cell) {
        return kinds[cell] != Kind.NULL && start(cell) < end(cell);
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start(int cell) {
        return cell == 0 ? 0 : ends[cell - 1];
    }

    public int end(int cell) {
        return ends[cell];
    }

    public String text(int cell) {
        return ByteStrings.of(bytes, start(cell), end(cell) - start(cell));
    }

    public List<String> texts() {
        return IntStream.range(0, size).mapToObj(this::text).toList();
    }

    /** Whether it has nothing but delimiters and spaces. */
    public boolean isBlank() {
        for (int cell = 0; cell < size; cell++) {
            if (kinds[cell] != Kind.EMPTY
                    && (kinds[cell] != Kind.BARE
                            || bytes[start(cell)] != ' '
                            || !text(cell).isBlank())) {
                return false;
            }
        }
        return true;
    }

    /** The start of the row, for an error. */
    public String excerpt() {
        return Quoting.excerpt(String.join(" | ", texts()));
    }

    public QueryException failure(ErrorCode code, String reason) {
        return new QueryException(code, origin == null ? reason : "At line " + line + origin + ": " + reason);
    }

    public QueryException notUtf8() {
        return failure(INCORRECT_DATA, "The text is not in UTF-8. " + TextEncoding.ADVICE);
    }
}
