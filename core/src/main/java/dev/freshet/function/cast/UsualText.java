package dev.freshet.function.cast;

import dev.freshet.block.PackedStrings;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Addresses;
import dev.freshet.type.FastFieldParser;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads the text that nearly all values of a type have, as the readers of files do. Any other text gives NULL, and is left to the exact parsers. */
public final class UsualText {
    private static final List<Class<?>> TEXT_AND_TYPE = List.of(String.class, String.class);
    private static final JavaFunction NUMBER =
            JavaFunction.ofKernel("usual_number", Long.class, TEXT_AND_TYPE, chunk -> chunk.give(read(chunk)));
    private static final JavaFunction FLOAT =
            JavaFunction.ofKernel("usual_float", Double.class, TEXT_AND_TYPE, chunk -> {
                long[] bits = read(chunk);
                double[] values = new double[bits.length];
                Arrays.setAll(values, row -> Double.longBitsToDouble(bits[row]));
                chunk.give(values);
            });
    private static final JavaFunction ISO_TIME = JavaFunction.ofKernel(
            "usual_time", LocalDateTime.class, List.of(String.class, Long.class, Long.class), UsualText::isoTimes);

    static final List<JavaFunction> CALLBACKS = List.of(NUMBER, FLOAT, ISO_TIME);

    private static final int CLOCK_LENGTH = 19;
    private static final int OFFSET_LENGTH = 6;
    private static final int MAX_PLACES = 6;
    private static final int MAX_OFFSET_HOURS = 14;
    private static final long MINUTE = 60_000_000;

    /** Nearer to 1970 than this, an offset can take a time out of its type's range. */
    private static final long FIRST_SAFE_TIME = 2 * 24 * 60 * MINUTE;

    private static final FastFieldParser CLOCK =
            FastFieldParser.of(new Type.DateTime64(MAX_PLACES, null)).orElseThrow();

    private UsualText() {}

    /** Gives nothing for a type that has no such reader. */
    static Optional<Primitive> of(Term text, Type type) {
        if (type == Types.IPV4 || FastFieldParser.of(type).isPresent()) {
            JavaFunction reader = Types.isFloat(type) ? FLOAT : NUMBER;
            return Optional.of(FieldConversions.fromUsual(
                            Term.of(Types.INT64, Primitive.call(reader.name(), text, type.toString())), type)
                    .value());
        }
        return Optional.empty();
    }

    /** Reads ISO 8601 with all its parts, a fraction of any length, and perhaps Z or an offset such as +02:00. */
    public static Optional<Term> isoTime(Term text, Type.Moment type) {
        return type.precision() > MAX_PLACES
                ? Optional.empty()
                : Optional.of(ISO_TIME.on(type, text, Zones.key(type.effectiveZone()), type.precision()));
    }

    private static long[] read(Kernel.Chunk chunk) {
        Type type = CastCallbacks.type(chunk.constantString(1));
        FastFieldParser parser = type == Types.IPV4
                ? UsualText::address
                : FastFieldParser.of(type).orElseThrow();
        PackedStrings texts = chunk.strings(0);
        long[] values = new long[chunk.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = texts.start(row) == texts.end(row)
                    ? FastFieldParser.UNUSUAL
                    : parser.read(texts.bytes(), texts.start(row), texts.end(row));
            if (values[row] == FastFieldParser.UNUSUAL) {
                chunk.giveNull(row);
            }
        }
        return values;
    }

    private static long address(byte[] text, int start, int end) {
        long address = Addresses.version4(text, start, end);
        return address < 0 ? FastFieldParser.UNUSUAL : address;
    }

    private static void isoTimes(Kernel.Chunk chunk) {
        ZoneOffsets zone = Zones.zone(chunk);
        int places = (int) chunk.constantLong(2);
        long[] times = JavaFunction.each(chunk, (text, start, end) -> isoTime(text, start, end, places, zone));
        for (int row = 0; row < times.length; row++) {
            if (times[row] == FastFieldParser.UNUSUAL) {
                chunk.giveNull(row);
            }
        }
        chunk.give(times);
    }

    private static long isoTime(byte[] text, int start, int end, int places, ZoneOffsets zone) {
        int point = start + CLOCK_LENGTH;
        int after = point;
        if (point + 1 < end && text[point] == '.' && isDigit(text[point + 1])) {
            after++;
            while (after < end && isDigit(text[after])) {
                after++;
            }
        }
        long local = point > end || !isDigit(text[point - 1])
                ? FastFieldParser.UNUSUAL
                : CLOCK.read(text, start, places == 0 ? point : Math.min(after, point + 1 + places));
        if (local < FIRST_SAFE_TIME) {
            return FastFieldParser.UNUSUAL;
        }
        long offset = after == end ? zone.around(local) : offset(text, after, end);
        return offset == ZoneOffsets.UNSTEADY ? FastFieldParser.UNUSUAL : local - offset;
    }

    private static long offset(byte[] text, int at, int end) {
        if (end - at == 1 && text[at] == 'Z') {
            return 0;
        } else if (end - at != OFFSET_LENGTH || (text[at] != '+' && text[at] != '-') || text[at + 3] != ':') {
            return ZoneOffsets.UNSTEADY;
        }
        int hours = twoDigits(text, at + 1);
        int minutes = twoDigits(text, at + 4);
        return hours > MAX_OFFSET_HOURS || minutes >= 60
                ? ZoneOffsets.UNSTEADY
                : (text[at] == '-' ? -1 : 1) * (hours * 60L + minutes) * MINUTE;
    }

    /** Anything but two digits gives a number that is too large. */
    private static int twoDigits(byte[] text, int at) {
        return isDigit(text[at]) && isDigit(text[at + 1]) ? (text[at] - '0') * 10 + text[at + 1] - '0' : 100;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
