package dev.freshet.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/**
 * A String value is any bytes. In Java it is a {@code String} that has the value's UTF-8 text as itself, and each other
 * byte b as the unpaired surrogate U+DC00 + b, which no text contains. So code that splits, quotes or escapes text
 * handles any value, and only code that meets real bytes needs this class.
 */
public final class ByteStrings {
    private static final char FIRST_BYTE = '\uDC80';
    private static final char LAST_BYTE = '\uDCFF';

    private ByteStrings() {}

    public static String of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    public static String of(byte[] bytes, int offset, int length) {
        String text = new String(bytes, offset, length, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
        CharBuffer out = CharBuffer.allocate(length);
        while (decoder.decode(in, out, true).isError()) {
            out.put(standIn(in.get()));
        }
        return out.flip().toString();
    }

    public static byte[] bytes(String value) {
        int next = nextByte(value, 0);
        if (next < 0) {
            return value.getBytes(UTF_8);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream(value.length());
        int start = 0;
        for (; next >= 0; next = nextByte(value, start)) {
            if (next > start) {
                out.writeBytes(value.substring(start, next).getBytes(UTF_8));
            }
            out.write(value.charAt(next));
            start = next + 1;
        }
        out.writeBytes(value.substring(start).getBytes(UTF_8));
        return out.toByteArray();
    }

    /** The character that stands for a byte from 0x80 up, where that byte is not part of a UTF-8 character. */
    public static char standIn(byte value) {
        return (char) (0xDC00 | (value & 0xFF));
    }

    /** JSON's escapes can spell half of a surrogate pair, as where a program cut an emoji in two. It becomes its three bytes. */
    public static String ofUnescaped(String text) {
        if (text.chars().noneMatch(each -> Character.isSurrogate((char) each))) {
            return text;
        }
        StringBuilder out = new StringBuilder();
        text.codePoints().forEach(each -> {
            if (Character.getType(each) == Character.SURROGATE && (each < FIRST_BYTE || each > LAST_BYTE)) {
                out.append(standIn((byte) 0xED))
                        .append(standIn((byte) (0x80 | ((each >> 6) & 0x3F))))
                        .append(standIn((byte) (0x80 | (each & 0x3F))));
            } else {
                out.appendCodePoint(each);
            }
        });
        return out.toString();
    }

    /** Whether the value is valid UTF-8. */
    public static boolean isText(String value) {
        return nextByte(value, 0) < 0;
    }

    /** Whether the character at this index stands for a single byte. Its low eight bits are that byte. */
    public static boolean isByte(CharSequence value, int index) {
        char found = value.charAt(index);
        return found >= FIRST_BYTE
                && found <= LAST_BYTE
                && (index == 0 || !Character.isHighSurrogate(value.charAt(index - 1)));
    }

    /** Single bytes that were put side by side may spell a character, and equal values must be equal strings. */
    public static String normalize(String value) {
        return isText(value) ? value : of(bytes(value));
    }

    /** Orders by unsigned bytes. */
    public static int compare(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            char a = left.charAt(i);
            char b = right.charAt(i);
            if (a != b) {
                return Character.isSurrogate(a) || Character.isSurrogate(b)
                        ? Arrays.compareUnsigned(bytes(left), bytes(right))
                        : a - b;
            }
        }
        return left.length() - right.length();
    }

    /** The index of the first single byte at or after {@code from}, or -1. */
    static int nextByte(String value, int from) {
        for (int i = from; i < value.length(); i++) {
            if (isByte(value, i)) {
                return i;
            }
        }
        return -1;
    }
}
