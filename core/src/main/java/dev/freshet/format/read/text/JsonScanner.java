package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.ByteStrings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds where each JSON value ends, so that its size is bounded and its line is known. Jackson then parses it into cells. */
final class JsonScanner {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final boolean[] STRUCTURE = TextInput.stops("\"[]{}");
    private static final boolean[] IN_STRING = TextInput.stops("\"\\");
    private static final boolean[] AFTER_WORD = TextInput.stops(",:]} \t");

    private final TextInput input;
    private final Row text;
    private final FlatJson flat = new FlatJson();
    private int rowStart = -2;

    JsonScanner(TextInput input) {
        this.input = input;
        this.text = input.newRow();
    }

    /** Takes this character at the start of a line for a new row, so that a row which is cut short does not swallow those after it. */
    void endRowsAtUnindented(char open) {
        rowStart = open;
    }

    /** Reads an object's text into one cell. */
    void wholeObject(Row row) {
        if (peek() != '{') {
            throw expected("a JSON object");
        }
        row.reset(input.line());
        Row object = value();
        row.append(object.bytes(), 0, object.end(0));
        row.endCell(Row.Kind.QUOTED);
    }

    /** The next character that is not blank. */
    int peek() {
        int next = input.peek();
        for (; next == ' ' || next == '\n' || next == '\r' || next == '\t'; next = input.peek()) {
            input.read();
        }
        return next;
    }

    boolean accept(char symbol) {
        return peek() == symbol && input.accept(symbol);
    }

    void expect(char symbol) {
        if (!accept(symbol)) {
            throw expected("'" + symbol + "'");
        }
    }

    /** Passes the comma before an item of an array or object, or else the bracket that closes it. */
    boolean hasItem(char close, boolean first) {
        if (accept(close)) {
            return false;
        }
        if (!first && !accept(',')) {
            throw expected("',' or '" + close + "'");
        }
        return true;
    }

    void expectEnd() {
        accept(';');
        if (peek() != TextInput.END) {
            throw expected("the end of the data");
        }
    }

    /** An object's key, and its colon. */
    String key() {
        if (peek() != '"') {
            throw expected("a key");
        }
        value();
        expect(':');
        try (JsonParser parser = JSON.createParser(text.text(0))) {
            return parser.nextTextValue();
        } catch (IOException failure) {
            throw invalid(text, failure);
        }
    }

    /** Reads an object or an array into the row. */
    void row(Row row, char open) {
        if (peek() != open) {
            throw expected(open == '{' ? "a JSON object" : "a JSON array");
        }
        row.reset(input.line());
        if (open != '{' || !input.split(flat, row)) {
            row.reset(input.line());
            split(value(), row);
        }
    }

    /** The text of any value, in one cell that the next call overwrites. */
    Row value() {
        int first = peek();
        text.reset(input.line());
        if (first == '"' || first == '[' || first == '{') {
            enclosed();
        } else if (input.copyUntil(AFTER_WORD, text) == TextInput.END || text.length() == 0) {
            throw expected("a value");
        }
        text.endCell(Row.Kind.NESTED);
        return text;
    }

    private void enclosed() {
        int depth = 0;
        boolean inString = false;
        int next = 0;
        do {
            if ((next == '\n' && input.peek() == rowStart)
                    || input.copyUntil(inString ? IN_STRING : STRUCTURE, text) == TextInput.END) {
                throw text.failure(
                        CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                        "The row is never closed. A quote or a bracket is missing");
            }
            next = input.read();
            text.append(next);
            switch (next) {
                case '"' -> inString = !inString;
                case '\\' -> text.append(input.read());
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                default -> {}
            }
        } while (depth > 0 || inString);
    }

    /** Adds a cell for each member of the object or array in the text's first cell. */
    static void split(Row text, Row row) {
        // Jackson refuses bytes that are not UTF-8, but passes the characters that stand for them.
        split(text, text.takesAnyBytes() ? text.text(0) : null, row);
    }

    private static void split(Row text, @Nullable String json, Row row) {
        try (JsonParser parser =
                json == null ? JSON.createParser(text.bytes(), 0, text.end(0)) : JSON.createParser(json)) {
            boolean object = parser.nextToken() == JsonToken.START_OBJECT;
            for (JsonToken token = parser.nextValue(); !token.isStructEnd(); token = parser.nextValue()) {
                if (object) {
                    row.keys().add(parser.currentName());
                }
                cell(parser, token, text, json, row);
            }
        } catch (IOException failure) {
            // Jackson's quicker parser of bytes also refuses a key with the escape that we write for such a byte.
            if (json != null || !text.text(0).contains("\\uDC")) {
                throw invalid(text, failure);
            }
            row.reset(row.line());
            split(text, text.text(0), row);
        }
    }

    private static void cell(JsonParser parser, JsonToken token, Row text, @Nullable String json, Row row)
            throws IOException {
        if (token.isStructStart()) {
            JsonLocation start = parser.currentTokenLocation();
            JsonLocation end = parser.skipChildren().currentLocation();
            if (json == null) {
                row.append(text.bytes(), (int) start.getByteOffset(), (int) end.getByteOffset());
            } else {
                row.appendValue(json.substring((int) start.getCharOffset(), (int) end.getCharOffset()));
            }
            row.endCell(Row.Kind.NESTED);
        } else if (token == JsonToken.VALUE_NULL) {
            row.endCell(Row.Kind.NULL);
        } else {
            row.appendValue(ByteStrings.ofUnescaped(parser.getText()));
            row.endCell(token == JsonToken.VALUE_STRING ? Row.Kind.QUOTED : Row.Kind.BARE);
        }
    }

    private static QueryException invalid(Row text, IOException failure) {
        String cause = failure instanceof JsonProcessingException json ? json.getOriginalMessage() : "";
        // Jackson goes on to name its own options and classes.
        return text.failure(
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "The row %s is not valid JSON: %s"
                        .formatted(text.excerpt(), cause.replaceFirst("(?s)(: enable| \\(for |, from `).*", "")));
    }

    QueryException failure(ErrorCode code, String reason) {
        text.reset(input.line());
        return text.failure(code, reason);
    }

    private QueryException expected(String what) {
        String found = "the end of the data";
        if (peek() != TextInput.END) {
            text.reset(input.line());
            input.copyUntil(TextInput.stops(""), text);
            text.endCell(Row.Kind.BARE);
            found = text.excerpt();
        }
        return failure(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected " + what + ", but found " + found);
    }
}
