package dev.freshet.bench.harness;

import java.util.List;
import java.util.regex.Pattern;

/** Compares TabSeparated answers whose rows may come in any order. */
public final class Answers {
    /** Only a float has this many decimals here, and its last ones depend on the order of addition. */
    private static final Pattern FLOAT = Pattern.compile("-?\\d+\\.\\d{7,}");

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final double TOLERANCE = 1e-12;

    private Answers() {}

    public static void requireSame(String what, String actual, String expected) {
        List<String> actualRows = actual.lines().sorted().toList();
        List<String> expectedRows = expected.lines().sorted().toList();
        if (actualRows.size() != expectedRows.size()) {
            throw new BenchmarkException(
                    "%s has %s rows instead of %s".formatted(what, actualRows.size(), expectedRows.size()));
        }
        for (int row = 0; row < actualRows.size(); row++) {
            if (!sameRow(actualRows.get(row), expectedRows.get(row))) {
                throw new BenchmarkException(
                        "%s has\n  %s\ninstead of\n  %s".formatted(what, actualRows.get(row), expectedRows.get(row)));
            }
        }
    }

    private static boolean sameRow(String actual, String expected) {
        String[] actualValues = actual.split("\t", -1);
        String[] expectedValues = expected.split("\t", -1);
        boolean same = actualValues.length == expectedValues.length;
        for (int i = 0; same && i < actualValues.length; i++) {
            same = actualValues[i].equals(expectedValues[i])
                    || isFloatNear(actualValues[i], expectedValues[i])
                    || isFloatNear(expectedValues[i], actualValues[i]);
        }
        return same;
    }

    private static boolean isFloatNear(String value, String other) {
        return FLOAT.matcher(value).matches()
                && NUMBER.matcher(other).matches()
                && Math.abs(Double.parseDouble(other) / Double.parseDouble(value) - 1) < TOLERANCE;
    }
}
