package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.FormatSettings;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.TextInput;
import java.util.function.IntPredicate;

/**
 * Decides whether a TSV file's double quotes enclose fields, as in a spreadsheet's, or are part of the text, as in
 * ClickHouse's and ours. They are text unless the file has something that our own writer could not have produced.
 */
final class TabQuotes {
    private enum Reading {
        OPEN,
        TEXT,
        QUOTES,
        /** Open, in lines that are read apart from those that could settle it. */
        APART
    }

    private Reading reading;
    private final boolean isFromWindows;
    private IntPredicate holdsNoText = cell -> false;
    private int width;

    /** The first line with a field whose quotes could enclose it or be text, and were taken as text. */
    private long doubtfulLine;

    /** @param isFromWindows says that the file has a byte-order mark or CRLF, as ours never do */
    TabQuotes(FormatSettings.TsvQuotes setting, boolean hasQuotedHeader, boolean isFromWindows) {
        this.isFromWindows = isFromWindows;
        reading = switch (setting) {
            case AUTO -> hasQuotedHeader ? Reading.QUOTES : Reading.OPEN;
            case TEXT -> Reading.TEXT;
            case ENCLOSE -> Reading.QUOTES;
        };
    }

    /** Tells how many fields a row has, and which of them belong to columns whose values never start with a quote. */
    void expect(int fields, IntPredicate cellsWithoutText) {
        width = fields;
        holdsNoText = cellsWithoutText;
    }

    /** The same decision for some later lines, on another thread. If it is still open, a quote in them fails. */
    TabQuotes forLines() {
        TabQuotes copy = new TabQuotes(FormatSettings.TsvQuotes.AUTO, false, isFromWindows);
        copy.reading = reading == Reading.OPEN ? Reading.APART : reading;
        return copy;
    }

    /** Whether the quote that comes next encloses the row's next field. */
    boolean encloses(TextInput input, Row row) {
        if (reading == Reading.APART) {
            throw row.failure(INCORRECT_DATA, "What a quote means depends on other lines");
        }
        if (reading != Reading.OPEN) {
            return reading == Reading.QUOTES;
        }
        CharSequence ahead = input.ahead();
        int end = fieldEnd(ahead, 0);
        if (end < 0) {
            reading = Reading.TEXT;
        } else if (proves(ahead, 0, end, row.size())) {
            if (doubtfulLine > 0) {
                throw row.failure(
                        INCORRECT_DATA,
                        ("Field %d is enclosed in quotes, but those at line %d may be part of the text. "
                                        + "Set input_format_tsv_quotes to 'enclose' or 'text'")
                                .formatted(row.size() + 1, doubtfulLine));
            }
            reading = Reading.QUOTES;
        } else if (doubtfulLine == 0) {
            doubtfulLine = row.line();
            reading = byLaterFields(ahead, row.size());
        }
        return reading == Reading.QUOTES;
    }

    private Reading byLaterFields(CharSequence text, int firstCell) {
        int cell = firstCell;
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) == '"') {
                int end = fieldEnd(text, at);
                if (end < 0 || proves(text, at, end, cell)) {
                    return end < 0 ? Reading.OPEN : Reading.QUOTES;
                }
            }
            while (at < text.length() && !endsField(text.charAt(at))) {
                at++;
            }
            cell = at < text.length() && text.charAt(at) == '\t' ? cell + 1 : 0;
        }
        return Reading.OPEN;
    }

    /** The place after the quote that closes the field, or -1 if the field is not a well-formed quoted one. */
    private static int fieldEnd(CharSequence text, int start) {
        for (int at = start + 1; at < text.length(); at++) {
            if (text.charAt(at) == '"') {
                if (++at == text.length() || endsField(text.charAt(at))) {
                    return at;
                }
                if (text.charAt(at) != '"') {
                    return -1;
                }
            }
        }
        return -1;
    }

    private boolean proves(CharSequence text, int start, int end, int cell) {
        if (isFromWindows || holdsNoText.test(cell)) {
            return true;
        }
        // Were the quotes text, each line that the field touches would be a row.
        int fields = cell + 1;
        boolean spans = false;
        for (int at = start; at < text.length() && width > 0; at++) {
            char next = text.charAt(at);
            if (at >= end && !spans) {
                return false;
            }
            spans |= endsField(next);
            if (next == '\t') {
                fields++;
            } else if (next == '\n') {
                if (fields != width || at >= end) {
                    return fields != width;
                }
                fields = 1;
            }
        }
        return spans && text.length() < TextInput.MIN_AHEAD && fields != width;
    }

    private static boolean endsField(char character) {
        return character == '\t' || character == '\n' || character == '\r';
    }
}
