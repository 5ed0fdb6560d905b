package dev.freshet.mirrors.mysql;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ValueNode;
import java.io.IOException;
import java.math.BigDecimal;

/** The server and {@link BinaryJson} spell spaces, escapes and numbers differently, so both texts are printed anew. */
final class JsonText {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .nodeFactory(new Fractions())
            .build();

    /** Once its zeros are stripped, 100.0 would print as 1E+2, and 1.0 as an integer. */
    private static final class Fractions extends JsonNodeFactory {
        private static final long serialVersionUID = 1;
        private static final int MAX_ZEROS = 15;

        @Override
        public ValueNode numberNode(BigDecimal value) {
            return DecimalNode.valueOf(value.scale() <= 0 && value.scale() >= -MAX_ZEROS ? value.setScale(1) : value);
        }
    }

    private JsonText() {}

    static Object normalized(byte[] text, int start, int end) {
        try {
            return MAPPER.writeValueAsString(MAPPER.readTree(text, start, end - start));
        } catch (IOException malformed) {
            throw new IllegalArgumentException(malformed);
        }
    }
}
