package dev.freshet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/** Keys, headers and broken messages may hold any bytes, whereas a String holds UTF-8. */
final class MessageText {
    /** Even with every byte escaped, this fits a row. */
    private static final int MOST_BYTES = 2 << 20;

    private MessageText() {}

    /** A byte that is not UTF-8 becomes {@code \xNN}, which keeps binary keys apart. */
    static String of(byte[] bytes) {
        int length = Math.min(bytes.length, MOST_BYTES);
        String text = new String(bytes, 0, length, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        ByteBuffer in = ByteBuffer.wrap(bytes, 0, length);
        CharBuffer out = CharBuffer.allocate(4 * length);
        CharsetDecoder decoder = UTF_8.newDecoder();
        for (CoderResult step = decoder.decode(in, out, true); step.isError(); step = decoder.decode(in, out, true)) {
            for (int i = 0; i < step.length(); i++) {
                out.put("\\x").put(HexFormat.of().withUpperCase().toHexDigits(in.get()));
            }
        }
        return out.flip().toString();
    }
}
