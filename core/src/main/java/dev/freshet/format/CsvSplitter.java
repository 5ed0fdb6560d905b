package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_QUOTED_STRING;

import dev.freshet.type.Quoting;

/** Splits CSV. As in ClickHouse, spaces around a field are dropped, and a quote counts only at a field's start. */
final class CsvSplitter implements RowSplitter {
    private static final boolean[] IN_QUOTES = TextInput.stops("\"");

    private final TextInput input;
    private final char delimiter;
    private final boolean[] stops;

    CsvSplitter(TextInput input, char delimiter) {
        this.input = input;
        this.delimiter = delimiter;
        this.stops = TextInput.stops(String.valueOf(delimiter));
    }

    @Override
    public boolean next(Row row) {
        if (input.peek() == TextInput.END) {
            return false;
        }
        row.reset(input.line());
        do {
            skipSpaces();
            if (input.accept('"')) {
                quoted(row);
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
                                    Row.shown(row.text(row.size() - 1)),
                                    Quoting.string(String.valueOf(delimiter))));
        }
        return true;
    }

    private void quoted(Row row) {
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
