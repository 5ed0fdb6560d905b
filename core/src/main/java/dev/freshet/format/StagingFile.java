package dev.freshet.format;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.plan.FileLayout;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Writes rows as the strict CSV of {@link FileLayout.Text}. DuckDB's reader cannot take people's files as they are: when
 * strict it refuses mixed line ends, and when lenient it drops extra fields and the text after a closing quote.
 *
 * <p>A row holds its line in the source, a text for each column, and marks for the columns that were given as NULL.
 */
final class StagingFile implements AutoCloseable {
    private final OutputStream out;
    private final boolean[] takesEmptyText;
    private final boolean[] given;
    private final boolean[] everLeftOut;
    private final boolean[] everNull;
    private final boolean emptyIsText;
    private final StringBuilder nullMarks = new StringBuilder();
    private byte[] buffer = new byte[1 << 17];
    private int length;
    private int mark = -1;
    private long flushed;
    private int longestRow;
    private boolean multiline;

    /** @param emptyIsText says that the format writes the empty string as nothing at all */
    StagingFile(Path path, List<Field> columns, boolean emptyIsText) throws IOException {
        this.emptyIsText = emptyIsText;
        takesEmptyText = new boolean[columns.size()];
        given = new boolean[columns.size()];
        everLeftOut = new boolean[columns.size()];
        everNull = new boolean[columns.size()];
        for (int i = 0; i < columns.size(); i++) {
            takesEmptyText[i] = takesEmptyText(columns.get(i).type());
        }
        out = Files.newOutputStream(path);
    }

    static boolean takesEmptyText(Type type) {
        return Types.isString(type)
                || (type.base() instanceof Type.Enumeration members
                        && members.numberOf("").isPresent());
    }

    static String nullMark(int column) {
        return "<" + column + ">";
    }

    /** @param origin follows the line's number */
    void add(Row row, int[] cells, String origin) {
        int start = length;
        put(row.line() + origin);
        nullMarks.setLength(0);
        for (int column = 0; column < cells.length; column++) {
            put(',');
            int cell = cells[column];
            given[column] |= cell != ColumnMatcher.NONE;
            if (cell == ColumnMatcher.NONE || isLeftOut(row, cell, column)) {
                everLeftOut[column] = true;
            } else if (row.kind(cell) == Row.Kind.NULL) {
                everNull[column] = true;
                nullMarks.append(nullMark(column));
            } else {
                put(row.bytes(), row.start(cell), row.end(cell));
            }
        }
        put(',');
        if (!nullMarks.isEmpty()) {
            put(nullMarks.toString());
        }
        put('\n');
        longestRow = Math.max(longestRow, length - start);
        if (mark < 0) {
            flushIfFull();
        }
    }

    /** The rows from here to the next mark stay in memory, so that they can be taken back. */
    void mark() {
        flushIfFull();
        mark = length;
    }

    void returnToMark() {
        length = mark;
    }

    private void flushIfFull() {
        if (length >= 1 << 16) {
            flush();
        }
    }

    private boolean isLeftOut(Row row, int cell, int column) {
        Row.Kind kind = row.kind(cell);
        return kind != Row.Kind.NULL
                && row.start(cell) == row.end(cell)
                && (!takesEmptyText[column] || (kind == Row.Kind.EMPTY && !emptyIsText));
    }

    private void put(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        put(bytes, 0, bytes.length);
    }

    private void put(char character) {
        reserve(1);
        buffer[length++] = (byte) character;
    }

    private void put(byte[] bytes, int start, int end) {
        reserve(2 * (end - start) + 2);
        boolean plain = end > start;
        for (int i = start; i < end && plain; i++) {
            // The delimiter, the quote, spaces and line ends all come before the hyphen.
            plain = (bytes[i] & 0xFF) >= '-' || (bytes[i] == ' ' && i > start && i < end - 1);
        }
        if (plain) {
            System.arraycopy(bytes, start, buffer, length, end - start);
            length += end - start;
            return;
        }
        buffer[length++] = '"';
        for (int i = start; i < end; i++) {
            multiline |= bytes[i] == '\n' || bytes[i] == '\r';
            if (bytes[i] == '"') {
                buffer[length++] = '"';
            }
            buffer[length++] = bytes[i];
        }
        buffer[length++] = '"';
    }

    private void reserve(int more) {
        if (length + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, length + more + buffer.length);
        }
    }

    private void flush() {
        try {
            out.write(buffer, 0, length);
        } catch (IOException failure) {
            throw unwritable(failure);
        }
        flushed += length;
        length = 0;
    }

    static QueryException unwritable(IOException failure) {
        return new QueryException(
                NOT_ENOUGH_SPACE,
                "The database's folder cannot hold a working copy of the data: " + FileErrors.describe(failure),
                failure);
    }

    FileLayout.Text finish() {
        flush();
        return new FileLayout.Text(given.length + 2, flushed, longestRow, multiline);
    }

    boolean isGiven(int column) {
        return given[column];
    }

    boolean isEverLeftOut(int column) {
        return everLeftOut[column];
    }

    boolean isEverNull(int column) {
        return everNull[column];
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
