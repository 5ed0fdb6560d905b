package dev.freshet.mirrors.mysql;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;

/** The server and {@link BinaryJson} spell spaces, escapes and numbers differently, so both texts are printed anew. */
final class JsonText {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private JsonText() {}

    static Object normalized(byte[] text, int start, int end) {
        try {
            return MAPPER.writeValueAsString(MAPPER.readTree(text, start, end - start));
        } catch (IOException malformed) {
            throw new IllegalArgumentException(malformed);
        }
    }
}
