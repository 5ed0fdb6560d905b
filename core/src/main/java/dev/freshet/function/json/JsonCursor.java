package dev.freshet.function.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.type.EngineStrings;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * Checks a JSON document and finds a value in it, in one pass over its bytes. A library's parser takes longer to start than this takes
 * for a typical document. It accepts what ClickHouse does: strict JSON in UTF-8, whose numbers fit 64 bits.
 */
final class JsonCursor {
    private static final int BROKEN = -1;
    private static final int OFF_THE_PATH = -1;
    private static final int MAX_DEPTH = 1024;
    private static final int SAFE_DIGITS = 18;
    private static final int MAX_INTEGER_LENGTH = 20;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final byte[] TRUE = "true".getBytes(ISO_8859_1);
    private static final byte[] FALSE = "false".getBytes(ISO_8859_1);
    private static final byte[] NULL = "null".getBytes(ISO_8859_1);

    /** Is told where a child's key and value lie. An element of an array has an empty key. */
    interface Children {
        void accept(int keyStart, int keyEnd, int start, int end);
    }

    final byte[] bytes;

    /** The place of the value that was found last. */
    int start;

    int end;

    private int limit;
    private JsonSteps steps = JsonSteps.NONE;
    private boolean hadEscape;

    JsonCursor(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Whether the document is valid, and has a value at the end of the steps. */
    boolean find(int from, int to, JsonSteps path) {
        limit = to;
        steps = path;
        start = BROKEN;
        int after = value(space(has(from, BYTE_ORDER_MARK) ? from + BYTE_ORDER_MARK.length : from), 0, 0);
        return after != BROKEN && space(after) == to && start != BROKEN;
    }

    /** The first byte of the value, which tells its kind. */
    byte first() {
        return bytes[start];
    }

    /** Visits the children of the value that was found, and returns their number. A scalar has none. */
    int children(Children visitor) {
        if (first() != '{' && first() != '[') {
            return 0;
        }
        return children(start, 0, visitor);
    }

    private int children(int open, int depth, Children visitor) {
        int count = 0;
        for (int at = space(open + 1); peek(at) != ']' && peek(at) != '}'; count++) {
            int keyEnd = bytes[open] == '{' ? string(at) : at;
            int child = keyEnd == at ? at : keyEnd == BROKEN ? limit : space(space(keyEnd) + 1);
            int after = value(child, depth + 1, OFF_THE_PATH);
            if (after == BROKEN) {
                return BROKEN;
            }
            visitor.accept(at, keyEnd, child, after);
            at = space(after);
            at = peek(at) == ',' ? space(at + 1) : at;
        }
        return count;
    }

    /** No byte of a valid document is zero, so that stands for its end. */
    private int peek(int at) {
        return at < limit ? bytes[at] : 0;
    }

    private int space(int from) {
        int at = from;
        while (at < limit
                && bytes[at] <= ' '
                && (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\t' || bytes[at] == '\r')) {
            at++;
        }
        return at;
    }

    private boolean has(int at, byte[] word) {
        for (int i = 0; i < word.length; i++) {
            if (peek(at + i) != word[i]) {
                return false;
            }
        }
        return true;
    }

    /** Returns the place after the value. The level is the number of steps that lead to it. */
    private int value(int at, int depth, int level) {
        int after = switch (peek(at)) {
            case '"' -> string(at);
            case '{', '[' ->
                depth < MAX_DEPTH ? container(at, depth, level < steps.size() ? level : OFF_THE_PATH) : BROKEN;
            case 't' -> has(at, TRUE) ? at + TRUE.length : BROKEN;
            case 'f' -> has(at, FALSE) ? at + FALSE.length : BROKEN;
            case 'n' -> has(at, NULL) ? at + NULL.length : BROKEN;
            default -> number(at);
        };
        if (level == steps.size()) {
            start = at;
            end = after;
        }
        return after;
    }

    private int container(int open, int depth, int level) {
        boolean isObject = bytes[open] == '{';
        int close = isObject ? '}' : ']';
        int at = space(open + 1);
        if (peek(at) == close) {
            return at + 1;
        }
        byte[] key = level == OFF_THE_PATH ? null : steps.key(level);
        long place = level == OFF_THE_PATH ? 0 : steps.place(level);
        if (place < 0) {
            place += 1 + children(open, depth, (keyStart, keyEnd, from, to) -> {});
        }
        for (int count = 1; depth + 1 < MAX_DEPTH; count++) {
            boolean isNext = count == place;
            if (isObject) {
                int keyEnd = peek(at) == '"' ? string(at) : BROKEN;
                if (keyEnd == BROKEN) {
                    return BROKEN;
                } else if (key != null && isKey(at, keyEnd, key)) {
                    // Of equal keys, only the first counts.
                    isNext = true;
                    key = null;
                }
                at = space(keyEnd);
                if (peek(at) != ':') {
                    return BROKEN;
                }
                at = space(at + 1);
            }
            at = value(at, depth + 1, isNext ? level + 1 : OFF_THE_PATH);
            if (at == BROKEN) {
                return BROKEN;
            }
            at = space(at);
            if (peek(at) != ',') {
                return peek(at) == close ? at + 1 : BROKEN;
            }
            at = space(at + 1);
        }
        return BROKEN;
    }

    private boolean isKey(int from, int to, byte[] key) {
        if (hadEscape) {
            return Arrays.equals(JsonStrings.unescape(bytes, from, to), key);
        }
        return to - from == key.length + 2 && Arrays.equals(bytes, from + 1, to - 1, key, 0, key.length);
    }

    private int string(int open) {
        hadEscape = false;
        int at = open + 1;
        while (at < limit) {
            byte next = bytes[at];
            if (next == '"') {
                return at + 1;
            } else if (next >= ' ' && next != '\\') {
                at++;
                continue;
            }
            hadEscape |= next == '\\';
            int length = next == '\\'
                    ? JsonStrings.escapeLength(bytes, at, limit)
                    : next < 0 ? EngineStrings.characterLength(bytes, at, limit) : 0;
            if (length == 0) {
                return BROKEN;
            }
            at += length;
        }
        return BROKEN;
    }

    private int digits(int from) {
        int at = from;
        while (at < limit && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at == from ? BROKEN : at;
    }

    private int number(int from) {
        int first = peek(from) == '-' ? from + 1 : from;
        int whole = peek(first) == '0' ? first + 1 : digits(first);
        int at = whole != BROKEN && peek(whole) == '.' ? digits(whole + 1) : whole;
        boolean hasExponent = at != BROKEN && (peek(at) | ' ') == 'e';
        if (hasExponent) {
            at = digits(peek(at + 1) == '-' || peek(at + 1) == '+' ? at + 2 : at + 1);
        }
        if (at == BROKEN || (!hasExponent && whole - first <= SAFE_DIGITS)) {
            return at;
        }
        String text = new String(bytes, from, at - from, ISO_8859_1);
        boolean fits = at > whole
                ? Double.isFinite(Double.parseDouble(text))
                : text.length() <= MAX_INTEGER_LENGTH
                        && new BigInteger(text).bitLength() <= (first > from ? Long.SIZE - 1 : Long.SIZE);
        return fits ? at : BROKEN;
    }
}
