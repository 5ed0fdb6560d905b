package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryDecoder;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.BinaryTypes;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a format that a library parses. Each is turned into RowBinary, whose decoders check that a value fits its type. */
public abstract class TranscodedTable implements BinaryTable {
    private final Source source;
    private final BinaryOutput encoded = new BinaryOutput();
    private final BinaryInput in;
    private final List<Field> columns = new ArrayList<>();
    private final List<BinaryDecoder> decoders = new ArrayList<>();

    protected TranscodedTable(Source source, Cancellation cancellation) {
        this.source = source;
        in = new BinaryInput(InputStream.nullInputStream(), 0, 0, cancellation);
    }

    /** Moves to the next row, or returns false at the end. */
    protected abstract boolean advance() throws IOException;

    /** Writes a value of the current row. It is called for each column in turn. */
    protected abstract void write(int column, BinaryOutput out) throws IOException;

    /** Adds a value of the current row to its cell without the detour through RowBinary, or returns false. */
    protected boolean readDirectly(int column, Row row) {
        return false;
    }

    protected final void addColumn(String name, Type type) {
        columns.add(new Field(name, type));
        decoders.add(BinaryDecoder.rowBinary(type, in, false));
    }

    /** Fails if so many more bytes would take a row beyond its limit. Writers ask before they trust a length in the data. */
    public static int requireRoom(long bytes, BinaryOutput out) {
        if (bytes < 0 || bytes > Row.MAX_BYTES - out.size()) {
            throw new QueryException(
                    INCORRECT_DATA, "The row is longer than the limit of 16 MiB, or has a negative length");
        }
        return (int) bytes;
    }

    /** Writes the digits of a Decimal, without its point. */
    public static void decimal(BigInteger digits, Type.Decimal type, BinaryOutput out) {
        int width = BinaryTypes.width(type);
        if (digits.bitLength() >= Byte.SIZE * width) {
            throw new QueryException(
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A value has more digits than " + type + " holds");
        }
        if (width > Long.BYTES) {
            out.wide(digits);
        } else {
            out.fixed(digits.longValue(), width);
        }
    }

    /** The type of so many bytes. ClickHouse writes its widest values as such, so they are read as the wanted type if they fit that. */
    public static Type fixedBytes(int width, @Nullable Type wanted) {
        Type base = wanted == null ? null : wanted.base();
        boolean isWide = base == Types.IPV6 || (base instanceof Type.Int integer && integer.bits() > Long.SIZE);
        return base != null && isWide && BinaryTypes.width(base) == width ? base : new Type.FixedString(width);
    }

    /** The part of the wanted type that a part of a value will be read as, if there is one. */
    public static @Nullable Type part(@Nullable Type wanted, int index, String name) {
        Type layout = wanted == null ? null : BinaryTypes.layout(wanted.base());
        if (layout instanceof Type.Tuple tuple) {
            int place = tuple.names().contains(name) ? tuple.names().indexOf(name) : index;
            return place < tuple.fields().size() ? tuple.fields().get(place) : null;
        }
        return layout instanceof Type.Array array ? array.element() : null;
    }

    /** A library reports damage in exceptions of many kinds. */
    public static QueryException damaged(Source source, String format, Throwable failure) {
        return failure instanceof QueryException coded
                ? coded
                : new QueryException(
                        INCORRECT_DATA,
                        "%s is not %s, or is cut short or damaged".formatted(source.title(), format),
                        failure);
    }

    @Override
    public List<Field> columns() {
        return columns;
    }

    @Override
    public boolean next(Row row) {
        String column = null;
        try {
            if (!advance()) {
                return false;
            }
            for (int i = 0; i < columns.size(); i++) {
                column = columns.get(i).name();
                if (readDirectly(i, row)) {
                    row.endCell(Row.Kind.QUOTED);
                } else {
                    encoded.clear();
                    write(i, encoded);
                    in.readFrom(encoded);
                    decoders.get(i).readCell(row);
                }
            }
            return true;
        } catch (QueryException failure) {
            // A decoder's offset counts the bytes of RowBinary, which the user never saw.
            String reason = failure.reason().replaceFirst(" \\(at byte \\d+\\)$", "");
            throw BinaryTable.at(
                    "row " + row.line(), source, column, new QueryException(failure.code(), reason, failure));
        } catch (IOException | RuntimeException failure) {
            throw BinaryTable.at(
                    "row " + row.line(),
                    source,
                    column,
                    new QueryException(INCORRECT_DATA, "The data is cut short or damaged", failure));
        }
    }
}
