package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;

import dev.freshet.context.FormatSettings;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.Field;
import java.util.List;

/**
 * Splits JSON objects or arrays, one for each row. Rows may span lines and have commas between them, and objects may
 * stand in one array.
 */
public final class JsonSplitter implements RowSplitter {
    private final JsonScanner scanner;
    private final boolean objects;
    private final boolean keepsText;
    private final TextFormat format;
    private boolean inArray;

    public JsonSplitter(TextFormat format, TextInput input, List<Field> columns) {
        this.format = format;
        this.scanner = new JsonScanner(input);
        this.keepsText = format.syntax().onlyColumn().isPresent();
        this.objects = format.syntax().isKeyed() || keepsText;
        if (FormatSettings.allowsErrors(format.settings())) {
            scanner.endRowsAtUnindented(objects ? '{' : '[');
        }
    }

    @Override
    public boolean isDivisible() {
        return !inArray;
    }

    @Override
    public RowSplitter forLines(TextInput lines) {
        return new JsonSplitter(format, lines, List.of());
    }

    @Override
    public boolean next(Row row) {
        skipSeparators();
        if (scanner.peek() == TextInput.END) {
            if (inArray) {
                throw scanner.failure(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "The data ends before its array is closed");
            }
            return false;
        }
        if (keepsText) {
            scanner.wholeObject(row);
        } else {
            scanner.row(row, objects ? '{' : '[');
        }
        return true;
    }

    /** The scanner has passed whatever it failed on. An array that is never closed may have lost any number of rows. */
    @Override
    public boolean recover(Row row) {
        return !inArray || scanner.peek() != TextInput.END;
    }

    private void skipSeparators() {
        while (true) {
            if (objects && scanner.accept(inArray ? ']' : '[')) {
                inArray = !inArray;
            } else if (!scanner.accept(',') && !scanner.accept(';')) {
                return;
            }
        }
    }
}
