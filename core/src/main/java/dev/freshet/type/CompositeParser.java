package dev.freshet.type;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT;
import static dev.freshet.error.ErrorCode.UNEXPECTED_DATA_AFTER_PARSED_VALUE;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads the text of an Array, Tuple or Map, whose elements are written as {@link ValuePrinter#quoted} writes them. */
final class CompositeParser {
    private static final String DELIMITERS = ",:)]} \t\r\n";

    private final Type whole;
    private final String text;
    private final BiFunction<Type, String, @Nullable Object> scalars;
    private int position;

    CompositeParser(Type whole, String text, BiFunction<Type, String, @Nullable Object> scalars) {
        this.scalars = scalars;
        this.whole = whole;
        this.text = text;
    }

    List<@Nullable Object> parse() {
        List<@Nullable Object> value = composite(whole);
        skipBlanks();
        if (position < text.length()) {
            throw expected(UNEXPECTED_DATA_AFTER_PARSED_VALUE, "the end");
        }
        return value;
    }

    private List<@Nullable Object> composite(Type type) {
        List<@Nullable Object> values = new ArrayList<>();
        if (type instanceof Type.Array array) {
            if (!accept('[')) {
                throw expected(CANNOT_READ_ARRAY_FROM_TEXT, "'['");
            }
            until(']', () -> values.add(element(array.element())));
        } else if (type instanceof Type.Mapping map) {
            expect('{');
            until('}', () -> {
                Object key = element(map.key());
                expect(':');
                values.add(Arrays.asList(key, element(map.value())));
            });
        } else {
            expect('(');
            for (Type field : ((Type.Tuple) type).fields()) {
                if (!values.isEmpty()) {
                    expect(',');
                }
                values.add(element(field));
            }
            if (values.size() == 1) {
                accept(',');
            }
            expect(')');
        }
        return Collections.unmodifiableList(values);
    }

    private void until(char close, Runnable readItem) {
        while (!accept(close)) {
            readItem.run();
            if (!accept(',')) {
                expect(close);
                return;
            }
        }
    }

    private @Nullable Object element(Type type) {
        Type base = type.base();
        if (Types.isContainer(base)) {
            return composite(base);
        }
        if (accept('\'')) {
            return scalars.apply(base, restOfString());
        }
        int start = position;
        while (position < text.length() && DELIMITERS.indexOf(text.charAt(position)) < 0) {
            position++;
        }
        String word = text.substring(start, position);
        if (word.equalsIgnoreCase("NULL")) {
            return Types.defaultValue(type);
        }
        if (ValuePrinter.isBare(base) || base instanceof Type.Moment) {
            return scalars.apply(base, word);
        }
        position = start;
        throw expected(CANNOT_PARSE_QUOTED_STRING, "a quoted " + base);
    }

    private String restOfString() {
        // Bytes, since several \x escapes may make one character.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int start = position;
        while (position < text.length()) {
            char character = text.charAt(position++);
            if (character == '\'' || (character == '\\' && position < text.length())) {
                bytes.writeBytes(ByteStrings.bytes(text.substring(start, position - 1)));
                if (character == '\\') {
                    escape(bytes);
                } else if (text.startsWith("'", position)) {
                    bytes.write(text.charAt(position++));
                } else {
                    return ByteStrings.of(bytes.toByteArray());
                }
                start = position;
            }
        }
        throw expected(CANNOT_PARSE_QUOTED_STRING, "a closing quote");
    }

    private void escape(ByteArrayOutputStream bytes) {
        char letter = text.charAt(position);
        int known = Quoting.unescape(letter);
        if (known >= 0) {
            bytes.write(known);
            position++;
        } else if (letter == 'x' && isHexDigit(position + 1) && isHexDigit(position + 2)) {
            bytes.write(HexFormat.fromHexDigits(text, position + 1, position + 3));
            position += 3;
        } else if (letter == 'N') {
            position++;
        } else {
            // An unknown escape keeps its backslash, so that patterns such as \d survive.
            bytes.write('\\');
        }
    }

    private boolean isHexDigit(int index) {
        return index < text.length() && HexFormat.isHexDigit(text.charAt(index));
    }

    private void skipBlanks() {
        while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
            position++;
        }
    }

    private boolean accept(char symbol) {
        skipBlanks();
        boolean found = position < text.length() && text.charAt(position) == symbol;
        if (found) {
            position++;
        }
        return found;
    }

    private void expect(char symbol) {
        if (!accept(symbol)) {
            throw expected(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "'" + symbol + "'");
        }
    }

    private QueryException expected(ErrorCode code, String what) {
        return ValueParser.failure(code, whole, text, "expected " + what + " at character " + (position + 1));
    }
}
