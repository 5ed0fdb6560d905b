package dev.freshet.function.text;

import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** How far apart two strings are. Each function counts bytes unless its name says UTF8. */
public final class TextDistanceFunctions {
    /** The work grows with the product of the lengths, and cannot be interrupted. */
    private static final int MAX_LENGTH = 1 << 15;

    private interface Measure {
        double between(int[] left, int[] right);
    }

    private TextDistanceFunctions() {}

    public static void declare(Functions.Registry table) {
        for (String suffix : List.of("", "UTF8")) {
            declare(table, "editDistance" + suffix, Types.UINT64, (left, right) -> edits(left, right, false))
                    .alias("levenshteinDistance" + suffix);
            declare(table, "stringJaccardIndex" + suffix, Types.FLOAT64, TextDistanceFunctions::jaccard);
        }
        declare(table, "damerauLevenshteinDistance", Types.UINT64, (left, right) -> edits(left, right, true));
        declare(
                        table,
                        "byteHammingDistance",
                        Types.UINT64,
                        (left, right) -> Math.abs(left.length - right.length)
                                + (double) IntStream.range(0, Math.min(left.length, right.length))
                                        .filter(i -> left[i] != right[i])
                                        .count())
                .alias("mismatches");
    }

    private static ScalarFunction declare(Functions.Registry table, String name, Type type, Measure measure) {
        boolean byCharacter = name.endsWith("UTF8");
        JavaFunction function = table.register(JavaFunction.of(
                name.toLowerCase(Locale.ROOT),
                Double.class,
                List.of(String.class, String.class),
                a -> measure.between(units((String) a[0], byCharacter), units((String) a[1], byCharacter))));
        return table.scalar(name, 2).is(call -> function.on(type, call.string(0), call.string(1)));
    }

    private static int[] units(String text, boolean byCharacter) {
        int[] units = (byCharacter ? text : new String(ByteStrings.bytes(text), ISO_8859_1))
                .codePoints()
                .toArray();
        if (units.length > MAX_LENGTH) {
            throw new QueryException(
                    TOO_LARGE_STRING_SIZE, "A distance is computed only for strings of up to " + MAX_LENGTH + " bytes");
        }
        return units;
    }

    /** Keeps the last three rows of the usual table. */
    private static int edits(int[] left, int[] right, boolean maySwap) {
        int[][] rows = new int[3][right.length + 1];
        for (int i = 0; i <= left.length; i++) {
            int[] row = rows[i % 3];
            int[] above = rows[(i + 2) % 3];
            row[0] = i;
            for (int j = 1; j <= right.length; j++) {
                row[j] = i == 0
                        ? j
                        : Math.min(
                                Math.min(row[j - 1], above[j]) + 1,
                                above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1));
                if (maySwap && i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
                    row[j] = Math.min(row[j], rows[(i + 1) % 3][j - 2] + 1);
                }
            }
        }
        return rows[left.length % 3][right.length];
    }

    private static double jaccard(int[] left, int[] right) {
        double either = IntStream.concat(Arrays.stream(left), Arrays.stream(right))
                .distinct()
                .count();
        return either == 0
                ? 0
                : (Arrays.stream(left).distinct().count()
                                + Arrays.stream(right).distinct().count()
                                - either)
                        / either;
    }
}
