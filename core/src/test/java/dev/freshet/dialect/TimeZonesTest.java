package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Result;
import dev.freshet.Session;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Days and buckets around every change of every zone's clocks since 1970, against java.time. */
class TimeZonesTest {
    private static final Instant FIRST = Instant.parse("1970-01-05T00:00:00Z");
    private static final Instant LAST = Instant.parse("2030-01-01T00:00:00Z");
    private static final List<Integer> DISTANCES = List.of(-86_400, -1, 0, 1700, 12 * 3600);

    @Test
    void daysAndHoursStartWhenTheClockFirstShowsThem() {
        Set<ZoneRules> seen = new HashSet<>();
        try (Freshet db = Freshet.temporary();
                Session session = db.session()) {
            for (String name : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
                if (seen.add(ZoneId.of(name).getRules())) {
                    check(session, ZoneId.of(name));
                }
            }
        }
    }

    private static void check(Session session, ZoneId zone) {
        List<Long> changes = new ArrayList<>();
        for (ZoneOffsetTransition next = zone.getRules().nextTransition(FIRST);
                next != null && next.getInstant().isBefore(LAST);
                next = zone.getRules().nextTransition(next.getInstant())) {
            changes.add(next.toEpochSecond());
        }
        Result result = session.execute("""
                SELECT toDateTime(arrayJoin(CAST('%s' AS Array(Int64))) + arrayJoin(%s), '%s') AS t, toDate(t), toStartOfDay(t),
                    toDateTime(toDate(t), '%3$s'), toStartOfHour(t), toStartOfInterval(t, INTERVAL 2 HOUR), toDate(toStartOfDay(t) + INTERVAL 1 DAY)
                """.formatted(changes, DISTANCES, zone));
        assertThat(result.size()).isEqualTo(changes.size() * DISTANCES.size());
        for (List<Object> row : result.rows()) {
            ZonedDateTime time = ((Instant) row.get(0)).atZone(zone);
            LocalDate day = time.toLocalDate();
            Instant midnight = day.atStartOfDay(zone).toInstant();

            List<Object> expected = List.of(
                    time.toInstant(),
                    day,
                    midnight,
                    midnight,
                    start(day.atTime(time.getHour(), 0), zone, time.getOffset()),
                    start(day.atTime(time.getHour() / 2 * 2, 0), zone, null),
                    day.plusDays(1).atStartOfDay(zone).toLocalDate());
            if (!row.equals(expected)) {
                assertThat(row).as("%s", time).isEqualTo(expected);
            }
        }
    }

    /** java.time moves a skipped time on by the whole gap, and a bucket starts where the gap ends. */
    private static Instant start(LocalDateTime clock, ZoneId zone, ZoneOffset preferred) {
        ZoneOffsetTransition change = zone.getRules().getTransition(clock);
        return change != null && change.isGap()
                ? change.getInstant()
                : ZonedDateTime.ofLocal(clock, zone, preferred).toInstant();
    }
}
