package dev.freshet.type;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an object into a value of {@link Type.Json}. */
final class JsonReader {
    /** Reads the value at the parser's current token as a declared type. */
    interface TypedValues {
        @Nullable
        Object read(Type type) throws IOException;
    }

    private final Type.Json type;
    private final JsonParser parser;
    private final TypedValues values;
    private final List<Pattern> skipped;
    private final Map<String, @Nullable Object> typed = new HashMap<>();
    private final SortedMap<String, String> others = new TreeMap<>(ByteStrings::compare);

    JsonReader(Type.Json type, JsonParser parser, TypedValues values) {
        this.type = type;
        this.parser = parser;
        this.values = values;
        this.skipped = type.skippedPatterns().stream().map(Pattern::compile).toList();
    }

    /** The parser is at the start of the object. */
    List<@Nullable Object> read() throws IOException {
        members("");
        List<@Nullable Object> value = new ArrayList<>();
        type.paths()
                .forEach((path, own) -> value.add(typed.containsKey(path) ? typed.get(path) : Types.defaultValue(own)));
        value.add(JsonValues.object(others));
        return value;
    }

    private void members(String prefix) throws IOException {
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            String path = prefix + text(key);
            JsonToken token = parser.nextToken();
            Type declared = type.paths().get(path);
            if (token == JsonToken.VALUE_NULL || (declared == null && isSkipped(path))) {
                parser.skipChildren();
            } else if (declared == null && token == JsonToken.START_OBJECT) {
                members(path + ".");
            } else if (typed.containsKey(path) || others.containsKey(path)) {
                throw new QueryException(
                        INCORRECT_DATA, "A JSON object has the path " + Quoting.excerpt(path) + " twice");
            } else if (declared != null) {
                typed.put(path, values.read(declared));
            } else {
                others.put(path, value());
            }
        }
    }

    private boolean isSkipped(String path) {
        return type.skippedPaths().stream().anyMatch(each -> path.equals(each) || path.startsWith(each + "."))
                || skipped.stream().anyMatch(pattern -> pattern.matcher(path).find());
    }

    /** The value at the current token, in the form of {@link JsonValues}. */
    private String value() throws IOException {
        return switch (parser.currentToken()) {
            case VALUE_STRING -> JsonValues.string(text(parser.getText()));
            case VALUE_NUMBER_INT -> integer(parser.getBigIntegerValue());
            case VALUE_NUMBER_FLOAT -> floating(parser.getDoubleValue());
            case START_OBJECT ->
                String.valueOf(
                        new JsonReader(Type.Json.PLAIN, parser, values).read().get(0));
            case START_ARRAY -> array();
            default -> parser.getText();
        };
    }

    private String array() throws IOException {
        StringJoiner elements = new StringJoiner(",", "[", "]");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements.add(value());
        }
        return elements.toString();
    }

    private static String text(String text) {
        if (text.codePoints().anyMatch(each -> Character.getType(each) == Character.SURROGATE)) {
            throw new QueryException(INCORRECT_DATA, "A JSON object has a string that is not UTF-8 text");
        }
        return text;
    }

    private static String integer(BigInteger number) {
        if (!Types.INT64.holds(number) && !Types.UINT64.holds(number)) {
            throw new QueryException(
                    INCORRECT_DATA,
                    "The number %s in a JSON object has more than 64 bits. Give its path a type".formatted(number));
        }
        return number.toString();
    }

    private String floating(double number) throws IOException {
        if (!Double.isFinite(number)) {
            throw new QueryException(
                    INCORRECT_DATA,
                    "The number %s in a JSON object is not a finite Float64".formatted(parser.getText()));
        }
        String text = ValuePrinter.floating(number);
        return text.contains(".") || text.contains("e") ? text : text + ".0";
    }
}
