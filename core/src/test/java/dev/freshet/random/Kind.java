package dev.freshet.random;

import java.time.LocalDate;

/**
 * A family of types whose values can be compared. Any but an array may be Nullable. Domains are small, so that joins match
 * and groups empty and refill, and floats are multiples of a power of two, so that they add exactly in any order.
 */
enum Kind {
    NUMBER("n"),
    STRING("s"),
    DATE("d"),
    TIME("ts"),
    DECIMAL("m"),
    FLOAT("f"),
    ARRAY("xs");

    /** Columns are named by kind and count, as in n1, n2, s1. So a relation can often stand in for its parent. */
    final String prefix;

    Kind(String prefix) {
        this.prefix = prefix;
    }

    /** Every twelfth day, over three months. Clocks change on the second in Lord Howe and Santiago, and before the fourth in Cairo. */
    static LocalDate day(Dice dice) {
        return LocalDate.of(2025, 3, 25).plusDays(12L * dice.below(6));
    }

    String literal(Dice dice) {
        return switch (this) {
            case NUMBER -> Integer.toString(dice.below(5));
            case STRING -> dice.pick("''", "'a'", "'b'", "'ab'", "unhex('80')", "unhex('81')");
            case DATE -> "toDate('" + day(dice) + "')";
            case TIME -> "toDateTime('" + day(dice) + dice.pick(" 00:00:00')", " 03:30:00')", " 12:00:00')");
            case DECIMAL -> "toDecimal32('" + dice.pick("-1.25", "0", "0.10", "1.25", "2.99") + "', 2)";
            case FLOAT -> dice.pick("-0.5", "-0.0", "0.0", "0.25", "0.5", "2.75");
            case ARRAY -> dice.pick("[]", "[0]", "[1]", "[1, 2]", "[2, 2]", "[3, 1, 4]");
        };
    }
}
