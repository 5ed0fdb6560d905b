package dev.freshet.format.codec;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.ColumnVector;
import dev.freshet.type.ByteScans;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.function.ToLongFunction;

/** Gives the bits that binary formats have for values of at most eight bytes, straight from a block's primitives. */
public final class CellBits {
    private final ToLongFunction<Object> boxed;
    private final boolean isNarrowFloat;

    /** A block's numbers beyond these bounds go the boxed way, which refuses those that the type cannot hold. */
    private final long min;

    private final long max;

    /** How many of a block's ticks make one of the format's. */
    private final long divisor;

    /** The column of a DateTime64 may have a lower precision than the type, as long as both count in microseconds or both in nanoseconds. */
    public CellBits(Type type) {
        boxed = RowBinaryEncoder.bits(type);
        isNarrowFloat = type.equals(Types.FLOAT32);
        if (type instanceof Type.Moment moment) {
            long ticksPerSecond = moment.precision() > 6 ? 1_000_000_000 : 1_000_000;
            min = Ranges.firstSecond(moment) * ticksPerSecond;
            max = Ranges.lastSecond(moment) * ticksPerSecond;
            divisor = ticksPerSecond / BinaryTypes.ticksPerSecond(moment);
            return;
        }
        divisor = 1;
        if (type instanceof Type.Decimal decimal) {
            max = BigInteger.TEN.pow(decimal.width()).longValueExact() - 1;
            min = -max;
        } else {
            min = Types.isDate(type) ? Ranges.firstDate(type).toEpochDay() : Long.MIN_VALUE;
            max = Types.isDate(type) ? Ranges.lastDate(type).toEpochDay() : Long.MAX_VALUE;
        }
    }

    public static boolean serves(Type type) {
        boolean isScalar = type instanceof Type.Int
                || type instanceof Type.Floating
                || type instanceof Type.Decimal
                || type instanceof Type.Moment
                || type instanceof Type.Enumeration
                || type instanceof Type.Interval
                || type == Types.DATE
                || type == Types.DATE32
                || type == Types.BOOL
                || type == Types.IPV4;
        return isScalar && BinaryTypes.width(type) <= Long.BYTES;
    }

    /** Appends so many bytes for each row from the first up to the end. None may be NULL. */
    public void write(ColumnVector column, int first, int end, int width, BinaryOutput out) {
        byte[] bytes = out.reserve((end - first) * width + Long.BYTES);
        int at = out.size();
        for (int row = first; row < end; row++, at += width) {
            ByteScans.WORDS.set(bytes, at, of(column, row));
        }
        out.setSize(at);
    }

    /** The value must not be NULL. */
    public long of(ColumnVector column, int row) {
        if (column instanceof ColumnVector.Longs longs && !column.isNull(row)) {
            long value = longs.getLong(row);
            if (value >= min && value <= max) {
                return divisor == 1 ? value : Math.floorDiv(value, divisor);
            }
        } else if (column instanceof ColumnVector.Doubles doubles && !column.isNull(row)) {
            double value = doubles.getDouble(row);
            return isNarrowFloat ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        }
        return boxed.applyAsLong(requireNonNull(column.get(row)));
    }
}
