package dev.freshet.format.avro;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.format.read.binary.TranscodedTable;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/** Gives an Avro schema its ClickHouse type, and copies its values as RowBinary. */
record AvroDecoder(Type type, Writer writer) {
    interface Writer {
        void write(Decoder in, BinaryOutput out) throws IOException;
    }

    private static final AvroDecoder STRINGS =
            new AvroDecoder(Types.STRING, (in, out) -> string(bytes(in, in.readLong(), out), out));
    private static final Pattern TIMESTAMP = Pattern.compile("(?:local-)?timestamp-(millis|micros|nanos)");

    /** Passes over the values, and gives NULL for each. */
    static AvroDecoder skipping(Schema schema) {
        return new AvroDecoder(Types.NULL, (in, out) -> {
            GenericDatumReader.skip(schema, in);
            out.fixed(1, 1);
        });
    }

    /**
     * @param wanted settles what bytes without a meaning stand for
     * @param enclosing are the names of the records that this is part of
     */
    static AvroDecoder of(Schema schema, @Nullable Type wanted, Set<String> enclosing) {
        String meaning = Objects.requireNonNullElse(schema.getProp("logicalType"), "");
        return switch (schema.getType()) {
            case NULL -> skipping(schema);
            case BOOLEAN -> new AvroDecoder(Types.BOOL, (in, out) -> out.fixed(in.readBoolean() ? 1 : 0, 1));
            case INT ->
                new AvroDecoder(
                        meaning.equals("date") ? Types.DATE32 : Types.INT32,
                        (in, out) -> out.fixed(in.readInt(), Integer.BYTES));
            case LONG -> new AvroDecoder(ofLong(meaning), (in, out) -> out.fixed(in.readLong(), Long.BYTES));
            case FLOAT ->
                new AvroDecoder(
                        Types.FLOAT32, (in, out) -> out.fixed(Float.floatToRawIntBits(in.readFloat()), Float.BYTES));
            case DOUBLE ->
                new AvroDecoder(
                        Types.FLOAT64,
                        (in, out) -> out.fixed(Double.doubleToRawLongBits(in.readDouble()), Double.BYTES));
            case STRING -> meaning.equals("uuid") ? uuids() : STRINGS;
            case BYTES -> schema.getLogicalType() instanceof LogicalTypes.Decimal ? decimals(schema) : STRINGS;
            case FIXED ->
                schema.getLogicalType() instanceof LogicalTypes.Decimal
                        ? decimals(schema)
                        : fixed(schema.getFixedSize(), meaning, wanted);
            case ENUM -> symbols(schema.getEnumSymbols(), wanted);
            case ARRAY -> list(of(schema.getElementType(), TranscodedTable.part(wanted, 0, ""), enclosing));
            case MAP ->
                map(of(
                        schema.getValueType(),
                        TranscodedTable.part(TranscodedTable.part(wanted, 0, ""), 1, ""),
                        enclosing));
            case RECORD -> record(schema, wanted, enclosing);
            case UNION -> union(schema, wanted, enclosing);
        };
    }

    private static Type ofLong(String meaning) {
        Matcher unit = TIMESTAMP.matcher(meaning);
        return unit.matches()
                ? new Type.DateTime64(
                        3 + 3 * List.of("millis", "micros", "nanos").indexOf(unit.group(1)), null)
                : Types.INT64;
    }

    private static byte[] bytes(Decoder in, long length, BinaryOutput out) throws IOException {
        byte[] bytes = new byte[TranscodedTable.requireRoom(length, out)];
        in.readFixed(bytes);
        return bytes;
    }

    private static void string(byte[] bytes, BinaryOutput out) {
        out.varying(bytes.length);
        out.append(bytes, bytes.length);
    }

    private static AvroDecoder uuids() {
        RowBinaryEncoder encoder = RowBinaryEncoder.of(Types.UUID);
        return new AvroDecoder(
                Types.UUID,
                (in, out) -> encoder.write(
                        ValueParser.parse(Types.UUID, ByteStrings.of(bytes(in, in.readLong(), out))), out));
    }

    private static AvroDecoder decimals(Schema schema) {
        LogicalTypes.Decimal given = (LogicalTypes.Decimal) schema.getLogicalType();
        Type.Decimal type = new Type.Decimal(given.getPrecision(), given.getScale());
        return new AvroDecoder(type, (in, out) -> {
            byte[] digits =
                    bytes(in, schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readLong(), out);
            TranscodedTable.decimal(digits.length == 0 ? BigInteger.ZERO : new BigInteger(digits), type, out);
        });
    }

    private static AvroDecoder fixed(int width, String meaning, @Nullable Type wanted) {
        if (meaning.equals("uuid") && width == 2 * Long.BYTES) {
            return new AvroDecoder(Types.UUID, (in, out) -> {
                ByteBuffer bytes = ByteBuffer.wrap(bytes(in, width, out));
                out.fixed(bytes.getLong(), Long.BYTES);
                out.fixed(bytes.getLong(), Long.BYTES);
            });
        }
        return new AvroDecoder(
                TranscodedTable.fixedBytes(width, wanted), (in, out) -> out.append(bytes(in, width, out), width));
    }

    /** A symbol's place means nothing to a table's own Enum, so a symbol is read by its name once the type is settled. */
    private static AvroDecoder symbols(List<String> symbols, @Nullable Type wanted) {
        if (wanted != null || symbols.isEmpty() || symbols.size() > Short.MAX_VALUE) {
            return new AvroDecoder(Types.STRING, (in, out) -> out.string(symbols.get(in.readEnum())));
        }
        SortedMap<Long, String> members = new TreeMap<>();
        symbols.forEach(symbol -> members.put((long) members.size(), symbol));
        int bits = symbols.size() <= Byte.MAX_VALUE ? Byte.SIZE : Short.SIZE;
        return new AvroDecoder(
                new Type.Enumeration(bits, members),
                (in, out) -> out.fixed(Objects.checkIndex(in.readEnum(), symbols.size()), bits / Byte.SIZE));
    }

    /** Avro gives the items in runs, and RowBinary needs their number first. A map's runs are laid out as an array's are. */
    private static AvroDecoder list(AvroDecoder element) {
        return new AvroDecoder(new Type.Array(element.type), (in, out) -> {
            BinaryOutput items = new BinaryOutput();
            long total = 0;
            for (long run = in.readLong(); run != 0; run = in.readLong()) {
                if (run < 0) {
                    in.readLong(); // The run's length in bytes.
                }
                total = TranscodedTable.requireRoom(total + TranscodedTable.requireRoom(Math.abs(run), out), out);
                for (long i = Math.abs(run); i > 0; i--) {
                    element.writer.write(in, items);
                    TranscodedTable.requireRoom(items.size(), out);
                }
            }
            out.varying(total);
            items.moveTo(out);
        });
    }

    private static AvroDecoder map(AvroDecoder value) {
        return new AvroDecoder(
                new Type.Mapping(Types.STRING, value.type), list(tuple(List.of(STRINGS, value), List.of())).writer);
    }

    private static AvroDecoder record(Schema schema, @Nullable Type wanted, Set<String> enclosing) {
        Set<String> inside = new HashSet<>(enclosing);
        if (!inside.add(schema.getFullName())) {
            throw new QueryException(NOT_IMPLEMENTED, "Avro records that hold themselves are not supported");
        }
        return tuple(
                schema.getFields().stream()
                        .map(field ->
                                of(field.schema(), TranscodedTable.part(wanted, field.pos(), field.name()), inside))
                        .toList(),
                schema.getFields().stream().map(Schema.Field::name).toList());
    }

    private static AvroDecoder tuple(List<AvroDecoder> fields, List<String> names) {
        return new AvroDecoder(
                new Type.Tuple(fields.stream().map(AvroDecoder::type).toList(), names), (in, out) -> {
                    for (AvroDecoder field : fields) {
                        field.writer.write(in, out);
                    }
                });
    }

    private static AvroDecoder union(Schema schema, @Nullable Type wanted, Set<String> enclosing) {
        List<Schema> branches = schema.getTypes();
        List<Schema> others = branches.stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        if (others.size() != 1) {
            throw new QueryException(NOT_IMPLEMENTED, "Avro unions are supported only of one type and null");
        }
        AvroDecoder present = of(others.get(0), wanted, enclosing);
        boolean isNullable = branches.size() > 1 && present.type.canBeNull();
        RowBinaryEncoder defaults = RowBinaryEncoder.of(present.type);
        return new AvroDecoder(present.type.orNullIf(isNullable), (in, out) -> {
            boolean isNull = branches.get(in.readIndex()).getType() == Schema.Type.NULL;
            if (isNullable) {
                out.fixed(isNull ? 1 : 0, 1);
            }
            if (!isNull) {
                present.writer.write(in, out);
            } else if (!isNullable) {
                // As in ClickHouse, an array, a map or a record that is null has its type's default.
                defaults.write(Types.defaultValue(present.type), out);
            }
        });
    }
}
