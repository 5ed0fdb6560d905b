package dev.freshet.type;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a JSON array or object as an Array, Tuple or Map. Numbers are read from their digits, never by way of a double. */
public final class JsonFieldParser {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private final String text;
    private final JsonParser parser;

    private JsonFieldParser(String text, JsonParser parser) {
        this.text = text;
        this.parser = parser;
    }

    public static @Nullable Object parse(Type type, String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            Object value = new JsonFieldParser(text, parser).value(type);
            if (parser.nextToken() == null) {
                return value;
            }
        } catch (IOException notJson) {
            // The field was a JSON string, which may hold the value in ClickHouse's own spelling.
            return FieldParser.parse(type, text);
        }
        return FieldParser.parse(type, text);
    }

    /** Reads a value of the type JSON. */
    static Object object(Type.Json type, String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                Object value = new JsonReader(type, parser, new JsonFieldParser(text, parser)::value).read();
                if (parser.nextToken() == null) {
                    return value;
                }
            }
            throw ValueParser.failure(INCORRECT_DATA, type, text, "expected one object");
        } catch (IOException broken) {
            throw ValueParser.failure(
                    INCORRECT_DATA,
                    type,
                    text,
                    broken instanceof JsonProcessingException syntax ? syntax.getOriginalMessage() : "it is not JSON");
        }
    }

    private @Nullable Object value(Type type) throws IOException {
        JsonToken token = parser.currentToken();
        Type base = type.base();
        if (token == null || token == JsonToken.VALUE_NULL) {
            return Types.defaultValue(type);
        }
        if (token.isScalarValue()) {
            boolean isWhole = token == JsonToken.VALUE_NUMBER_FLOAT && base instanceof Type.Int;
            return FieldParser.parse(
                    base,
                    isWhole
                            ? Notation.DECIMAL_POINT.rewrite(parser.getText())
                            : ByteStrings.ofUnescaped(parser.getText()));
        }
        boolean object = token == JsonToken.START_OBJECT;
        if (base instanceof Type.Json json && object) {
            return new JsonReader(json, parser, this::value).read();
        }
        if (base instanceof Type.Tuple tuple) {
            return object ? byName(tuple) : byPosition(tuple);
        }
        List<@Nullable Object> values = new ArrayList<>();
        if (base instanceof Type.Array array && !object) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                values.add(value(array.element()));
            }
        } else if (base instanceof Type.Mapping map && object) {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                values.add(Arrays.asList(FieldParser.parse(map.key(), key), value(map.value())));
            }
        } else if (Types.isString(base)) {
            int start = (int) parser.currentTokenLocation().getCharOffset();
            parser.skipChildren();
            return FieldParser.parse(
                    base, text.substring(start, (int) parser.currentLocation().getCharOffset()));
        } else {
            throw mismatch(base, object ? "found an object" : "found an array");
        }
        return values;
    }

    private List<@Nullable Object> byName(Type.Tuple tuple) throws IOException {
        if (tuple.names().isEmpty()) {
            throw mismatch(tuple, "a tuple without names is read from an array");
        }
        List<@Nullable Object> values = new ArrayList<>();
        tuple.fields().forEach(field -> values.add(Types.defaultValue(field)));
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            int index = tuple.names().indexOf(key);
            parser.nextToken();
            if (index < 0) {
                parser.skipChildren();
            } else {
                values.set(index, value(tuple.fields().get(index)));
            }
        }
        return values;
    }

    private List<@Nullable Object> byPosition(Type.Tuple tuple) throws IOException {
        List<@Nullable Object> values = new ArrayList<>();
        int size = tuple.fields().size();
        while (parser.nextToken() != JsonToken.END_ARRAY && values.size() < size) {
            values.add(value(tuple.fields().get(values.size())));
        }
        if (values.size() < size || parser.currentToken() != JsonToken.END_ARRAY) {
            throw mismatch(tuple, "expected " + size + " elements");
        }
        return values;
    }

    private QueryException mismatch(Type type, String cause) {
        return ValueParser.failure(CANNOT_PARSE_INPUT_ASSERTION_FAILED, type, text, cause);
    }
}
