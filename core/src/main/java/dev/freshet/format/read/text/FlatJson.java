package dev.freshet.format.read.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.format.codec.Row;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.ByteScans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Splits the JSON objects that most rows are: on one line, with nothing nested and only the escapes of one letter. It declines any other text, valid or
 * not, which is left to Jackson. Jackson could split these too, but takes 1.7 times as long with one parser that is fed line by line,
 * and twice as long with a parser for each row.
 */
final class FlatJson implements TextInput.Shortcut {
    private static final int DECLINED = TextInput.DECLINED;

    private static final int MAX_NUMBER_LENGTH = 100;
    private static final int MAX_KEY_LENGTH = 1000;
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private final List<String> keys = new ArrayList<>();

    /** Each key's text, with its quotes. */
    private final List<byte[]> keyBytes = new ArrayList<>();

    /** The byte at {@code start} must be the object's opening brace. */
    @Override
    public int split(byte[] text, int start, int limit, Row row) {
        int at = start;
        do {
            int key = afterSpaces(text, at + 1, limit);
            at = addKey(text, key, limit, row);
            if (at == DECLINED) {
                return DECLINED;
            }
            at = afterSpaces(text, at, limit);
            if (at == limit || text[at] != ':') {
                return DECLINED;
            }
            at = addValue(text, afterSpaces(text, at + 1, limit), limit, row);
            if (at == DECLINED) {
                return DECLINED;
            }
            at = afterSpaces(text, at, limit);
        } while (at < limit && text[at] == ',');
        return at < limit && text[at] == '}' ? at + 1 : DECLINED;
    }

    /** Returns the place after the key, which mostly is the one that the last row had in its place. */
    private int addKey(byte[] text, int start, int limit, Row row) {
        int place = row.size();
        if (place == keys.size() || afterWord(text, start, limit, keyBytes.get(place)) == DECLINED) {
            int end = afterKey(text, start, limit);
            if (end == DECLINED || end - start > MAX_KEY_LENGTH) {
                return DECLINED;
            }
            String key = new String(text, start + 1, end - start - 2, UTF_8);
            if (key.indexOf('\uFFFD') >= 0) {
                return DECLINED;
            }
            keys.subList(place, keys.size()).clear();
            keyBytes.subList(place, keyBytes.size()).clear();
            keys.add(key);
            keyBytes.add(Arrays.copyOfRange(text, start, end));
        }
        row.keys().add(keys.get(place));
        return start + keyBytes.get(place).length;
    }

    private static int addValue(byte[] text, int start, int limit, Row row) {
        if (start == limit) {
            return DECLINED;
        }
        if (text[start] == '"') {
            return addString(text, start + 1, limit, row);
        }
        int end = switch (text[start]) {
            case 'n' -> afterWord(text, start, limit, NULL);
            case 't' -> afterWord(text, start, limit, TRUE);
            case 'f' -> afterWord(text, start, limit, FALSE);
            default -> afterNumber(text, start, limit);
        };
        if (end == DECLINED) {
            return DECLINED;
        }
        row.append(text, start, text[start] == 'n' ? start : end);
        row.endCell(text[start] == 'n' ? Row.Kind.NULL : Row.Kind.BARE, true);
        return end;
    }

    /** Returns the place after the closing quote. */
    private static int addString(byte[] text, int start, int limit, Row row) {
        boolean isAscii = true;
        for (int from = start; ; ) {
            int end = ByteScans.plainUntil(text, from, limit, '"', '\\');
            while (end < limit && isPlain(text[end])) {
                isAscii = false;
                end++;
            }
            row.append(text, from, end);
            if (end < limit && text[end] == '"') {
                row.endCell(Row.Kind.QUOTED, isAscii);
                return end + 1;
            }
            int escaped = end + 1 < limit && text[end] == '\\' ? unescape(text[end + 1]) : DECLINED;
            if (escaped == DECLINED) {
                return DECLINED;
            }
            row.append(escaped);
            from = end + 2;
        }
    }

    private static boolean isPlain(byte character) {
        return character != '"' && character != '\\' && (character & 0xFF) >= ' ';
    }

    private static int unescape(byte letter) {
        return switch (letter) {
            case '"', '\\', '/' -> letter;
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'b' -> '\b';
            case 'f' -> '\f';
            default -> DECLINED;
        };
    }

    private static int afterSpaces(byte[] text, int start, int limit) {
        int at = start;
        while (at < limit && text[at] == ' ') {
            at++;
        }
        return at;
    }

    private static int afterKey(byte[] text, int start, int limit) {
        if (start == limit || text[start] != '"') {
            return DECLINED;
        }
        int end = ByteScans.plainUntil(text, start + 1, limit, '"', '\\');
        while (end < limit && isPlain(text[end])) {
            end++;
        }
        return end < limit && text[end] == '"' ? end + 1 : DECLINED;
    }

    private static int afterWord(byte[] text, int start, int limit, byte[] word) {
        if (word.length > limit - start) {
            return DECLINED;
        }
        int differing = 0;
        for (int i = 0; i < word.length; i++) {
            differing |= text[start + i] ^ word[i];
        }
        return differing == 0 ? start + word.length : DECLINED;
    }

    /** Finds the end of a number without an exponent. If an exponent follows, the caller declines the row. */
    private static int afterNumber(byte[] text, int start, int limit) {
        int first = text[start] == '-' ? start + 1 : start;
        int end = afterDigits(text, first, limit);
        if (end == first || (text[first] == '0' && end > first + 1)) {
            return DECLINED;
        }
        if (end + 1 < limit && text[end] == '.' && isDigit(text[end + 1])) {
            end = afterDigits(text, end + 1, limit);
        }
        return end - start > MAX_NUMBER_LENGTH ? DECLINED : end;
    }

    private static int afterDigits(byte[] text, int start, int limit) {
        int at = start;
        while (at < limit && isDigit(text[at])) {
            at++;
        }
        return at;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
