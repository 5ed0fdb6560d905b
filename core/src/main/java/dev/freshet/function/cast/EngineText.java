package dev.freshet.function.cast;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A Java value as text that DuckDB casts back exactly: scalars directly, and composites by way of JSON. */
public final class EngineText {
    private EngineText() {}

    public static @Nullable String of(Type type, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        return type.canBeNull() ? scalar(value) : json(type, value);
    }

    /** The value of such a text, which came to DuckDB as any String does. */
    public static Term value(Term text, Type type) {
        return type.canBeNull()
                ? Term.cast(type, "%s", text)
                : Term.cast(type, "%s::JSON", Types.holdsStrings(type) ? Bytes.toText(text.as(Types.STRING)) : text);
    }

    /** Every scalar but a 64-bit integer is a JSON string, since DuckDB reads any other JSON number as a double. */
    public static String json(Type type, @Nullable Object value) {
        if (value == null) {
            return "null";
        }
        Type layout = SqlTypes.layout(type);
        if (layout instanceof Type.Array array) {
            return ((List<?>) value)
                    .stream().map(element -> json(array.element(), element)).collect(joining(",", "[", "]"));
        }
        if (layout instanceof Type.Tuple tuple) {
            List<?> values = (List<?>) value;
            return values.isEmpty()
                    ? "0"
                    : IntStream.range(0, values.size())
                            .mapToObj(i -> '"' + SqlTypes.field(i) + "\":"
                                    + json(tuple.fields().get(i), values.get(i)))
                            .collect(joining(",", "{", "}"));
        }
        if (value instanceof Long || (value instanceof BigInteger number && number.bitLength() < Long.SIZE)) {
            return value.toString();
        }
        String text = EngineStrings.encode(scalar(value));
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    /** Text that DuckDB casts to exactly this scalar. */
    public static String scalar(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Instant instant ? instant.toString().replace("Z", "") : value.toString();
    }
}
