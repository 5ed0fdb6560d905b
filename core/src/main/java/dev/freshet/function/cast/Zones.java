package dev.freshet.function.cast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.type.Ranges;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Time-zone shifts for use inside DuckDB. They use the JDK's rules, so queries, parsing and printing agree. */
public final class Zones {
    private static final long MICROS = 1_000_000;
    private static final Map<Long, ZoneRules> RULES = new ConcurrentHashMap<>();

    private Zones() {}

    /** A number for the zone, which crosses into a Java function ten times as fast as its name would. */
    public static long key(ZoneId zone) {
        long key = UUID.nameUUIDFromBytes(zone.getId().getBytes(UTF_8)).getMostSignificantBits() >>> 1;
        RULES.putIfAbsent(key, zone.getRules());
        return key;
    }

    static long toLocal(long micros, long zone) {
        Instant instant = Instant.ofEpochSecond(Math.floorDiv(micros, MICROS));
        return micros + requireNonNull(RULES.get(zone)).getOffset(instant).getTotalSeconds() * MICROS;
    }

    /** The first instant at which the zone's clock shows this time or a later one. */
    static long firstAt(long micros, long zone) {
        return firstAt(wallClock(micros), null, requireNonNull(RULES.get(zone))) * MICROS;
    }

    /** The start of the instant's bucket of so many hours from midnight. The two runs of a repeated hour are two hours. */
    static long startOfHours(long micros, long hours, long zone) {
        ZoneRules rules = requireNonNull(RULES.get(zone));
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

    static long fromLocal(long micros, long zone) {
        return Ranges.epochSecond(wallClock(micros), requireNonNull(RULES.get(zone))) * MICROS
                + Math.floorMod(micros, MICROS);
    }
}
