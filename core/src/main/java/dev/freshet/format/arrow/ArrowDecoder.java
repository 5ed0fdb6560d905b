package dev.freshet.format.arrow;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.BinaryTypes;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.format.read.binary.TranscodedTable;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.jspecify.annotations.Nullable;

/** Gives an Arrow vector its ClickHouse type, and writes its values as RowBinary. */
record ArrowDecoder(Type type, Writer writer) {
    interface Writer {
        void write(int index, BinaryOutput out);
    }

    static final ArrowDecoder NULLS = new ArrowDecoder(Types.NULL, (index, out) -> out.fixed(1, 1));

    private static final long MILLIS_IN_A_DAY = 86_400_000;

    /** The wanted type, if one is known, settles what bytes without a meaning stand for. */
    static ArrowDecoder of(FieldVector vector, @Nullable Type wanted, DictionaryProvider dictionaries) {
        if (vector instanceof NullVector) {
            return NULLS;
        }
        DictionaryEncoding encoding = vector.getField().getDictionary();
        FieldVector values = encoding == null
                ? vector
                : dictionaries.lookup(encoding.getId()).getVector();
        ArrowDecoder present = present(values, wanted, dictionaries);
        boolean isNullable = vector.getField().isNullable() && present.type.canBeNull();
        RowBinaryEncoder defaults = RowBinaryEncoder.of(present.type);
        Type type = present.type.orNullIf(isNullable);
        return new ArrowDecoder(
                encoding != null && Types.isString(type) ? new Type.LowCardinality(type) : type, (index, out) -> {
                    int place = vector.isNull(Objects.checkIndex(index, vector.getValueCount()))
                            ? -1
                            : encoding == null
                                    ? index
                                    : (int) Objects.checkIndex(
                                            ((BaseIntVector) vector).getValueAsLong(index), values.getValueCount());
                    boolean isNull = place < 0 || values.isNull(place);
                    if (isNullable) {
                        out.fixed(isNull ? 1 : 0, 1);
                    }
                    if (!isNull) {
                        present.writer.write(place, out);
                    } else if (!isNullable) {
                        // As in ClickHouse, a list, a map or a struct that is NULL has its type's default.
                        defaults.write(Types.defaultValue(present.type), out);
                    }
                });
    }

    private static ArrowDecoder present(FieldVector vector, @Nullable Type wanted, DictionaryProvider dictionaries) {
        if (vector instanceof StructVector struct) {
            return struct(struct.getChildrenFromFields(), wanted, dictionaries);
        }
        if (vector instanceof ListVector list) {
            ArrowDecoder all = list(
                    list.getDataVector(), list::getElementStartIndex, list::getElementEndIndex, wanted, dictionaries);
            return vector instanceof MapVector && ((Type.Array) all.type).element() instanceof Type.Tuple entry
                    ? new ArrowDecoder(
                            new Type.Mapping(
                                    entry.fields().get(0), entry.fields().get(1)),
                            all.writer)
                    : all;
        }
        if (vector instanceof LargeListVector list) {
            return list(
                    list.getDataVector(), list::getElementStartIndex, list::getElementEndIndex, wanted, dictionaries);
        }
        if (vector instanceof FixedSizeListVector list) {
            return list(
                    list.getDataVector(), list::getElementStartIndex, list::getElementEndIndex, wanted, dictionaries);
        }
        if (vector instanceof VariableWidthFieldVector strings) {
            return new ArrowDecoder(Types.STRING, (index, out) -> {
                int length = TranscodedTable.requireRoom(strings.getValueLength(index), out);
                out.varying(length);
                out.append(strings.get(index), length);
            });
        }
        return vector instanceof FixedSizeBinaryVector bytes ? fixed(bytes, wanted) : scalar(vector);
    }

    private static ArrowDecoder struct(
            List<FieldVector> children, @Nullable Type wanted, DictionaryProvider dictionaries) {
        List<String> names = children.stream().map(FieldVector::getName).toList();
        List<ArrowDecoder> fields = IntStream.range(0, names.size())
                .mapToObj(i -> of(children.get(i), TranscodedTable.part(wanted, i, names.get(i)), dictionaries))
                .toList();
        return new ArrowDecoder(
                new Type.Tuple(fields.stream().map(ArrowDecoder::type).toList(), names),
                (index, out) -> fields.forEach(field -> field.writer.write(index, out)));
    }

    private static ArrowDecoder list(
            FieldVector items,
            IntToLongFunction starts,
            IntToLongFunction ends,
            @Nullable Type wanted,
            DictionaryProvider dictionaries) {
        ArrowDecoder element = of(items, TranscodedTable.part(wanted, 0, ""), dictionaries);
        return new ArrowDecoder(new Type.Array(element.type), (index, out) -> {
            int start = Math.toIntExact(starts.applyAsLong(index));
            int length = TranscodedTable.requireRoom(ends.applyAsLong(index) - start, out);
            out.varying(length);
            for (int i = 0; i < length; i++) {
                element.writer.write(start + i, out);
                TranscodedTable.requireRoom(0, out);
            }
        });
    }

    private static ArrowDecoder fixed(FixedSizeBinaryVector vector, @Nullable Type wanted) {
        int width = vector.getByteWidth();
        boolean isUuid = ArrowEncoder.UUID_EXTENSION.equals(
                        vector.getField().getMetadata().get(ArrowEncoder.EXTENSION))
                || (wanted != null && wanted.base() == Types.UUID);
        if (isUuid && width == 2 * Long.BYTES) {
            return new ArrowDecoder(Types.UUID, (index, out) -> {
                ByteBuffer bytes = ByteBuffer.wrap(vector.get(index));
                out.fixed(bytes.getLong(), Long.BYTES);
                out.fixed(bytes.getLong(), Long.BYTES);
            });
        }
        return new ArrowDecoder(
                TranscodedTable.fixedBytes(width, wanted), (index, out) -> out.append(vector.get(index), width));
    }

    private static ArrowDecoder scalar(FieldVector vector) {
        ArrowType type = vector.getField().getType();
        if (type instanceof ArrowType.Int integer) {
            return bits(
                    new Type.Int(integer.getBitWidth(), integer.getIsSigned()),
                    ((BaseIntVector) vector)::getValueAsLong);
        }
        if (vector instanceof Float8Vector doubles) {
            return bits(Types.FLOAT64, index -> Double.doubleToRawLongBits(doubles.get(index)));
        }
        if (vector instanceof FloatingPointVector floats) {
            return bits(Types.FLOAT32, index -> Float.floatToRawIntBits((float) floats.getValueAsDouble(index)));
        }
        if (vector instanceof BitVector flags) {
            return bits(Types.BOOL, flags::get);
        }
        if (type instanceof ArrowType.Decimal given && given.getBitWidth() >= 2 * Long.SIZE) {
            Type.Decimal decimal = new Type.Decimal(given.getPrecision(), given.getScale());
            return new ArrowDecoder(
                    decimal,
                    (index, out) -> TranscodedTable.decimal(
                            ((BigDecimal) vector.getObject(index)).unscaledValue(), decimal, out));
        }
        return temporal(vector, type);
    }

    private static ArrowDecoder temporal(FieldVector vector, ArrowType type) {
        if (vector instanceof DateDayVector days) {
            return bits(Types.DATE32, days::get);
        }
        if (vector instanceof DateMilliVector millis) {
            return bits(Types.DATE32, index -> Math.toIntExact(Math.floorDiv(millis.get(index), MILLIS_IN_A_DAY)));
        }
        if (type instanceof ArrowType.Timestamp timestamp) {
            // A zone changes only how an instant is shown, so an offset, which no type can name, becomes UTC.
            String zone = timestamp.getTimezone();
            ZoneId named = zone == null || zone.isEmpty()
                    ? null
                    : Types.zone(ZoneId.getAvailableZoneIds().contains(zone) ? zone : "UTC");
            return bits(
                    new Type.DateTime64(3 * ArrowEncoder.UNITS.indexOf(timestamp.getUnit()), named),
                    ((TimeStampVector) vector)::get);
        }
        if (type instanceof ArrowType.Duration duration) {
            return bits(
                    new Type.Interval(ArrowEncoder.INTERVALS.get(ArrowEncoder.UNITS.indexOf(duration.getUnit()))),
                    index -> DurationVector.get(vector.getDataBuffer(), index));
        }
        throw new QueryException(NOT_IMPLEMENTED, "Arrow's type " + type + " is not supported");
    }

    private static ArrowDecoder bits(Type type, IntToLongFunction values) {
        int width = BinaryTypes.width(type);
        return new ArrowDecoder(type, (index, out) -> out.fixed(values.applyAsLong(index), width));
    }
}
