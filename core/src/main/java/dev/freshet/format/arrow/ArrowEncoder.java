package dev.freshet.format.arrow;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.ColumnVector;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.BinaryTypes;
import dev.freshet.format.codec.CellBits;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Gives ClickHouse's types the Arrow types that ClickHouse gives them, and puts values into such vectors. */
final class ArrowEncoder {
    /** Each unit is a thousandth of the one before. */
    static final List<TimeUnit> UNITS =
            List.of(TimeUnit.SECOND, TimeUnit.MILLISECOND, TimeUnit.MICROSECOND, TimeUnit.NANOSECOND);

    static final List<TimeUnitName> INTERVALS =
            List.of(TimeUnitName.SECOND, TimeUnitName.MILLISECOND, TimeUnitName.MICROSECOND, TimeUnitName.NANOSECOND);
    static final String EXTENSION = "ARROW:extension:name";
    static final String UUID_EXTENSION = "arrow.uuid";

    interface Setter {
        void set(int index, Object value);

        /** A place in a vector is NULL until it is set. */
        default void setUnlessNull(int index, @Nullable Object value) {
            if (value != null) {
                set(index, value);
            }
        }
    }

    interface ColumnSetter {
        /** Puts the first so many values of a column into the vector, from the index on. The vector has room for the rows. */
        void set(int index, ColumnVector column, int size);
    }

    private final boolean stringsAreText;

    ArrowEncoder(boolean stringsAreText) {
        this.stringsAreText = stringsAreText;
    }

    Field field(String name, Type declared) {
        Type type = declared.base();
        List<Field> children = List.of();
        if (type instanceof Type.Array array) {
            children = List.of(field("item", array.element()));
        } else if (type instanceof Type.Mapping map) {
            children =
                    List.of(field("entries", new Type.Tuple(List.of(map.key(), map.value()), List.of("key", "value"))));
        } else if (type instanceof Type.Tuple tuple) {
            children = IntStream.range(0, tuple.fields().size())
                    .mapToObj(i -> field(
                            tuple.names().isEmpty()
                                    ? String.valueOf(i + 1)
                                    : tuple.names().get(i),
                            tuple.fields().get(i)))
                    .toList();
        }
        Map<String, String> metadata =
                type == Types.UUID ? Map.of(EXTENSION, UUID_EXTENSION, "ARROW:extension:metadata", "") : null;
        return new Field(
                name,
                new FieldType(declared.isNullable() || type == Types.NOTHING, type(type), null, metadata),
                children);
    }

    private ArrowType type(Type type) {
        if (Types.isContainer(type)) {
            return type instanceof Type.Mapping
                    ? new ArrowType.Map(false)
                    : type instanceof Type.Array ? ArrowType.List.INSTANCE : ArrowType.Struct.INSTANCE;
        }
        if (type == Types.STRING || type instanceof Type.Json) {
            return stringsAreText ? ArrowType.Utf8.INSTANCE : ArrowType.Binary.INSTANCE;
        }
        if (type == Types.BOOL || type == Types.NOTHING) {
            return type == Types.BOOL ? ArrowType.Bool.INSTANCE : ArrowType.Null.INSTANCE;
        }
        if (type instanceof Type.Floating floating) {
            return new ArrowType.FloatingPoint(
                    floating.bits() == Float.SIZE ? FloatingPointPrecision.SINGLE : FloatingPointPrecision.DOUBLE);
        }
        if (type instanceof Type.Decimal decimal) {
            return new ArrowType.Decimal(decimal.precision(), decimal.scale(), 2 * Long.SIZE);
        }
        if (Types.isDate(type)) {
            return new ArrowType.Date(DateUnit.DAY);
        }
        if (type instanceof Type.DateTime64 moment) {
            return new ArrowType.Timestamp(
                    UNITS.get((moment.precision() + 2) / 3),
                    moment.zone() == null ? "UTC" : moment.effectiveZone().getId());
        }
        if (type instanceof Type.Interval interval && INTERVALS.contains(interval.unit())) {
            return new ArrowType.Duration(UNITS.get(INTERVALS.indexOf(interval.unit())));
        }
        int width = BinaryTypes.width(type);
        boolean isUnsigned = type instanceof Type.DateTime
                || type == Types.IPV4
                || (type instanceof Type.Int integer && !integer.signed());
        return type instanceof Type.FixedString || width > Long.BYTES
                ? new ArrowType.FixedSizeBinary(width)
                : new ArrowType.Int(Byte.SIZE * width, !isUnsigned);
    }

    /** The vector must be that of the type's {@link #field}. Strings and short numbers get into it without being boxed. */
    static ColumnSetter columnSetter(Type declared, FieldVector vector) {
        Type type = BinaryTypes.layout(declared.base());
        Setter setter = setter(type, vector);
        ColumnSetter boxed = (index, column, size) -> {
            for (int row = 0; row < size; row++) {
                setter.setUnlessNull(index + row, column.get(row));
            }
        };
        if (type == Types.STRING) {
            return strings((BaseVariableWidthVector) vector);
        }
        if (vector instanceof DecimalVector decimals && CellBits.serves(type)) {
            long limit = BigInteger.TEN.pow(decimals.getPrecision()).longValueExact();
            return (index, column, size) -> {
                for (int row = 0; row < size; row++) {
                    if (column instanceof ColumnVector.Longs longs
                            && !longs.isNull(row)
                            && longs.getLong(row) < limit
                            && longs.getLong(row) > -limit) {
                        decimals.set(index + row, longs.getLong(row));
                    } else {
                        setter.setUnlessNull(index + row, column.get(row));
                    }
                }
            };
        }
        return CellBits.serves(type) && type != Types.BOOL
                ? numbers((BaseFixedWidthVector) vector, new CellBits(inArrowUnit(type)))
                : boxed;
    }

    /** The library's own setters check and grow its buffers for each value, so these are filled a block at a time. */
    private static ColumnSetter strings(BaseVariableWidthVector vector) {
        BinaryOutput bytes = new BinaryOutput();
        BinaryOutput ends = new BinaryOutput();
        return (index, column, size) -> {
            bytes.clear();
            ends.clear();
            long first = index == 0 ? 0 : vector.getStartOffset(index);
            for (int row = 0; row < size; row++) {
                if (!column.isNull(row) && column instanceof ColumnVector.Strings strings) {
                    bytes.append(strings.array(row), strings.start(row), strings.end(row));
                } else if (!column.isNull(row)) {
                    bytes.text((String) requireNonNull(column.get(row)));
                }
                int end = Math.toIntExact(first + bytes.size());
                ends.fixed(end, Integer.BYTES);
            }
            if (first + bytes.size() > vector.getByteCapacity()) {
                vector.reallocDataBuffer(2 * (first + bytes.size()));
            }
            vector.getDataBuffer().setBytes(first, bytes.reserve(0), 0, bytes.size());
            vector.getOffsetBuffer().setBytes((index + 1L) * Integer.BYTES, ends.reserve(0), 0, ends.size());
            vector.setLastSet(index + size - 1);
            markPresent(vector, index, column, size);
        };
    }

    private static ColumnSetter numbers(BaseFixedWidthVector vector, CellBits bits) {
        int width = vector.getTypeWidth();
        BinaryOutput values = new BinaryOutput();
        return (index, column, size) -> {
            values.clear();
            for (int row = 0; row < size; row++) {
                values.fixed(column.isNull(row) ? 0 : bits.of(column, row), width);
            }
            vector.getDataBuffer().setBytes((long) index * width, values.reserve(0), 0, values.size());
            markPresent(vector, index, column, size);
        };
    }

    private static void markPresent(FieldVector vector, int index, ColumnVector column, int size) {
        ArrowBuf validity = vector.getValidityBuffer();
        for (int row = 0; row < size; ) {
            int place = (index + row) / Byte.SIZE;
            int flags = validity.getByte(place);
            for (int bit = (index + row) % Byte.SIZE; bit < Byte.SIZE && row < size; bit++, row++) {
                flags |= column.isNull(row) ? 0 : 1 << bit;
            }
            validity.setByte(place, flags);
        }
    }

    /** An instant counts in the vector's unit, which may be finer than its own. */
    private static Type inArrowUnit(Type type) {
        return type instanceof Type.DateTime64 moment
                ? new Type.DateTime64((moment.precision() + 2) / 3 * 3, null)
                : type;
    }

    private static Setter setter(Type declared, FieldVector vector) {
        Type type = BinaryTypes.layout(declared.base());
        if (type instanceof Type.Array array) {
            ListVector list = (ListVector) vector;
            Setter element = setter(array.element(), list.getDataVector());
            return (index, value) -> {
                int place = list.startNewValue(index);
                for (Object item : (List<?>) value) {
                    element.setUnlessNull(place++, item);
                }
                list.endValue(index, ((List<?>) value).size());
            };
        }
        if (type instanceof Type.Tuple tuple) {
            List<Setter> fields = IntStream.range(0, tuple.fields().size())
                    .mapToObj(i -> setter(
                            tuple.fields().get(i),
                            vector.getChildrenFromFields().get(i)))
                    .toList();
            return (index, value) -> {
                ((StructVector) vector).setIndexDefined(index);
                for (int i = 0; i < fields.size(); i++) {
                    fields.get(i).setUnlessNull(index, ((List<?>) value).get(i));
                }
            };
        }
        return scalar(type, vector);
    }

    private static Setter scalar(Type type, FieldVector vector) {
        if (vector instanceof BaseVariableWidthVector strings) {
            Function<Object, String> text = ValuePrinter.text(type);
            return (index, value) -> strings.setSafe(index, ByteStrings.bytes(text.apply(value)));
        }
        if (vector instanceof FixedSizeBinaryVector fixed) {
            RowBinaryEncoder encoder = RowBinaryEncoder.of(type);
            return (index, value) -> fixed.setSafe(
                    index,
                    value instanceof UUID id
                            ? ByteBuffer.allocate(2 * Long.BYTES)
                                    .putLong(id.getMostSignificantBits())
                                    .putLong(id.getLeastSignificantBits())
                                    .array()
                            : encoder.bytes(value));
        }
        if (vector instanceof Float4Vector floats) {
            return (index, value) -> floats.setSafe(index, ((Number) value).floatValue());
        }
        if (vector instanceof Float8Vector doubles) {
            return (index, value) -> doubles.setSafe(index, ((Number) value).doubleValue());
        }
        if (vector instanceof DecimalVector decimals) {
            return (index, value) ->
                    decimals.setSafe(index, BinaryTypes.fitted((BigDecimal) value, (Type.Decimal) type));
        }
        // The rest are whole numbers.
        ToLongFunction<Object> bits = RowBinaryEncoder.bits(inArrowUnit(type));
        if (vector instanceof BitVector flags) {
            return (index, value) -> flags.setSafe(index, (int) bits.applyAsLong(value));
        }
        if (vector instanceof DateDayVector days) {
            return (index, value) -> days.setSafe(index, (int) bits.applyAsLong(value));
        }
        if (vector instanceof TimeStampVector instants) {
            return (index, value) -> instants.setSafe(index, bits.applyAsLong(value));
        }
        return vector instanceof DurationVector durations
                ? (index, value) -> durations.setSafe(index, bits.applyAsLong(value))
                : (index, value) -> ((BaseIntVector) vector).setWithPossibleTruncate(index, bits.applyAsLong(value));
    }
}
