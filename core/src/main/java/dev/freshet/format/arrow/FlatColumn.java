package dev.freshet.format.arrow;

import dev.freshet.format.codec.NumberDecoders;
import dev.freshet.format.codec.Row;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.FieldVector;

/** Reads the usual values of one batch's vector straight from its buffers. NULL and all else are left to {@link ArrowDecoder}. */
interface FlatColumn {
    FlatColumn NONE = (index, row) -> false;

    /** Adds the value to the row's current cell, or returns false. */
    boolean read(int index, Row row);

    /** The vector must have no dictionary, and must not change afterwards. The type is the one that its decoder gives it. */
    static FlatColumn of(FieldVector vector, Type type) {
        FlatColumn values = vector instanceof BaseVariableWidthVector && type.base() == Types.STRING
                ? strings(vector)
                : vector instanceof BaseFixedWidthVector fixed && !(vector instanceof DateMilliVector)
                        ? numbers(fixed, type.base())
                        : NONE;
        if (values == NONE || vector.getNullCount() == 0) {
            return values;
        }
        return (index, row) -> !vector.isNull(index) && values.read(index, row);
    }

    private static FlatColumn strings(FieldVector vector) {
        ByteBuffer offsets = view(vector.getOffsetBuffer());
        ByteBuffer data = view(vector.getDataBuffer());
        byte[] text = new byte[data.remaining()];
        data.get(text);
        return (index, row) -> {
            int start = offsets.getInt(index * Integer.BYTES);
            int end = offsets.getInt((index + 1) * Integer.BYTES);
            if (start < 0 || end < start || end > text.length) {
                return false;
            }
            row.append(text, start, end);
            return true;
        };
    }

    private static FlatColumn numbers(BaseFixedWidthVector vector, Type type) {
        NumberDecoders.Form form = NumberDecoders.form(type);
        if (form == null) {
            return NONE;
        }
        ByteBuffer data = view(vector.getDataBuffer());
        long mask = form.isSigned() ? -1 : -1L >>> (Long.SIZE - Byte.SIZE * vector.getTypeWidth());
        return switch (vector.getTypeWidth()) {
            case Byte.BYTES -> (index, row) -> form.offer(data.get(index) & mask, row);
            case Short.BYTES -> (index, row) -> form.offer(data.getShort(index * Short.BYTES) & mask, row);
            case Integer.BYTES -> (index, row) -> form.offer(data.getInt(index * Integer.BYTES) & mask, row);
            case Long.BYTES -> (index, row) -> form.offer(data.getLong(index * Long.BYTES), row);
            case 2 * Long.BYTES ->
                (index, row) -> {
                    long low = data.getLong(2 * index * Long.BYTES);
                    return data.getLong((2 * index + 1) * Long.BYTES) == low >> (Long.SIZE - 1) && form.offer(low, row);
                };
            default -> NONE;
        };
    }

    private static ByteBuffer view(ArrowBuf buffer) {
        return buffer.nioBuffer(0, Math.toIntExact(buffer.capacity())).order(ByteOrder.LITTLE_ENDIAN);
    }
}
