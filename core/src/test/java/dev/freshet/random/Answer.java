package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import dev.freshet.Result;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A result as its column types and a multiset of rows. */
record Answer(List<String> types, List<String> rows) {
    private static final int ROWS_SHOWN = 8;

    static Answer of(Result result) {
        return new Answer(
                result.columnTypes(),
                result.rows().stream()
                        .map(row -> row.stream().map(Answer::print).collect(joining(", ", "(", ")")))
                        .sorted()
                        .toList());
    }

    String differenceFrom(Answer expected) {
        return types.equals(expected.types)
                ? "missing rows %s, extra rows %s".formatted(expected.minus(this), minus(expected))
                : "types %s instead of %s".formatted(types, expected.types);
    }

    private List<String> minus(Answer other) {
        List<String> rest = new ArrayList<>(rows);
        other.rows.forEach(rest::remove);
        return rest.subList(0, Math.min(rest.size(), ROWS_SHOWN));
    }

    /** Floats keep six decimals. The odd offset moves the point where rounding flips away from short fractions. */
    private static String print(@Nullable Object value) {
        if (value instanceof Double number && Double.isFinite(number)) {
            return Double.toString(Math.round(number * 1e6 + 0.123) / 1e6);
        }
        return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
    }
}
