package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.type.Type;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Turns binary values into {@link EngineText} as it reads them, so that a row's limit bounds the memory for any value. */
@FunctionalInterface
public interface BinaryDecoder {
    /** Adds the next value to the row's current cell, or returns false for NULL. */
    boolean read(Row row);

    /** A decoder of RowBinary. A nested value is part of a composite, and so is written as JSON. */
    static BinaryDecoder rowBinary(Type given, BinaryInput in, boolean nested) {
        Type type = BinaryTypes.layout(given.plain());
        if (type instanceof Type.OrNull nullable) {
            BinaryDecoder inner = rowBinary(nullable.inner(), in, nested);
            return row -> !in.flag("NULL") && inner.read(row);
        }
        if (type instanceof Type.Array array) {
            return array(in::varying, rowBinary(array.element(), in, true));
        }
        if (type instanceof Type.Tuple tuple) {
            return tuple(tuple.fields().stream()
                    .map(field -> rowBinary(field, in, true))
                    .toList());
        }
        return ScalarDecoders.of(type, in, nested);
    }

    static BinaryDecoder array(LongSupplier lengths, BinaryDecoder element) {
        return row -> {
            long length = lengths.getAsLong();
            if (length > Row.MAX_BYTES) {
                throw new QueryException(
                        TOO_LARGE_ARRAY_SIZE,
                        "An array of " + length + " elements is longer than a row's limit of 16 MiB");
            }
            row.append('[');
            for (int i = 0; i < length; i++) {
                if (i > 0) {
                    row.append(',');
                }
                element.readPart(row);
            }
            row.append(']');
            return true;
        };
    }

    static BinaryDecoder tuple(List<BinaryDecoder> fields) {
        List<String> keys = IntStream.range(0, fields.size())
                .mapToObj(i -> (i == 0 ? "{\"" : ",\"") + SqlTypes.field(i) + "\":")
                .toList();
        return row -> {
            for (int i = 0; i < keys.size(); i++) {
                row.appendAscii(keys.get(i));
                fields.get(i).readPart(row);
            }
            row.append(keys.isEmpty() ? '0' : '}');
            return true;
        };
    }

    default void readCell(Row row) {
        row.endCell(read(row) ? Row.Kind.QUOTED : Row.Kind.NULL);
    }

    private void readPart(Row row) {
        if (!read(row)) {
            row.appendAscii("null");
        }
    }
}
