package dev.freshet.iceberg;

import dev.freshet.type.ByteStrings;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Single values, between the library's inner form and ours. */
final class Scalars {
    private Scalars() {}

    static @Nullable Object own(NestedField field, @Nullable Object value) {
        return value == null
                ? null
                : switch (field.type().typeId()) {
                    case INTEGER, LONG -> (Object) ((Number) value).longValue();
                    case DOUBLE -> (Object) ((Number) value).doubleValue();
                    case DATE -> LocalDate.ofEpochDay((Integer) value);
                    case TIMESTAMP -> Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS);
                    case TIMESTAMP_NANO -> Instant.EPOCH.plusNanos((Long) value);
                    case STRING -> value.toString();
                    case BINARY, FIXED -> ByteStrings.of(ByteBuffers.toByteArray((ByteBuffer) value));
                    default -> value;
                };
    }

    static @Nullable Object stored(NestedField field, @Nullable Object value) {
        return value == null
                ? null
                : switch (field.type().typeId()) {
                    case INTEGER -> (Object) Math.toIntExact((Long) value);
                    case DATE -> (Object) DateTimeUtil.daysFromDate((LocalDate) value);
                    case TIMESTAMP -> (Object) micros((Instant) value);
                    case TIMESTAMP_NANO -> (Object) ChronoUnit.NANOS.between(Instant.EPOCH, (Instant) value);
                    case BINARY -> ByteBuffer.wrap(ByteStrings.bytes((String) value));
                    default -> value;
                };
    }

    private static long micros(Instant instant) {
        return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000), instant.getNano() / 1000);
    }
}
