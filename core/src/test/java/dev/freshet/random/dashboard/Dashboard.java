package dev.freshet.random.dashboard;

import dev.freshet.random.Dice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Writes a table of events, small tables to join, and views and queries on them. One dashboard has one type of time. */
final class Dashboard {
    private static final long DAY = 86_400;

    /** Within the ten days before each of these, Berlin, Sao Paulo or Lord Howe moves its clocks, or a type starts. */
    private static final List<String> PRESENTS = List.of(
            "2025-04-09T10:20:31Z",
            "2025-11-02T00:00:00Z",
            "2018-02-24T02:30:00Z",
            "2018-11-10T23:59:59Z",
            "1971-01-08T12:00:00Z");

    private final Dice dice;
    private final Instant now;
    private final String type;
    private final String zone;
    private final String settings;

    Dashboard(Dice dice) {
        this.dice = dice;
        now = Instant.parse(dice.pick(PRESENTS));
        zone = dice.pick("UTC", "UTC", "UTC", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe");
        String plain = dice.pick(
                "DateTime('$')", "DateTime('$')", "DateTime64(3, '$')", "DateTime", "DateTime64(6)", "Date", "Date32");
        type = dice.pick("$", "$", "Nullable($)").replace("$", plain.replace("$", zone));
        settings = "join_use_nulls = %s, group_by_use_nulls = %s".formatted(dice.below(2), dice.below(2))
                + (dice.percent(25) ? ", session_timezone = '" + zone + "'" : "");
    }

    Instant now() {
        return now;
    }

    /** The settings of its views and its queries. */
    String settings() {
        return settings;
    }

    private boolean hasHours() {
        return type.contains("Time");
    }

    List<String> tables() {
        return List.of(
                "CREATE TABLE events (id UInt32, t %s, k Nullable(UInt8), s String, u UInt32, v Nullable(Int32)) ORDER BY id"
                        .formatted(type),
                insert(0, 1500),
                "INSERT INTO events (id, t, k, u, v) SELECT 9000 + length(x), x, 1, 77, 1000 FROM (SELECT arrayJoin(%s) AS x)"
                        .formatted(extremes()),
                "CREATE TABLE kinds (k Nullable(UInt8), name String, rank Nullable(UInt8)) ORDER BY name",
                "INSERT INTO kinds VALUES (0, 'a', 1), (1, 'a', NULL), (1, 'b', 2), (1, 'b', 2), (NULL, 'b', 3), (9, '', 4)",
                "CREATE TABLE names ORDER BY name AS SELECT 'b' AS name, 'north' AS region",
                "CREATE TABLE nothing (k UInt8, name String, rank UInt8) ORDER BY k",
                "CREATE DICTIONARY regions (name String, region String) PRIMARY KEY name SOURCE(CLICKHOUSE(TABLE 'names')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)");
    }

    private String extremes() {
        if (type.contains("Date32")) {
            return "['1900-01-01', '1969-12-31', '2150-03-01', '2299-12-31']";
        } else if (type.contains("64")) {
            return "['1901-01-01 10:00:00', '1969-12-31 23:59:59', '2107-01-01 00:00:00', '2161-05-10 00:00:00', '2290-01-01 00:00:00']";
        }
        return hasHours() ? "['1970-01-02 00:00:00', '2106-02-06 00:00:00']" : "['1970-01-01', '2149-06-06']";
    }

    private String insert(int first, int rows) {
        return """
                INSERT INTO events SELECT number + %d AS n, if(n %% 97 = 0 AND %s, NULL, toDateTime64(%d - n * 7919 %% 1900 * 900, 3, 'UTC') \
                + toIntervalMillisecond([0, 0, -1000, 500, -1][n %% 5 + 1])), if(n %% 7 = 6, NULL, n %% 4), ['a', 'b', ''][n %% 3 + 1], \
                n * 31 %% 11, if(n %% 13 = 0, NULL, n %% 101 - 20) FROM numbers(%d)""".formatted(first, type.startsWith("Nullable"), now.getEpochSecond() / 900 * 900 + DAY, rows);
    }

    String write() {
        return dice.pick(
                insert(dice.between(2000, 8000), 20),
                "DELETE FROM events WHERE id % 50 = " + dice.below(50),
                "UPDATE events SET v = v + 7, k = 2 WHERE id % 60 = " + dice.below(60),
                "INSERT INTO kinds VALUES (%d, 'c', 5)".formatted(dice.below(4)));
    }

    String view() {
        String bucket = hasHours()
                ? dice.pick(
                        "toDate(t)",
                        "toDate(t)",
                        "toStartOfDay(t)",
                        "toStartOfHour(t)",
                        "toStartOfHour(t, 'UTC')",
                        "toStartOfMinute(t)",
                        "toDate(t, 'Europe/Berlin')",
                        "toStartOfInterval(t, INTERVAL 1 HOUR)")
                : dice.pick(
                        "t", "toDate(t)", "toStartOfMonth(t)", "toStartOfDay(t)", "toStartOfDay(t, 'Europe/Berlin')");
        String from = dice.pick(
                "events",
                "events",
                "events",
                "events",
                "events WHERE s != ''",
                "events WHERE t >= now() - INTERVAL 15 DAY",
                "events JOIN kinds ON events.k = kinds.k",
                "events LEFT JOIN kinds ON events.k = kinds.k");
        String keys = dice.percent(85) ? bucket + ", events.k, s" : dice.pick("events.k", "events.k, s");
        return "SELECT %s, count(), countIf(1), avg(v), min(v), max(v), uniqExact(u), quantileExact(v), argMax(u, id) FROM %s GROUP BY %s SETTINGS %s"
                .formatted(keys, from, keys, settings);
    }

    String query() {
        boolean joins = dice.percent(45);
        List<String> keys =
                dice.several(0, 2, () -> key(joins)).stream().distinct().toList();
        List<String> items = new ArrayList<>(keys);
        items.addAll(dice.several(1, 3, () -> aggregate(joins)));
        List<String> filter = dice.several(0, 2, this::bound);
        filter.addAll(dice.several(0, 1, () -> condition(joins)));
        return "SELECT " + String.join(", ", items) + " FROM " + (joins ? join() : "events")
                + (filter.isEmpty() ? "" : " WHERE " + String.join(" AND ", filter))
                + (keys.isEmpty()
                        ? ""
                        : " GROUP BY " + String.join(", ", keys)
                                + dice.pick(
                                        "",
                                        "",
                                        "",
                                        " WITH ROLLUP",
                                        " WITH CUBE",
                                        " WITH TOTALS",
                                        " HAVING count() > 30",
                                        " WITH TOTALS HAVING sum(v) > 1000"));
    }

    private String join() {
        String other = dice.pick(
                "kinds",
                "kinds",
                "kinds",
                "nothing",
                "(SELECT k, max(name) AS name, count() AS rank FROM kinds GROUP BY k)");
        String on = " ON events.k = d.k"
                + dice.pick("", "", "", " AND s = name", " AND rank > 1", " AND s != 'a'", " OR s = name");
        return dice.percent(20)
                ? other + " AS d " + dice.pick("INNER", "LEFT", "RIGHT", "RIGHT SEMI", "RIGHT ANTI", "RIGHT ANY")
                        + " JOIN events" + on
                : "events "
                        + dice.pick(
                                "INNER",
                                "INNER",
                                "LEFT",
                                "LEFT",
                                "LEFT ANY",
                                "INNER ANY",
                                "LEFT SEMI",
                                "LEFT ANTI",
                                "RIGHT",
                                "FULL")
                        + " JOIN " + other + " AS d" + on;
    }

    private String key(boolean joins) {
        if (joins && dice.percent(50)) {
            return dice.pick("name", "rank", "d.k", "concat(s, name)", "rank IS NULL");
        } else if (hasHours() && dice.percent(25)) {
            return dice.pick(
                    "toStartOfHour(t)",
                    "toHour(t)",
                    "toStartOfDay(t)",
                    "toDate(t, 'Europe/Berlin')",
                    "toStartOfInterval(t, INTERVAL %d SECOND)"
                            .formatted(dice.pick(List.of(60, 420, 3600, 25_200, 86_400))));
        }
        return dice.pick(
                "events.k",
                "s",
                "toDate(t)",
                "toStartOfMonth(t)",
                "toMonday(t)",
                "toYear(t)",
                "dictGet('regions', 'region', s)",
                "events.k IN (SELECT k FROM kinds)");
    }

    private String aggregate(boolean joins) {
        return joins && dice.percent(30)
                ? dice.pick(
                        "count(rank)",
                        "count(name)",
                        "max(name)",
                        "min(rank)",
                        "uniqExact(rank)",
                        "sumIf(v, rank > 1)",
                        "sumDistinct(rank)")
                : dice.pick(
                        "count()",
                        "countIf(1)",
                        "sum(v)",
                        "avg(v)",
                        "min(v)",
                        "max(v)",
                        "uniqExact(u)",
                        "quantileExact(v)",
                        "argMax(u, id)",
                        "uniqExact(s)",
                        "count(events.k)",
                        "max(toDate(t))",
                        "uniqExactIf(u, s = 'a')",
                        "countIf(" + bound() + ")");
    }

    private String condition(boolean joins) {
        return joins && dice.percent(50)
                ? dice.pick("name = ''", "rank IS NULL", "rank > events.k", "name = 'b' OR s = 'a'")
                : dice.pick(
                        "s != ''",
                        "s = 'a'",
                        "events.k = 77",
                        "events.k IS NULL",
                        "t >= now() - INTERVAL 15 DAY",
                        "events.k %s (SELECT k FROM %s)"
                                .formatted(dice.pick("IN", "NOT IN"), dice.pick("kinds", "nothing")),
                        "(events.k, s) NOT IN (SELECT k, name FROM kinds)",
                        dice.pick("", "NOT ") + "EXISTS (SELECT 1 FROM kinds AS x WHERE x.k = events.k)",
                        "events.k < (SELECT %s FROM kinds)".formatted(dice.pick("max(rank) - 2", "count()")),
                        "dictHas('regions', s)");
    }

    private String bound() {
        boolean isLower = dice.percent(60);
        int days = isLower ? dice.between(5, 18) : dice.between(-1, 9);
        long second = (now.getEpochSecond() / DAY - days) * DAY
                + dice.pick(List.of(0, 0, -3600, -7200, 7200, 10_800, 900 * dice.below(96)))
                + dice.pick(List.of(0, 0, -1));
        String value = dice.percent(8)
                ? dice.pick(
                        "toDate('1970-01-01')",
                        "toDate('2149-06-06')",
                        "toDate32('1950-01-01')",
                        "toDate32('2200-01-01')",
                        "toDateTime64('2107-01-01 00:00:00', 0, 'UTC')",
                        "toDateTime(0)")
                : dice.pick(
                        "now() - INTERVAL %d DAY".formatted(days),
                        "today() - " + days,
                        "toStartOfDay(now()) - INTERVAL %d DAY".formatted(days),
                        "toDateTime(%d)".formatted(second),
                        "toDateTime64(%d.5, 3)".formatted(second),
                        "toDate(toDateTime(%d))".formatted(second),
                        hasHours() ? Long.toString(second) : "yesterday()",
                        "'"
                                + Instant.ofEpochSecond(second)
                                        .toString()
                                        .replace('T', ' ')
                                        .substring(0, hasHours() ? 19 : 10)
                                + "'");
        String equality = dice.pick("", "=");
        return dice.percent(80)
                ? "t " + (isLower ? ">" : "<") + equality + " " + value
                : value + (isLower ? " <" : " >") + equality + " t";
    }
}
