package dev.freshet.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.type.Ranges;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Time-zone shifts for use inside DuckDB. They use the JDK's rules, so queries, parsing and printing agree. */
final class Zones {
    private static final long MICROS = 1_000_000;
    private static final Map<Long, ZoneRules> RULES = new ConcurrentHashMap<>();

    private Zones() {}

    /** A number for the zone, which crosses into a Java function ten times as fast as its name would. */
    static long key(ZoneId zone) {
        long key = UUID.nameUUIDFromBytes(zone.getId().getBytes(UTF_8)).getMostSignificantBits() >>> 1;
        RULES.putIfAbsent(key, zone.getRules());
        return key;
    }

    static long toLocal(long micros, long zone) {
        Instant instant = Instant.ofEpochSecond(Math.floorDiv(micros, MICROS));
        return micros + requireNonNull(RULES.get(zone)).getOffset(instant).getTotalSeconds() * MICROS;
    }

    static long fromLocal(long micros, long zone) {
        LocalDateTime wallClock = LocalDateTime.ofEpochSecond(Math.floorDiv(micros, MICROS), 0, ZoneOffset.UTC);
        return Ranges.epochSecond(wallClock, requireNonNull(RULES.get(zone))) * MICROS + Math.floorMod(micros, MICROS);
    }
}
