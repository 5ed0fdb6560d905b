package dev.freshet.function.scalar;

import java.util.Arrays;
import java.util.Map;

/**
 * Finds the parts of a URL in its bytes. Like ClickHouse, this scans for delimiters and validates nothing: a missing part is empty.
 * Each method gives a range of the bytes as one number, with its start in the upper half and its end in the lower.
 */
final class UrlParts {
    private static final long EMPTY = 0;
    private static final int MAX_SCHEME_END = 16;
    private static final int SCHEME = 1;
    private static final int ENDS_HOST = 2;
    private static final int ILLEGAL = 4;
    private static final int DOT_OR_AT = 8;
    private static final int QUESTION_MARK = 16;
    private static final int ENDS_VALUE = 32;
    private static final int SLASH = 64;
    private static final int HASH = 128;
    private static final int ENDS_PATH = QUESTION_MARK | HASH;

    /** The classes of each byte. */
    private static final int[] CLASSES = new int[256];

    static {
        for (char each = 0; each < 0x80; each++) {
            CLASSES[each] = Character.isLetterOrDigit(each) ? SCHEME : 0;
        }
        Map.of(
                        "+-.",
                        SCHEME,
                        ":/?#",
                        ENDS_HOST,
                        " \t<>%{}|\\^~[];=&",
                        ILLEGAL,
                        ".@",
                        DOT_OR_AT,
                        "?",
                        QUESTION_MARK,
                        "&#",
                        ENDS_VALUE,
                        "/",
                        SLASH,
                        "#",
                        HASH)
                .forEach((members, bit) -> members.chars().forEach(each -> CLASSES[each] |= bit));
    }

    private UrlParts() {}

    static long range(int start, int end) {
        return (long) start << Integer.SIZE | end;
    }

    static int start(long range) {
        return (int) (range >>> Integer.SIZE);
    }

    static int end(long range) {
        return (int) range;
    }

    private static boolean is(byte value, int classes) {
        return (CLASSES[value & 0xFF] & classes) != 0;
    }

    /** The place of the first byte of one of the classes, or the end. */
    private static int find(byte[] url, int start, int end, int classes) {
        int at = start;
        while (at < end && !is(url[at], classes)) {
            at++;
        }
        return at;
    }

    private static int schemeEnd(byte[] url, int start, int end) {
        int at = start;
        while (at < end && is(url[at], SCHEME)) {
            at++;
        }
        return at;
    }

    private static boolean hasSlashes(byte[] url, int at, int end) {
        return at + 1 < end && url[at] == '/' && url[at + 1] == '/';
    }

    static long protocol(byte[] url, int start, int end) {
        int colon = schemeEnd(url, start, end);
        return colon + 3 < end && url[colon] == ':' && url[start] > '9' ? range(start, colon) : EMPTY;
    }

    /** A host needs a dot that is not its last character. */
    static long host(byte[] url, int start, int end) {
        int host = start;
        if (hasSlashes(url, start, end)) {
            host += 2;
        } else if (start < end) {
            int limit = Math.min(end, start + MAX_SCHEME_END);
            int colon = schemeEnd(url, start + 1, limit);
            host = colon < limit && url[colon] == ':' && hasSlashes(url, colon + 1, limit) ? colon + 3 : start;
        }
        int dot = -1;
        int at = host;
        for (; at < end; at++) {
            if (!is(url[at], ENDS_HOST | ILLEGAL | DOT_OR_AT)) {
                continue;
            }
            if (url[at] == '.') {
                dot = at;
            } else if (url[at] == '@') {
                host = at + 1;
            } else if (is(url[at], ILLEGAL)) {
                return EMPTY;
            } else {
                break;
            }
        }
        return dot < 0 || dot == at - 1 ? EMPTY : range(host, at);
    }

    static long hostWithoutWww(byte[] url, int start, int end) {
        long host = host(url, start, end);
        int at = start(host);
        return end(host) - at > 4 && url[at] == 'w' && url[at + 1] == 'w' && url[at + 2] == 'w' && url[at + 3] == '.'
                ? range(at + 4, end(host))
                : host;
    }

    /** An address has none. */
    static long topLevelDomain(byte[] url, int start, int end) {
        long host = host(url, start, end);
        for (int dot = end(host) - 2; dot >= start(host); dot--) {
            if (url[dot] == '.') {
                return url[dot + 1] >= '0' && url[dot + 1] <= '9' ? EMPTY : range(dot + 1, end(host));
            }
        }
        return EMPTY;
    }

    /** The digits after the host. */
    static long port(byte[] url, int start, int end) {
        long host = host(url, start, end);
        int colon = end(host);
        return colon > start(host) && colon < end && url[colon] == ':'
                ? range(colon + 1, find(url, colon, end, SLASH | ENDS_PATH))
                : EMPTY;
    }

    static long pathFull(byte[] url, int start, int end) {
        int slash = find(url, start, end, SLASH);
        return range(hasSlashes(url, slash, end) ? find(url, slash + 2, end, SLASH) : slash, end);
    }

    static long path(byte[] url, int start, int end) {
        int slash = start(pathFull(url, start, end));
        return range(slash, find(url, slash, end, ENDS_PATH));
    }

    /** These three include the sign that starts them. */
    static long query(byte[] url, int start, int end) {
        int sign = find(url, start, end, QUESTION_MARK);
        return range(sign, find(url, sign, end, HASH));
    }

    static long fragment(byte[] url, int start, int end) {
        return range(find(url, start, end, HASH), end);
    }

    static long queryAndFragment(byte[] url, int start, int end) {
        int sign = find(url, start, end, QUESTION_MARK);
        return sign < end ? range(sign, end) : fragment(url, start, end);
    }

    /** The value of the first parameter of this name. */
    static long parameter(byte[] url, int start, int end, byte[] names, int nameStart, int nameEnd) {
        int length = nameEnd - nameStart;
        for (int at = find(url, start, end, ENDS_PATH) + 1;
                at + length < end;
                at = find(url, at, end, ENDS_PATH | ENDS_VALUE) + 1) {
            if (url[at + length] == '=' && Arrays.equals(url, at, at + length, names, nameStart, nameEnd)) {
                return range(at + length + 1, find(url, at + length + 1, end, ENDS_VALUE));
            }
        }
        return EMPTY;
    }
}
