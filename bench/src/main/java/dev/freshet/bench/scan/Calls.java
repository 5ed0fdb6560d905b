package dev.freshet.bench.scan;

import static dev.freshet.bench.harness.Scatter.below;
import static dev.freshet.bench.harness.Scatter.skewed;
import static dev.freshet.bench.harness.Scatter.word;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table with a column of each kind of value, and the ways in which a function may be called on it. */
final class Calls {
    /** These are tried in turn for a function that has no line in calls.tsv. */
    private static final List<String> USUAL = List.of(
            "t",
            "s",
            "a",
            "mp",
            "f",
            "n",
            "n, k",
            "t, k",
            "s, 'tea'",
            "s, k",
            "a, k",
            "a, b",
            "fa, fb",
            "x -> x > k, a",
            "mp, 'red'",
            "mp, mp",
            "(x, y) -> y > k, mp",
            "s, ['tea', 'milk']",
            "s, 'tea', 'milk'",
            "pair",
            "pair, pair",
            "pair, k",
            "t64",
            "ip",
            "ip4",
            "u",
            "n, k, k",
            "a, a");

    private final List<String[]> rules;
    private final Set<String> common;

    Calls() throws IOException {
        rules = lines("calls.tsv").map(line -> line.split("\t", -1)).toList();
        common = lines("common.txt").flatMap(line -> Stream.of(line.split(" "))).collect(Collectors.toSet());
    }

    private static Stream<String> lines(String name) throws IOException {
        try (InputStream text = requireNonNull(Calls.class.getResourceAsStream(name))) {
            return new String(text.readAllBytes(), UTF_8).lines().filter(line -> !line.startsWith("#"));
        }
    }

    static String query(long rows) {
        return """
                SELECT number AS id, toUInt32(1 + %s) AS n, toInt64(%s) - 500000 AS i, toUInt8(1 + %s) AS k, (1 + %s) / 100 AS f, \
                (1 + %s) / 1000 AS r, toDecimal64(n, 2) AS m, toDateTime(1735689600 + number * 6) AS t, toDate(t) AS d, \
                fromUnixTimestamp64Milli(toInt64(1735689600000 + number * 6007)) AS t64, %s AS w, \
                concat('Green ', w, ' and ', %s, ' no. ', toString(%s)) AS s, \
                concat('https://www.shop', toString(%s), '.example.com/', w, '/', toString(n), '?ref=mail&page=', toString(k), '#top') AS url, \
                concat('{"name":"', w, '","n":', toString(n), ',"ok":true,"list":[1,2,', toString(k), ']}') AS j, \
                toString(n) AS digits, toString(t) AS stamp, toIPv4(toUInt32(n * 4093)) AS ip4, toString(ip4) AS ip, \
                toUUID(concat('123e4567-e89b-12d3-a456-', toString(100000000000 + number))) AS u, \
                [n %% 10, n %% 7, n %% 13, n %% 100, k] AS a, [k, n %% 3, n %% 11, n %% 17, 5] AS b, [f, r, 1.5] AS fa, [r, 2.5, f] AS fb, \
                [w, 'red', digits] AS words, map('red', n, w, n %% 7) AS mp, if(k = 3, NULL, n) AS o, (n, k) AS pair \
                FROM numbers(%d)""".formatted(
                        below(1_000_000, 1),
                        below(1_000_000, 2),
                        below(9, 3),
                        below(50_000, 4),
                        below(999, 5),
                        word(6, "tea", "coffee", "water", "juice", "cocoa"),
                        word(7, "milk", "lemon", "sugar", "honey"),
                        below(100_000, 8),
                        skewed(2000, 9),
                        rows);
    }

    /** The calls to try. There are none for a function whose time does not depend on the rows. */
    List<String> of(String function) {
        return rules.stream()
                .filter(rule -> function.matches(rule[0]))
                .findFirst()
                .map(rule -> Stream.of(rule).skip(1))
                .orElseGet(USUAL::stream)
                .map(arguments -> function + "(" + arguments + ")")
                .toList();
    }

    boolean isCommon(String function) {
        return common.contains(function);
    }
}
