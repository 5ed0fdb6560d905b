package dev.freshet.mirrors.mysql;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;

/** MySQL stores JSON in a binary form, and the log's library prints that otherwise than the server does. So both texts are printed anew. */
final class JsonText {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private JsonText() {}

    static String ofBinary(Serializable binary) {
        try {
            return ((byte[]) binary).length == 0 ? "null" : JsonBinary.parseAsString((byte[]) binary);
        } catch (IOException malformed) {
            throw new UncheckedIOException(malformed);
        }
    }

    static Object normalized(byte[] text, int start, int end) {
        try {
            return MAPPER.writeValueAsString(MAPPER.readTree(text, start, end - start));
        } catch (IOException malformed) {
            throw new IllegalArgumentException(malformed);
        }
    }
}
