package dev.freshet.function.cast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.type.Ranges;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Time-zone shifts for use inside DuckDB. They use the JDK's rules, so queries, parsing and printing agree. */
public final class Zones {
    private static final long MICROS = 1_000_000;
    private static final long HOUR = 3600 * MICROS;
    private static final long DAY = 24 * HOUR;

    private static final Map<Long, ZoneOffsets> TABLES = new ConcurrentHashMap<>();
    private static final List<Class<?>> TIME_AND_ZONE = List.of(LocalDateTime.class, Long.class);

    /** Each takes a time and a zone's {@link #key}. */
    static final JavaFunction TO_LOCAL =
            JavaFunction.ofKernel("to_local", LocalDateTime.class, TIME_AND_ZONE, chunk -> chunk.give(toLocal(chunk)));

    static final JavaFunction LOCAL_DAY =
            JavaFunction.ofKernel("local_day", LocalDate.class, TIME_AND_ZONE, Zones::localDay);
    static final JavaFunction FROM_LOCAL =
            JavaFunction.ofKernel("from_local", LocalDateTime.class, TIME_AND_ZONE, chunk -> fromLocal(chunk, false));

    /** Gives the first instant at which the zone's clock shows this time or a later one. */
    static final JavaFunction FIRST_AT =
            JavaFunction.ofKernel("first_at", LocalDateTime.class, TIME_AND_ZONE, chunk -> fromLocal(chunk, true));

    /** Gives the start of the instant's bucket of so many hours from midnight, which is a third argument. */
    public static final JavaFunction START_OF_HOURS = JavaFunction.ofKernel(
            "start_of_hours",
            LocalDateTime.class,
            List.of(LocalDateTime.class, Long.class, Long.class),
            Zones::startOfHours);

    static final List<JavaFunction> CALLBACKS = List.of(TO_LOCAL, LOCAL_DAY, FROM_LOCAL, FIRST_AT, START_OF_HOURS);

    private Zones() {}

    /** A number for the zone, which DuckDB repeats for each row more quickly than it would a name. */
    public static long key(ZoneId zone) {
        long key = UUID.nameUUIDFromBytes(zone.getId().getBytes(UTF_8)).getMostSignificantBits() >>> 1;
        TABLES.computeIfAbsent(key, unused -> new ZoneOffsets(zone.getRules()));
        return key;
    }

    /** Whether the zone's hours since 1970 all start where a quarter of an hour does in UTC. */
    public static boolean keepsQuarterHours(ZoneId zone) {
        return requireNonNull(TABLES.get(key(zone))).isAligned(HOUR / 4);
    }

    /** The zone that a kernel's second argument names. */
    static ZoneOffsets zone(Kernel.Chunk chunk) {
        return requireNonNull(TABLES.get(chunk.constantLong(1)));
    }

    private static long[] toLocal(Kernel.Chunk chunk) {
        long[] times = chunk.longs(0);
        zone(chunk).toLocal(times);
        return times;
    }

    private static void localDay(Kernel.Chunk chunk) {
        long[] times = toLocal(chunk);
        for (int row = 0; row < times.length; row++) {
            times[row] = Math.floorDiv(times[row], DAY);
        }
        chunk.give(times);
    }

    private static void fromLocal(Kernel.Chunk chunk, boolean takesFirst) {
        ZoneOffsets zone = zone(chunk);
        long[] times = chunk.longs(0);
        for (int row = 0; row < times.length; row++) {
            long time = times[row];
            long offset = zone.around(time);
            if (offset != ZoneOffsets.UNSTEADY) {
                times[row] = time - offset;
            } else {
                long second = takesFirst
                        ? firstAt(wallClock(time), null, zone.rules())
                        : Ranges.epochSecond(wallClock(time), zone.rules());
                times[row] = second * MICROS + Math.floorMod(time, MICROS);
            }
        }
        chunk.give(times);
    }

    private static void startOfHours(Kernel.Chunk chunk) {
        ZoneOffsets zone = zone(chunk);
        long hours = Math.min(chunk.constantLong(2), DAY / HOUR);
        long[] times = chunk.longs(0);
        for (int row = 0; row < times.length; row++) {
            long offset = zone.around(times[row]);
            long sinceMidnight = Math.floorMod(times[row] + offset, DAY);
            times[row] = offset == ZoneOffsets.UNSTEADY
                    ? startOfHours(times[row], hours, zone.rules())
                    : times[row] - (hours == 1 ? sinceMidnight % HOUR : sinceMidnight % (hours * HOUR));
        }
        chunk.give(times);
    }

    /** The two runs of a repeated hour are two hours. */
    private static long startOfHours(long micros, long hours, ZoneRules rules) {
        long second = Math.floorDiv(micros, MICROS);
        ZoneOffset offset = rules.getOffset(Instant.ofEpochSecond(second));
        LocalDateTime local = LocalDateTime.ofEpochSecond(second, 0, offset);
        LocalDateTime start = local.toLocalDate().atTime((int) (local.getHour() / hours * hours), 0);
        return firstAt(start, hours == 1 ? offset : null, rules) * MICROS;
    }

    private static long firstAt(LocalDateTime local, @Nullable ZoneOffset preferred, ZoneRules rules) {
        ZoneOffsetTransition shift = rules.getTransition(local);
        if (shift == null) {
            return local.toEpochSecond(rules.getOffset(local));
        }
        return shift.isGap()
                ? shift.toEpochSecond()
                : local.toEpochSecond(
                        shift.getOffsetAfter().equals(preferred) ? shift.getOffsetAfter() : shift.getOffsetBefore());
    }

    /** Whether all the zone's offsets since 1970 are multiples of this many seconds. */
    public static boolean isAligned(ZoneId zone, int seconds) {
        ZoneRules rules = zone.getRules();
        return rules.getOffset(Instant.EPOCH).getTotalSeconds() % seconds == 0
                && rules.getTransitions().stream()
                        .allMatch(shift -> shift.toEpochSecond() < 0
                                || shift.getOffsetAfter().getTotalSeconds() % seconds == 0);
    }

    private static LocalDateTime wallClock(long micros) {
        return LocalDateTime.ofEpochSecond(Math.floorDiv(micros, MICROS), 0, ZoneOffset.UTC);
    }
}
