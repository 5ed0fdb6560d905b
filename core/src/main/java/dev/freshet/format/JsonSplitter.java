package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;

/**
 * Splits JSON objects or arrays, one for each row. DuckDB's reader would round long numbers to doubles, so Jackson does
 * it. Rows may span lines and have commas between them, and objects may stand in one array.
 */
final class JsonSplitter implements RowSplitter {
    private static final JsonFactory JSON =
            JsonFactory.builder().disable(JsonFactory.Feature.CHARSET_DETECTION).build();
    private static final boolean[] STRUCTURE = TextInput.stops("\"[]{}");
    private static final boolean[] IN_STRING = TextInput.stops("\"\\");

    private final TextInput input;
    private final boolean objects;
    private final Row text;
    private boolean inArray;

    JsonSplitter(TextInput input, boolean objects, String origin) {
        this.input = input;
        this.objects = objects;
        this.text = new Row(origin);
    }

    @Override
    public boolean next(Row row) {
        skipSeparators();
        row.reset(input.line());
        if (input.peek() == TextInput.END) {
            if (inArray) {
                throw row.failure(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "The data ends before its array is closed");
            }
            return false;
        }
        readText();
        try (JsonParser parser = JSON.createParser(text.bytes(), 0, text.end(0))) {
            parser.nextToken();
            for (JsonToken token = parser.nextValue(); !token.isStructEnd(); token = parser.nextValue()) {
                if (objects) {
                    row.keys().add(parser.currentName());
                }
                cell(parser, token, row);
            }
        } catch (IOException failure) {
            String cause = failure instanceof JsonProcessingException json ? json.getOriginalMessage() : "";
            // Jackson goes on to name its own options and classes.
            throw row.failure(
                    CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    "The row %s is not valid JSON: %s"
                            .formatted(text.excerpt(), cause.replaceFirst("(?s)(: enable| \\(for |, from `).*", "")));
        }
        return true;
    }

    private void skipSeparators() {
        for (int next = input.peek(); ; next = input.peek()) {
            if (objects && next == (inArray ? ']' : '[')) {
                inArray = !inArray;
            } else if (" \t\r\n,;".indexOf(next) < 0) {
                return;
            }
            input.read();
        }
    }

    /** Takes the text up to the bracket that matches the first. */
    private void readText() {
        text.reset(input.line());
        if (input.peek() != (objects ? '{' : '[')) {
            input.copyUntil(TextInput.stops(""), text);
            text.endCell(Row.Kind.BARE);
            throw text.failure(
                    CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    "Expected a JSON %s, but found %s".formatted(objects ? "object" : "array", text.excerpt()));
        }
        int depth = 0;
        boolean inString = false;
        do {
            if (input.copyUntil(inString ? IN_STRING : STRUCTURE, text) == TextInput.END) {
                throw text.failure(
                        CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                        "The row is never closed. A quote or a bracket is missing");
            }
            int next = input.read();
            text.append(next);
            switch (next) {
                case '"' -> inString = !inString;
                case '\\' -> text.append(input.read());
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                default -> {}
            }
        } while (depth > 0);
        text.endCell(Row.Kind.NESTED);
    }

    private void cell(JsonParser parser, JsonToken token, Row row) throws IOException {
        if (token.isStructStart()) {
            int start = (int) parser.currentTokenLocation().getByteOffset();
            parser.skipChildren();
            row.append(text.bytes(), start, (int) parser.currentLocation().getByteOffset());
            row.endCell(Row.Kind.NESTED);
        } else if (token == JsonToken.VALUE_NULL) {
            row.endCell(Row.Kind.NULL);
        } else {
            byte[] value = parser.getText().getBytes(UTF_8);
            row.append(value, 0, value.length);
            row.endCell(token == JsonToken.VALUE_STRING ? Row.Kind.QUOTED : Row.Kind.BARE);
        }
    }
}
