package dev.freshet.format.avro;

import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryTypes;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The Avro schema of a ClickHouse type, as the value of its JSON, and the writer of its values. The schemas are ClickHouse's,
 * but where that would write another number than the value, as for a UInt32 in an int.
 */
record AvroEncoder(Object schema, Writer writer) {
    interface Writer {
        void write(Object value, Encoder out) throws IOException;
    }

    /** The supplier gives the unique names that records, enums and fixed bytes need. */
    static AvroEncoder of(Type declared, Supplier<String> names) {
        Type type = declared.base();
        if (type == Types.NOTHING) {
            return new AvroEncoder("null", (value, out) -> out.writeNull());
        }
        AvroEncoder present = Types.isContainer(type) ? container(type, names) : scalar(type, names);
        if (!declared.isNullable()) {
            return present;
        }
        return new AvroEncoder(List.of("null", present.schema), (value, out) -> {
            out.writeIndex(1);
            present.writer.write(value, out);
        });
    }

    void write(@Nullable Object value, Encoder out) throws IOException {
        if (value != null) {
            writer.write(value, out);
        } else if (schema instanceof List) {
            out.writeIndex(0);
        }
    }

    static AvroEncoder record(String name, List<Field> fields, Supplier<String> names) {
        List<AvroEncoder> parts =
                fields.stream().map(field -> of(field.type(), names)).toList();
        List<Map<String, Object>> schemas = IntStream.range(0, parts.size())
                .mapToObj(i -> object("name", fields.get(i).name(), "type", parts.get(i).schema))
                .toList();
        return new AvroEncoder(object("type", "record", "name", name, "fields", schemas), (value, out) -> {
            for (int i = 0; i < parts.size(); i++) {
                parts.get(i).write(((List<?>) value).get(i), out);
            }
        });
    }

    private static AvroEncoder container(Type type, Supplier<String> names) {
        if (type instanceof Type.Tuple tuple) {
            return record(
                    names.get(),
                    IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> new Field(
                                    tuple.names().isEmpty()
                                            ? "field_" + (i + 1)
                                            : tuple.names().get(i),
                                    tuple.fields().get(i)))
                            .toList(),
                    names);
        }
        if (type instanceof Type.Mapping map) {
            AvroEncoder values = of(map.value(), names);
            return list(object("type", "map", "values", values.schema), new AvroEncoder("entry", (entry, out) -> {
                out.writeBytes(ByteStrings.bytes(ValuePrinter.plain(map.key(), ((List<?>) entry).get(0))));
                values.write(((List<?>) entry).get(1), out);
            }));
        }
        AvroEncoder element = of(((Type.Array) type).element(), names);
        return list(object("type", "array", "items", element.schema), element);
    }

    /** A map's entries are laid out as an array's items are. */
    private static AvroEncoder list(Object schema, AvroEncoder element) {
        return new AvroEncoder(schema, (value, out) -> {
            out.writeArrayStart();
            out.setItemCount(((List<?>) value).size());
            for (Object item : (List<?>) value) {
                out.startItem();
                element.write(item, out);
            }
            out.writeArrayEnd();
        });
    }

    private static AvroEncoder scalar(Type type, Supplier<String> names) {
        if (type == Types.STRING || type == Types.UUID || type instanceof Type.Json) {
            Function<Object, String> text = ValuePrinter.text(type);
            return new AvroEncoder(
                    type == Types.UUID ? object("type", "string", "logicalType", "uuid") : "string",
                    (value, out) -> out.writeBytes(ByteStrings.bytes(text.apply(value))));
        }
        if (type == Types.BOOL) {
            return new AvroEncoder("boolean", (value, out) -> out.writeBoolean((Boolean) value));
        }
        if (type instanceof Type.Floating floating) {
            return floating.bits() == Float.SIZE
                    ? new AvroEncoder("float", (value, out) -> out.writeFloat(((Number) value).floatValue()))
                    : new AvroEncoder("double", (value, out) -> out.writeDouble(((Number) value).doubleValue()));
        }
        if (type instanceof Type.Decimal decimal) {
            return new AvroEncoder(
                    object(
                            "type",
                            "bytes",
                            "logicalType",
                            "decimal",
                            "precision",
                            decimal.precision(),
                            "scale",
                            decimal.scale()),
                    (value, out) -> out.writeBytes(BinaryTypes.fitted((BigDecimal) value, decimal)
                            .unscaledValue()
                            .toByteArray()));
        }
        if (type instanceof Type.Enumeration members) {
            List<Long> numbers = List.copyOf(members.members().keySet());
            return new AvroEncoder(
                    object(
                            "type",
                            "enum",
                            "name",
                            names.get(),
                            "symbols",
                            List.copyOf(members.members().values())),
                    (value, out) -> out.writeEnum(Collections.binarySearch(numbers, (Long) value)));
        }
        int width = BinaryTypes.width(type);
        if (type instanceof Type.FixedString || width > Long.BYTES) {
            RowBinaryEncoder encoder = RowBinaryEncoder.of(type);
            return new AvroEncoder(
                    object("type", "fixed", "name", names.get(), "size", width),
                    (value, out) -> out.writeFixed(encoder.bytes(value)));
        }
        return whole(type, width);
    }

    /** Avro writes an int as it writes a long. */
    private static AvroEncoder whole(Type type, int width) {
        Object schema = width < Integer.BYTES || type.equals(Types.INT32) ? "int" : "long";
        Type counted = type;
        if (Types.isDate(type)) {
            schema = object("type", "int", "logicalType", "date");
        } else if (type instanceof Type.DateTime64 moment) {
            int unit = Math.max(0, (moment.precision() - 1) / 3);
            schema = object(
                    "type",
                    "long",
                    "logicalType",
                    "timestamp-" + List.of("millis", "micros", "nanos").get(unit));
            counted = new Type.DateTime64(3 + 3 * unit, null);
        }
        ToLongFunction<Object> bits = RowBinaryEncoder.bits(counted);
        boolean mayOverflow = type.equals(Types.UINT64);
        return new AvroEncoder(schema, (value, out) -> {
            long number = bits.applyAsLong(value);
            if (mayOverflow && number < 0) {
                throw new QueryException(
                        VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                        "Avro's long cannot hold " + value + ". Cast the column to Decimal(20, 0) or String");
            }
            out.writeLong(number);
        });
    }

    /** A JSON object, from its keys and values in turn. */
    private static Map<String, Object> object(Object... parts) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < parts.length; i += 2) {
            object.put((String) parts[i], parts[i + 1]);
        }
        return object;
    }
}
