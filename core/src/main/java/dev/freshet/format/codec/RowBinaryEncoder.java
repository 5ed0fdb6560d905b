package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.type.Addresses;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes values of one type as RowBinary has them. Native has its scalars likewise. */
@FunctionalInterface
public interface RowBinaryEncoder {
    void write(@Nullable Object value, BinaryOutput out);

    static RowBinaryEncoder of(Type given) {
        Type type = BinaryTypes.layout(given.plain());
        if (type instanceof Type.OrNull nullable) {
            RowBinaryEncoder inner = of(nullable.inner());
            return (value, out) -> {
                out.fixed(value == null ? 1 : 0, 1);
                if (value != null) {
                    inner.write(value, out);
                }
            };
        }
        if (type instanceof Type.Array array) {
            RowBinaryEncoder element = of(array.element());
            return (value, out) -> {
                List<?> elements = (List<?>) requireNonNull(value);
                out.varying(elements.size());
                for (int i = 0; i < elements.size(); i++) {
                    element.write(elements.get(i), out);
                }
            };
        }
        if (type instanceof Type.Tuple tuple) {
            List<RowBinaryEncoder> fields =
                    tuple.fields().stream().map(RowBinaryEncoder::of).toList();
            return (value, out) -> {
                for (int i = 0; i < fields.size(); i++) {
                    fields.get(i).write(((List<?>) requireNonNull(value)).get(i), out);
                }
            };
        }
        if (type == Types.NOTHING) {
            return (value, out) -> out.fixed('0', 1);
        }
        BiConsumer<Object, BinaryOutput> scalar = scalar(type);
        return (value, out) -> scalar.accept(requireNonNull(value), out);
    }

    private static BiConsumer<Object, BinaryOutput> scalar(Type type) {
        if (type == Types.STRING) {
            return (value, out) -> out.string((String) value);
        }
        int width = BinaryTypes.width(type);
        if (type instanceof Type.FixedString) {
            return (value, out) -> out.append(Arrays.copyOf(ByteStrings.bytes((String) value), width), width);
        }
        if (type == Types.IPV6) {
            return (value, out) -> out.append(Addresses.bytes((BigInteger) value), width);
        }
        if (type == Types.UUID) {
            return (value, out) -> {
                out.fixed(((UUID) value).getMostSignificantBits(), Long.BYTES);
                out.fixed(((UUID) value).getLeastSignificantBits(), Long.BYTES);
            };
        }
        if (width > Long.BYTES) {
            return type instanceof Type.Decimal decimal
                    ? (value, out) -> out.wide(((BigDecimal) value)
                            .setScale(decimal.scale(), RoundingMode.DOWN)
                            .unscaledValue())
                    : (value, out) -> out.wide((BigInteger) value);
        }
        ToLongFunction<Object> bits = bits(type);
        return (value, out) -> out.fixed(bits.applyAsLong(value), width);
    }

    private static ToLongFunction<Object> bits(Type type) {
        if (type instanceof Type.Floating floating) {
            return floating.bits() == 32
                    ? value -> Float.floatToIntBits(((Number) value).floatValue())
                    : value -> Double.doubleToLongBits(((Number) value).doubleValue());
        }
        if (type instanceof Type.Decimal decimal) {
            return value -> {
                BigDecimal unscaled = ((BigDecimal) value).scaleByPowerOfTen(decimal.scale());
                require(unscaled.precision() - unscaled.scale() <= decimal.width(), value, type);
                return unscaled.longValue();
            };
        }
        if (type instanceof Type.Moment moment) {
            long ticks = BinaryTypes.ticksPerSecond(moment);
            long nanos = 1_000_000_000 / ticks;
            return value -> {
                Instant instant = (Instant) value;
                require(Ranges.holdsSecond(instant.getEpochSecond(), moment), value, type);
                return instant.getEpochSecond() * ticks + instant.getNano() / nanos;
            };
        }
        if (Types.isDate(type)) {
            return value -> {
                require(Ranges.holds((LocalDate) value, type), value, type);
                return ((LocalDate) value).toEpochDay();
            };
        }
        return type == Types.BOOL ? value -> (Boolean) value ? 1 : 0 : value -> ((Number) value).longValue();
    }

    /** Arithmetic and casts can take a value beyond its type. Text shows it as it is, but these bytes would say another. */
    private static void require(boolean fits, Object value, Type type) {
        if (!fits) {
            throw new QueryException(
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "The value %s is outside the range of %s, so a binary format cannot hold it. Cast it to a wider type"
                            .formatted(ValuePrinter.plain(type, value), type));
        }
    }
}
