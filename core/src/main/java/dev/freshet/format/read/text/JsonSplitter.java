package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;

import dev.freshet.format.codec.Row;

/**
 * Splits JSON objects or arrays, one for each row. Rows may span lines and have commas between them, and objects may
 * stand in one array.
 */
final class JsonSplitter implements RowSplitter {
    private final JsonScanner scanner;
    private final boolean objects;
    private boolean inArray;

    JsonSplitter(TextInput input, boolean objects) {
        this.scanner = new JsonScanner(input);
        this.objects = objects;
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
        scanner.row(row, objects ? '{' : '[');
        return true;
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
