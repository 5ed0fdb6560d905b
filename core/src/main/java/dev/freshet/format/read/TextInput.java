package dev.freshet.format.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.Cancellation;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.file.TextEncoding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** The bytes of a text file, with a count of its lines. LF, CRLF and CR each end a line. */
public final class TextInput implements AutoCloseable {
    public static final int END = -1;
    public static final int DECLINED = -1;

    /** {@link #ahead} gives at least this many bytes, except at the end of the text. */
    public static final int MIN_AHEAD = 1 << 15;

    /** A quicker way to split the rows that have nothing special in them. */
    public interface Shortcut {
        /** Returns where the row ends, which is on the same line, or {@link #DECLINED}. */
        int split(byte[] text, int start, int limit, Row row);
    }

    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    private final Source source;
    private final InputStream stream;
    private final Cancellation cancellation;
    private final TextEncoding encoding;
    private final byte[] buffer;

    /** Bytes that were taken and put back. They come after those in the buffer, and before the rest of the stream. */
    private final Deque<ByteArrayInputStream> returned = new ArrayDeque<>();

    private long bytesRead;
    private boolean hasByteOrderMark;
    private boolean isExhausted;
    private int position;
    private int limit;
    private long line = 1;

    public TextInput(Source source, TextEncoding encoding, Cancellation cancellation) {
        this.encoding = encoding;
        this.source = source;
        this.cancellation = cancellation;
        buffer = new byte[source.messageBytes() < 0 ? 1 << 16 : source.messageBytes() + 1];
        try {
            stream = encoding.decode(source.open());
        } catch (IOException failure) {
            throw source.unreadable(failure);
        }
    }

    private TextInput(TextInput whole, byte[] text, int length, long firstLine) {
        source = whole.source;
        encoding = whole.encoding;
        cancellation = whole.cancellation;
        buffer = text;
        limit = length;
        line = firstLine;
        isExhausted = true;
        stream = InputStream.nullInputStream();
    }

    /** An input for another thread, of bytes that {@link #take} gave. It reads them in place, and leaves them as they are. */
    public TextInput part(byte[] text, int length, long firstLine) {
        return new TextInput(this, text, length, firstLine);
    }

    /** Fills the array with the next bytes, or with as many as are left, and returns their number. It counts no lines. */
    public int take(byte[] into) {
        cancellation.check();
        setAside();
        return receive(into, 0);
    }

    /** Makes these bytes the next to be read. */
    public void putBack(byte[] text, int start, int end) {
        setAside();
        returned.push(new ByteArrayInputStream(Arrays.copyOfRange(text, start, end)));
        isExhausted = false;
    }

    private void setAside() {
        if (position < limit) {
            returned.push(new ByteArrayInputStream(Arrays.copyOfRange(buffer, position, limit)));
        }
        position = 0;
        limit = 0;
    }

    public void setLine(long number) {
        line = number;
    }

    /** How far the stream has been read, which is ahead of the text that has been used. */
    public long bytesRead() {
        return bytesRead;
    }

    /** An input that reads the text which {@link #ahead} gave. */
    public static TextInput of(String ahead, Cancellation cancellation) {
        return new TextInput(Source.ofMessage(ahead.getBytes(ISO_8859_1)), new TextEncoding(UTF_8, true), cancellation);
    }

    /** Nothing is guessed about the layout of a message, unlike that of a file. */
    public boolean isMessage() {
        return source.messageBytes() >= 0;
    }

    /** A row for this text, which checks its encoding and knows its name. */
    public Row newRow() {
        return new Row(source.origin(), encoding.isBinary());
    }

    /** A table of the given ASCII characters and the line ends, for {@link #copyUntil}. */
    public static boolean[] stops(String characters) {
        boolean[] stops = new boolean[256];
        (characters + "\r\n").chars().forEach(character -> stops[character] = true);
        return stops;
    }

    /** Passes a byte-order mark. */
    public void start() {
        int length = BYTE_ORDER_MARK.length;
        fill();
        hasByteOrderMark = limit >= length && Arrays.equals(buffer, 0, length, BYTE_ORDER_MARK, 0, length);
        position = hasByteOrderMark ? length : 0;
        // UTF-16 can be valid UTF-8 by accident, but has a zero beside each Latin letter. Our CSV may quote zeros.
        if (limit >= 4
                && !encoding.isBinary()
                && ((buffer[1] == 0 && buffer[3] == 0 && buffer[0] != '"') || (buffer[0] == 0 && buffer[2] == 0))) {
            throw newRow().notUtf8();
        }
    }

    public void skipLines(long count) {
        long first = line;
        while (line - first < count && peek() != END) {
            if (!acceptLineEnd()) {
                position++;
            }
        }
    }

    /** Passes the rest of a bad row's line. It declines if a stray quote has taken the row into later lines, which may be good rows. */
    public boolean skipRestOf(Row row) {
        boolean isOnItsLine = line == row.line();
        skipLines(isOnItsLine ? 1 : 0);
        return isOnItsLine;
    }

    /** Whether the text has a byte-order mark, or its next line ends in CRLF. */
    public boolean isFromWindows() {
        int at = position;
        while (at < limit && buffer[at] != '\n') {
            at++;
        }
        return hasByteOrderMark || (at < limit && at > position && buffer[at - 1] == '\r');
    }

    public long line() {
        return line;
    }

    public int peek() {
        return position < limit || fill() ? buffer[position] & 0xFF : END;
    }

    public int read() {
        int next = peek();
        if (next != END) {
            position++;
            if (next == '\n' || (next == '\r' && peek() != '\n')) {
                line++;
            }
        }
        return next;
    }

    public boolean accept(int character) {
        boolean found = peek() == character;
        if (found) {
            read();
        }
        return found;
    }

    public boolean acceptLineEnd() {
        boolean carriageReturn = accept('\r');
        return accept('\n') || carriageReturn;
    }

    /** Adds bytes to the row's current cell, and returns the one that it stopped in front of. */
    public int copyUntil(boolean[] stops, Row row) {
        do {
            int at = position;
            while (at < limit && !stops[buffer[at] & 0xFF]) {
                at++;
            }
            row.append(buffer, position, at);
            position = at;
        } while (position == limit && fill());
        return peek();
    }

    /** Lets the shortcut try the text that has been received. If it declines, nothing is consumed, but the row must be reset. */
    public boolean split(Shortcut shortcut, Row row) {
        int end = shortcut.split(buffer, position, limit, row);
        position = end == DECLINED ? position : end;
        return end != DECLINED;
    }

    /** The text ahead, up to some 64 kB, until the next read. Each byte is one character. */
    public CharSequence ahead() {
        if (limit - position < MIN_AHEAD && !isExhausted) {
            fill();
        }
        return new Ahead(position, limit);
    }

    private final class Ahead implements CharSequence {
        private final int start;
        private final int end;

        Ahead(int start, int end) {
            this.start = start;
            this.end = end;
        }

        @Override
        public int length() {
            return end - start;
        }

        @Override
        public char charAt(int index) {
            return (char) (buffer[start + index] & 0xFF);
        }

        @Override
        public CharSequence subSequence(int from, int to) {
            return new Ahead(start + from, start + to);
        }

        @Override
        public String toString() {
            return new String(buffer, start, length(), ISO_8859_1);
        }
    }

    private boolean fill() {
        cancellation.check();
        if (isExhausted) {
            return position < limit;
        }
        limit -= position;
        System.arraycopy(buffer, position, buffer, 0, limit);
        position = 0;
        limit = receive(buffer, limit);
        isExhausted = limit < buffer.length;
        return limit > 0;
    }

    /** Fills the array from a place on, and returns where the bytes end. */
    private int receive(byte[] into, int start) {
        int end = start;
        while (!returned.isEmpty() && end < into.length) {
            end += returned.element().readNBytes(into, end, into.length - end);
            if (returned.element().available() == 0) {
                returned.pop();
            }
        }
        try {
            int count = stream.readNBytes(into, end, into.length - end);
            bytesRead += count;
            return end + count;
        } catch (IOException failure) {
            throw source.unreadable(failure);
        }
    }

    @Override
    public void close() {
        try {
            stream.close();
        } catch (IOException failure) {
            throw source.unreadable(failure);
        }
    }
}
