package dev.freshet.function.cast;

import java.time.Instant;
import java.time.LocalDate;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A zone's offsets from 1900 to 2300 as a table, in which a lookup takes a few nanoseconds. Times and offsets are in microseconds. */
final class ZoneOffsets {
    /** Stands for an offset that the zone's rules must be asked for. */
    static final long UNSTEADY = Long.MIN_VALUE;

    private static final long MICROS = 1_000_000;
    private static final long FIRST = LocalDate.of(1900, 1, 1).toEpochDay() * 86_400 * MICROS;
    private static final long END = LocalDate.of(2300, 1, 1).toEpochDay() * 86_400 * MICROS;

    /** No offset, no change of one and no bucket of hours is longer than a day, so together they stay within this. */
    private static final long MARGIN = 3 * 86_400 * MICROS;

    /** Time is cut into spans of 2^42 microseconds, or 51 days, of which few have more than one change. */
    private static final int SPAN_BITS = 42;

    private final ZoneRules rules;

    /** The start of each period that has one offset, and then the end of the last. */
    private final long[] starts;

    private final long[] offsets;

    /** For each span, the period in which it starts. */
    private final int[] periods = new int[(int) ((END - FIRST) >> SPAN_BITS) + 1];

    ZoneOffsets(ZoneRules rules) {
        this.rules = rules;
        LongStream changes = Stream.iterate(
                        rules.nextTransition(instant(FIRST)),
                        change -> change != null && change.toEpochSecond() * MICROS < END,
                        change -> rules.nextTransition(change.getInstant()))
                .mapToLong(change -> change.toEpochSecond() * MICROS);
        starts = LongStream.concat(LongStream.concat(LongStream.of(FIRST), changes), LongStream.of(END))
                .toArray();
        offsets = Arrays.stream(starts).map(this::byRules).toArray();
        for (int span = 1; span < periods.length; span++) {
            periods[span] = period(FIRST + ((long) span << SPAN_BITS), periods[span - 1]);
        }
    }

    ZoneRules rules() {
        return rules;
    }

    private static Instant instant(long time) {
        return Instant.ofEpochSecond(Math.floorDiv(time, MICROS));
    }

    private long byRules(long time) {
        return rules.getOffset(instant(time)).getTotalSeconds() * MICROS;
    }

    private int period(long time, int earliest) {
        int period = earliest;
        while (starts[period + 1] <= time) {
            period++;
        }
        return period;
    }

    private int period(long time) {
        return period(time, periods[(int) ((time - FIRST) >> SPAN_BITS)]);
    }

    /** Turns instants into wall clocks. Neighbouring rows mostly lie in one period, so that of the last is tried first. */
    void toLocal(long[] times) {
        long start = 0;
        long end = 0;
        long offset = 0;
        for (int row = 0; row < times.length; row++) {
            long time = times[row];
            if (time >= start && time < end) {
                times[row] = time + offset;
            } else if (time < FIRST || time >= END) {
                times[row] = time + byRules(time);
            } else {
                int period = period(time);
                start = starts[period];
                end = starts[period + 1];
                offset = offsets[period];
                times[row] = time + offset;
            }
        }
    }

    /** Whether each offset since 1970, and each time at which it changes, is a multiple of the step. */
    boolean isAligned(long step) {
        return IntStream.range(period(0), starts.length - 1)
                .allMatch(period -> offsets[period] % step == 0 && (starts[period] <= 0 || starts[period] % step == 0));
    }

    /** The offset if it holds for days around the time, which may then as well be an instant as a wall clock. Otherwise {@link #UNSTEADY}. */
    long around(long time) {
        if (time < FIRST || time >= END) {
            return UNSTEADY;
        }
        int period = period(time);
        return time - starts[period] > MARGIN && starts[period + 1] - time > MARGIN ? offsets[period] : UNSTEADY;
    }
}
