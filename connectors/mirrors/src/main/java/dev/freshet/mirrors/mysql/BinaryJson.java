package dev.freshet.mirrors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;

/**
 * Prints MySQL's binary form of JSON, which its json_binary.h describes. The log's library prints times and bytes within a document
 * otherwise than the server does, and fails on a negative time.
 */
final class BinaryJson {
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;

    /** An opaque value has the number of a column's type. */
    private static final int TIMESTAMP = 7;

    private static final int DATE = 10;
    private static final int TIME = 11;
    private static final int DATETIME = 12;
    private static final int DECIMAL = 246;

    private final byte[] document;
    private final ByteBuffer bytes;
    private final StringBuilder out = new StringBuilder();

    private BinaryJson(byte[] document) {
        this.document = document;
        bytes = ByteBuffer.wrap(document).order(ByteOrder.LITTLE_ENDIAN);
    }

    static String text(byte[] document) {
        if (document.length == 0) {
            return "null";
        }
        BinaryJson json = new BinaryJson(document);
        json.value(document[0], 1);
        return json.out.toString();
    }

    private void value(int type, int at) {
        switch (type) {
            case 0, 1, 2, 3 -> container(type < 2, type % 2 == 0 ? Short.BYTES : Integer.BYTES, at);
            case LITERAL -> out.append(bytes.get(at) == 0 ? "null" : bytes.get(at) == 1 ? "true" : "false");
            case INT16 -> out.append(bytes.getShort(at));
            case UINT16 -> out.append(unsigned(at, Short.BYTES));
            case INT32 -> out.append(bytes.getInt(at));
            case UINT32 -> out.append(Integer.toUnsignedLong(bytes.getInt(at)));
            case INT64 -> out.append(bytes.getLong(at));
            case UINT64 -> out.append(Long.toUnsignedString(bytes.getLong(at)));
            // Java 17 does not always print the fewest digits, as the server does.
            case DOUBLE -> out.append(NumberOutput.toString(bytes.getDouble(at), true));
            case STRING -> quote(new String(counted(at), UTF_8));
            case OPAQUE -> opaque(Byte.toUnsignedInt(bytes.get(at)), counted(at + 1));
            default -> throw new IllegalArgumentException("JSON has no type " + type);
        }
    }

    /** A count and a size are followed by the keys' places and lengths, then by the values' types and places. A short value stands for its place. */
    private void container(boolean isObject, int width, int start) {
        int count = unsigned(start, width);
        int keys = start + 2 * width;
        int values = keys + (isObject ? count * (width + Short.BYTES) : 0);
        out.append(isObject ? '{' : '[');
        for (int i = 0; i < count; i++) {
            out.append(i == 0 ? "" : ",");
            if (isObject) {
                int key = keys + i * (width + Short.BYTES);
                quote(new String(document, start + unsigned(key, width), unsigned(key + width, Short.BYTES), UTF_8));
                out.append(':');
            }
            int entry = values + i * (1 + width);
            int type = bytes.get(entry);
            boolean isInline = type >= LITERAL && type <= (width == Short.BYTES ? UINT16 : UINT32);
            value(type, isInline ? entry + 1 : start + unsigned(entry + 1, width));
        }
        out.append(isObject ? '}' : ']');
    }

    private int unsigned(int at, int width) {
        return width == Short.BYTES ? Short.toUnsignedInt(bytes.getShort(at)) : bytes.getInt(at);
    }

    /** The bytes that follow their count, which has seven bits to a byte. */
    private byte[] counted(int start) {
        int at = start;
        int length = 0;
        do {
            length |= (bytes.get(at) & 0x7F) << (7 * (at - start));
        } while (bytes.get(at++) < 0);
        return Arrays.copyOfRange(document, at, at + length);
    }

    private void opaque(int type, byte[] value) {
        switch (type) {
            case DECIMAL ->
                out.append(AbstractRowsEventDataDeserializer.asBigDecimal(
                                value[0], value[1], Arrays.copyOfRange(value, 2, value.length))
                        .toPlainString());
            case DATE, TIME, DATETIME, TIMESTAMP ->
                quote(time(
                        type,
                        ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong()));
            default ->
                quote("base64:type" + type + ":"
                        + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(value));
        }
    }

    /** The lower 24 bits have the microseconds, and the others are packed as in a column. */
    private static String time(int type, long signed) {
        long packed = Math.abs(signed) >> 24;
        long micros = Math.abs(signed) & 0xFF_FFFF;
        if (type == TIME) {
            return RowsDecoder.time(
                    new StringBuilder(signed < 0 ? "-" : ""), packed >> 12, packed >> 6 & 63, packed & 63, micros, 6);
        }
        StringBuilder date = RowsDecoder.date((packed >> 22) / 13, (packed >> 22) % 13, packed >> 17 & 31);
        return type == DATE
                ? date.toString()
                : RowsDecoder.time(date.append(' '), packed >> 12 & 31, packed >> 6 & 63, packed & 63, micros, 6);
    }

    private void quote(String text) {
        JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
        out.append('"');
    }
}
