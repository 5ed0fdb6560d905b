package dev.freshet.format.write;

import dev.freshet.block.ColumnVector;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Prints integers, decimals, dates and times from the longs of a block. It learns from the format's general printer whether they
 * are quoted, and leaves the rare values to it.
 */
final class DirectNumberPrinter implements CellPrinter {
    private static final int SECONDS_PER_DAY = 86_400;
    private static final long FIRST_DAY = Math.floorDiv(Ranges.FIRST_DATE_TIME64, SECONDS_PER_DAY);
    private static final long LAST_DAY = Ranges.LAST_DATE_TIME64 / SECONDS_PER_DAY;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

    private interface Digits {
        /** Returns false if the value is left to the general printer. */
        boolean print(long value, BinaryOutput out);
    }

    private final CellPrinter general;
    private final Digits digits;
    private final byte[] quote;

    private DirectNumberPrinter(CellPrinter general, Digits digits, byte[] quote) {
        this.general = general;
        this.digits = digits;
        this.quote = quote;
    }

    /** Gives the general printer itself for any other type, or if a setting has it spell a sample in another way. */
    static CellPrinter like(CellPrinter general, Type type) {
        Digits digits = digits(type.base()).orElse(null);
        if (digits == null) {
            return general;
        }
        ColumnVector sample = ColumnVector.ofLongs(type, new boolean[] {true}, new long[] {1});
        byte[] expected = general.bytes(sample);
        for (int quoteLength = 0; quoteLength <= 1; quoteLength++) {
            CellPrinter direct = new DirectNumberPrinter(general, digits, Arrays.copyOf(expected, quoteLength));
            if (Arrays.equals(direct.bytes(sample), expected)) {
                return direct;
            }
        }
        return general;
    }

    @Override
    public void print(ColumnVector column, int row, BinaryOutput out) {
        int start = out.size();
        out.append(quote);
        if (column instanceof ColumnVector.Longs longs && digits.print(longs.getLong(row), out)) {
            out.append(quote);
        } else {
            out.setSize(start);
            general.print(column, row, out);
        }
    }

    private static Optional<Digits> digits(Type type) {
        if (type instanceof Type.Int integer && integer.bits() <= Long.SIZE) {
            boolean isSigned = integer.signed();
            return Optional.of((value, out) -> (isSigned || value >= 0) && decimal(value, 0, out));
        }
        if (type instanceof Type.Decimal decimal && decimal.width() < POWERS_OF_TEN.length) {
            int scale = decimal.scale();
            return Optional.of((value, out) -> decimal(value, scale, out));
        }
        if (type instanceof Type.Moment moment) {
            return Optional.of(times(moment));
        }
        return Types.isDate(type) ? Optional.of(DirectNumberPrinter::date) : Optional.empty();
    }

    private static boolean decimal(long unscaled, int scale, BinaryOutput out) {
        if (unscaled == Long.MIN_VALUE) {
            return false;
        }
        if (unscaled < 0) {
            out.append('-');
        }
        long size = Math.abs(unscaled);
        long whole = scale == 0 ? size : size / POWERS_OF_TEN[scale];
        int length = 1;
        while (length < POWERS_OF_TEN.length && whole >= POWERS_OF_TEN[length]) {
            length++;
        }
        padded(whole, length, out);
        long fraction = size - whole * POWERS_OF_TEN[scale];
        if (fraction != 0) {
            int places = scale;
            for (; fraction % 10 == 0; fraction /= 10) {
                places--;
            }
            out.append('.');
            padded(fraction, places, out);
        }
        return true;
    }

    private static boolean date(long day, BinaryOutput out) {
        if (day < FIRST_DAY || day > LAST_DAY) {
            return false;
        }
        LocalDate date = LocalDate.ofEpochDay(day);
        padded(date.getYear(), 4, out);
        twoDigits('-', date.getMonthValue(), out);
        twoDigits('-', date.getDayOfMonth(), out);
        return true;
    }

    private static Digits times(Type.Moment type) {
        ZoneRules rules = type.effectiveZone().getRules();
        int precision = type.precision();
        int storedPlaces = precision > 6 ? 9 : 6;
        long ticksPerSecond = POWERS_OF_TEN[storedPlaces];
        return (ticks, out) -> {
            long second = Math.floorDiv(ticks, ticksPerSecond);
            long local = second + rules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds();
            if (!date(Math.floorDiv(local, SECONDS_PER_DAY), out)) {
                return false;
            }
            int time = Math.floorMod(local, SECONDS_PER_DAY);
            twoDigits(' ', time / 3600, out);
            twoDigits(':', time / 60 % 60, out);
            twoDigits(':', time % 60, out);
            if (precision > 0) {
                out.append('.');
                padded(Math.floorMod(ticks, ticksPerSecond) / POWERS_OF_TEN[storedPlaces - precision], precision, out);
            }
            return true;
        };
    }

    private static void twoDigits(char before, int number, BinaryOutput out) {
        out.fixed(before | ('0' + number / 10) << 8 | ('0' + number % 10) << 16, 3);
    }

    private static void padded(long number, int length, BinaryOutput out) {
        byte[] target = out.reserve(length);
        int start = out.size();
        long rest = number;
        for (int at = start + length - 1; at >= start; at--) {
            long higher = rest / 10;
            target[at] = (byte) ('0' + (rest - 10 * higher));
            rest = higher;
        }
        out.setSize(start + length);
    }
}
