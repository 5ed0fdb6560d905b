package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.ByteScans;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Splits CSV. As in ClickHouse, spaces around a field are dropped, and a quote counts only at a field's start. */
public final class CsvSplitter implements RowSplitter {
    private static final boolean[] IN_QUOTES = TextInput.stops("\"");

    private final TextInput input;
    private final char delimiter;
    private final boolean[] stops;

    CsvSplitter(TextInput input, char delimiter) {
        this.input = input;
        this.delimiter = delimiter;
        this.stops = TextInput.stops(String.valueOf(delimiter));
    }

    /** Passes whatever stands above the table, and finds the delimiter. */
    public static RowSplitter open(TextFormat format, TextInput input, List<Field> columns) {
        Settings settings = format.settings();
        // Some applications send this setting with every query, so it is refused only where it would matter.
        if (!settings.get(FormatSettings.CSV_DOUBLE_QUOTES)) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "Reading CSV with format_csv_allow_double_quotes = 0 is not supported");
        }
        input.skipLines(settings.get(format.skipLines()));
        if (!input.isMessage()) {
            Optional<String> declared = CsvDelimiter.declared(input);
            if (declared.isPresent() && !CsvDelimiter.isGiven(settings)) {
                settings = settings.with(Map.of(FormatSettings.CSV_DELIMITER.name(), declared.get()));
            }
            input.skipLines(new Preamble(format.with(settings), input.ahead().toString(), columns).titleLines());
        }
        return new CsvSplitter(input, CsvDelimiter.choose(settings, input, columns));
    }

    @Override
    public boolean isDivisible() {
        return true;
    }

    @Override
    public RowSplitter forLines(TextInput lines) {
        return new CsvSplitter(lines, delimiter);
    }

    @Override
    public char delimiter() {
        return delimiter;
    }

    @Override
    public boolean next(Row row) {
        if (input.peek() == TextInput.END) {
            return false;
        }
        row.reset(input.line());
        if (input.split(this::splitPlain, row)) {
            return input.acceptLineEnd();
        }
        row.reset(input.line());
        do {
            skipSpaces();
            if (input.accept('"')) {
                quoted(input, row);
                skipSpaces();
            } else {
                input.copyUntil(stops, row);
                row.trim();
                row.endCell(row.bareKind());
            }
        } while (input.accept(delimiter));
        if (!input.acceptLineEnd() && input.peek() != TextInput.END) {
            throw row.failure(
                    CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    "Text follows the closing quote of field %d, %s. Double each quote inside a field, or set format_csv_delimiter if it is not %s"
                            .formatted(
                                    row.size(),
                                    Quoting.excerpt(row.text(row.size() - 1)),
                                    Quoting.string(String.valueOf(delimiter))));
        }
        return true;
    }

    @Override
    public boolean recover(Row row) {
        return input.skipRestOf(row);
    }

    /** Takes most lines in one pass: those with no space around a field, and no line end inside one. */
    private int splitPlain(byte[] text, int start, int limit, Row row) {
        for (int at = start; at < limit; at++) {
            at = text[at] == '"' ? addQuoted(text, at + 1, limit, row) : addBare(text, at, limit, row);
            if (at == TextInput.DECLINED || at >= limit) {
                break;
            }
            if (text[at] != delimiter) {
                return text[at] == '\n' || text[at] == '\r' ? at : TextInput.DECLINED;
            }
        }
        return TextInput.DECLINED;
    }

    private int addBare(byte[] text, int start, int limit, Row row) {
        int end = ByteScans.plainUntil(text, start, limit, delimiter, delimiter);
        boolean isAscii = true;
        while (end < limit && !stops[text[end] & 0xFF]) {
            isAscii = false;
            end++;
        }
        if (end == limit || (end > start && (isSpace(text[start]) || isSpace(text[end - 1])))) {
            return TextInput.DECLINED;
        }
        row.append(text, start, end);
        row.endCell(row.bareKind(), isAscii);
        return end;
    }

    private static boolean isSpace(byte character) {
        return character == ' ' || character == '\t';
    }

    /** Returns the place after the closing quote. */
    private static int addQuoted(byte[] text, int start, int limit, Row row) {
        boolean isAscii = true;
        for (int from = start; ; ) {
            int end = ByteScans.plainUntil(text, from, limit, '"', '"');
            while (end < limit && !IN_QUOTES[text[end] & 0xFF]) {
                isAscii = false;
                end++;
            }
            if (end + 1 >= limit || text[end] != '"') {
                return TextInput.DECLINED;
            }
            boolean isDoubled = text[end + 1] == '"';
            row.append(text, from, isDoubled ? end + 1 : end);
            if (!isDoubled) {
                row.endCell(Row.Kind.QUOTED, isAscii);
                return end + 1;
            }
            from = end + 2;
        }
    }

    /** Reads the rest of a field whose opening quote has been passed. */
    static void quoted(TextInput input, Row row) {
        while (input.copyUntil(IN_QUOTES, row) != TextInput.END) {
            int next = input.read();
            if (next == '"' && !input.accept('"')) {
                row.endCell(Row.Kind.QUOTED);
                return;
            }
            row.append(next);
        }
        throw row.failure(
                CANNOT_PARSE_QUOTED_STRING, "The quote that opens field " + (row.size() + 1) + " is never closed");
    }

    private void skipSpaces() {
        for (int next = input.peek(); (next == ' ' || next == '\t') && next != delimiter; next = input.peek()) {
            input.read();
        }
    }
}
