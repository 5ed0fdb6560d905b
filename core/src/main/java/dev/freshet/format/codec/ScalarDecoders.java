package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.freshet.error.QueryException;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.Consumer;

/** Decodes binary scalars, and refuses bit patterns that are no value of their type. */
public final class ScalarDecoders {
    private static final HexFormat HEX = HexFormat.of();

    private ScalarDecoders() {}

    public static BinaryDecoder of(Type type, BinaryInput in, boolean nested) {
        if (type == Types.NOTHING) {
            return row -> {
                in.skip(1);
                return false;
            };
        }
        if (type == Types.STRING && !nested) {
            return row -> {
                in.string(row);
                return true;
            };
        }
        Consumer<Row> text = Types.isString(type) ? string(type, in, nested) : printed(printer(type, in));
        BinaryDecoder exact = row -> {
            if (nested) {
                row.append('"');
            }
            text.accept(row);
            if (nested) {
                row.append('"');
            }
            return true;
        };
        return nested ? exact : NumberDecoders.before(exact, type, in);
    }

    private static Consumer<Row> string(Type type, BinaryInput in, boolean escaped) {
        Row part = Row.binary();
        return row -> {
            int length = in.length(type instanceof Type.FixedString fixed ? fixed.length() : in.varying());
            if (!escaped) {
                in.copy(length, row);
                return;
            }
            part.reset(1);
            in.copy(length, part);
            byte[] stored = part.bytes();
            if (!EngineStrings.isPlain(stored, 0, length)) {
                stored = EngineStrings.encode(ByteStrings.of(stored, 0, length)).getBytes(UTF_8);
                length = stored.length;
            }
            for (int i = 0; i < length; i++) {
                int next = stored[i] & 0xFF;
                if (next < ' ' || next == '"' || next == '\\') {
                    row.appendAscii("\\u00" + HEX.toHexDigits((byte) next));
                } else {
                    row.append(next);
                }
            }
        };
    }

    private static Consumer<Row> printed(Consumer<StringBuilder> printer) {
        StringBuilder text = new StringBuilder();
        return row -> {
            text.setLength(0);
            printer.accept(text);
            row.appendAscii(text);
        };
    }

    private static Consumer<StringBuilder> printer(Type type, BinaryInput in) {
        int width = BinaryTypes.width(type);
        if (type instanceof Type.Int integer && width > Long.BYTES) {
            return out -> out.append(wide(in, integer.signed()));
        }
        if (type.equals(Types.UINT64)) {
            return out -> out.append(Long.toUnsignedString(in.unsigned(width)));
        }
        if (type == Types.IPV4 || (type instanceof Type.Int integer && !integer.signed())) {
            return out -> out.append(in.unsigned(width));
        }
        if (type instanceof Type.Floating) {
            return width == Float.BYTES
                    ? out -> out.append(NumberOutput.toString(Float.intBitsToFloat((int) in.signed(width)), true))
                    : out -> out.append(NumberOutput.toString(Double.longBitsToDouble(in.signed(width)), true));
        }
        if (type instanceof Type.Decimal decimal) {
            return out -> out.append(decimal(decimal, in).toPlainString());
        }
        if (type instanceof Type.Enumeration enumeration) {
            return out -> out.append(member(enumeration, in));
        }
        if (Types.isTemporal(type)) {
            return type instanceof Type.Moment moment ? moment(moment, in) : date(type, in);
        }
        if (type == Types.IPV6) {
            return out -> out.append(new BigInteger(
                    1,
                    ByteBuffer.allocate(width)
                            .putLong(Long.reverseBytes(in.signed(Long.BYTES)))
                            .putLong(Long.reverseBytes(in.signed(Long.BYTES)))
                            .array()));
        }
        if (type == Types.UUID) {
            return out -> out.append(new UUID(in.signed(Long.BYTES), in.signed(Long.BYTES)));
        }
        return type == Types.BOOL ? out -> out.append(in.next() == 0 ? '0' : '1') : out -> out.append(in.signed(width));
    }

    private static BigInteger wide(BinaryInput in, boolean signed) {
        long low = in.signed(Long.BYTES);
        byte[] bytes = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(in.signed(Long.BYTES))
                .putLong(low)
                .array();
        return signed ? new BigInteger(bytes) : new BigInteger(1, bytes);
    }

    private static BigDecimal decimal(Type.Decimal type, BinaryInput in) {
        int width = BinaryTypes.width(type);
        BigDecimal value = width > Long.BYTES
                ? new BigDecimal(wide(in, true), type.scale())
                : BigDecimal.valueOf(in.signed(width), type.scale());
        if (value.precision() > type.width()) {
            throw outOfRange(value.toPlainString(), type, in);
        }
        return value;
    }

    private static long member(Type.Enumeration type, BinaryInput in) {
        long number = in.signed(BinaryTypes.width(type));
        if (!type.members().containsKey(number)) {
            throw in.failure(UNKNOWN_ELEMENT_OF_ENUM, "There is no element " + number + " in " + type);
        }
        return number;
    }

    private static Consumer<StringBuilder> date(Type type, BinaryInput in) {
        ValuePrinter.Printer printer = ValuePrinter.plainPrinter(type);
        return out -> {
            LocalDate date = LocalDate.ofEpochDay(type == Types.DATE ? in.unsigned(2) : in.signed(4));
            if (!Ranges.holds(date, type)) {
                throw outOfRange(date, type, in);
            }
            printer.print(date, out);
        };
    }

    private static Consumer<StringBuilder> moment(Type.Moment type, BinaryInput in) {
        ValuePrinter.Printer printer = ValuePrinter.plainPrinter(type.withZone(null));
        long perSecond = BinaryTypes.ticksPerSecond(type);
        return out -> {
            long ticks = type instanceof Type.DateTime ? in.unsigned(4) : in.signed(8);
            long seconds = Math.floorDiv(ticks, perSecond);
            if (!Ranges.holdsSecond(seconds, type)) {
                throw outOfRange(ticks, type, in);
            }
            printer.print(
                    Instant.ofEpochSecond(seconds, Math.floorMod(ticks, perSecond) * (1_000_000_000 / perSecond)), out);
        };
    }

    private static QueryException outOfRange(Object value, Type type, BinaryInput in) {
        return in.failure(
                VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The value " + value + " is outside the range of " + type);
    }
}
