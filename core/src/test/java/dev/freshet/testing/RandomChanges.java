package dev.freshet.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Random statements that change the table {@code t}. Values come from small ranges, so that rows repeat, groups empty and
 * return, and extremes are lost. Floats are quarters, whose sums are exact in any order.
 */
public final class RandomChanges {
    public static final String CREATE_TABLE = """
            CREATE TABLE t (
                id UInt32, ts DateTime, shop LowCardinality(String), city Nullable(String), floor Nullable(Int8), qty Int32,
                big UInt64, price Decimal(10, 2), tip Nullable(Int64), weight Float64
            ) ENGINE = MergeTree ORDER BY id""";

    private static final List<String> COLUMNS =
            List.of("id", "ts", "shop", "city", "floor", "qty", "big", "price", "tip", "weight");

    /** On the last three, clocks change in Lord Howe and Santiago, in Cairo, and in Santiago again. */
    private static final String[] DAYS = {"2025-03-01", "2025-04-05", "2025-04-24", "2025-09-07"};

    private final Random random;

    public RandomChanges(long seed) {
        random = new Random(seed);
    }

    /** An INSERT, UPDATE or DELETE. */
    public String next() {
        return switch (random.nextInt(10)) {
            case 0, 1, 2 -> insert(1 + random.nextInt(12));
            case 3 -> "INSERT INTO t SELECT * FROM t WHERE " + condition() + " ORDER BY ALL LIMIT 10";
            case 4, 5 -> "UPDATE t SET " + assignments() + " WHERE " + condition();
            case 6 ->
                "ALTER TABLE t UPDATE %s WHERE %s, DELETE WHERE %s".formatted(assignments(), condition(), condition());
            case 7 -> "UPDATE t SET qty = -qty, price = price + 1 WHERE " + condition();
            default -> "DELETE FROM t WHERE " + condition();
        };
    }

    public String insert(int rows) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < rows; i++) {
            values.add(
                    i > 0 && random.nextInt(5) == 0
                            ? values.get(random.nextInt(i))
                            : COLUMNS.stream().map(this::value).collect(joining(", ", "(", ")")));
        }
        return "INSERT INTO t VALUES " + String.join(", ", values);
    }

    private String assignments() {
        List<String> columns = new ArrayList<>(COLUMNS.subList(1, COLUMNS.size()));
        Collections.shuffle(columns, random);
        return columns.stream()
                .limit(1 + random.nextInt(4))
                .map(column -> column + " = " + value(column))
                .collect(joining(", "));
    }

    private String condition() {
        return pick(
                "id = " + value("id"),
                "id % 4 = " + random.nextInt(4),
                "shop = " + value("shop"),
                "city IS NULL",
                "floor = 1",
                "qty > " + value("qty"),
                "toDate(ts) = toDate(" + value("ts") + ")",
                "price = (SELECT max(price) FROM t)",
                "id IN (SELECT min(id) FROM t GROUP BY shop)",
                "toString(weight) = '-0'",
                "NOT isFinite(weight)");
    }

    private String value(String column) {
        return switch (column) {
            case "id" -> Integer.toString(random.nextInt(20));
            case "ts" ->
                "'%s %s'".formatted(pick(DAYS), pick("00:00:00", "03:30:00", "15:15:00", "22:00:00", "23:59:59"));
            case "shop" -> pick("'north'", "'south'", "'Ørsta'", "''", "unhex('80')", "unhex('81')");
            case "city" -> pick("NULL", "''", "'Oslo'", "'Lima'");
            case "floor" -> pick("NULL", "0", "1");
            case "qty" -> Integer.toString(random.nextInt(15) - 5);
            case "big" -> pick("0", "7", "18446744073709551615");
            case "price" -> BigDecimal.valueOf(random.nextInt(40) * 35 - 300, 2).toString();
            case "tip" -> pick("NULL", "NULL", "0", "-3", "3");
            case "weight" ->
                random.nextInt(25) == 0
                        ? pick("inf", "-inf", "nan")
                        : random.nextInt(4) == 0 ? pick("0.0", "-0.0") : "" + (1 + random.nextInt(40)) / 4.0;
            default -> throw new IllegalArgumentException(column);
        };
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
