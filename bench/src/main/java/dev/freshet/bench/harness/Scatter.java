package dev.freshet.bench.harness;

/** Numbers that look random, as SQL over {@code number} that gives the same values in both databases. */
public final class Scatter {
    private static final long PRIME = 2_147_483_647;

    private Scatter() {}

    /** A number below the bound. Squaring makes those of different seeds unrelated. */
    public static String below(long bound, int seed) {
        return below(bound, seed, "number");
    }

    /** The same as a function of another number, which is under 2^32. */
    public static String below(long bound, int seed, String source) {
        String mixed = "(toUInt64(%s) * %d + %d) %% %d".formatted(source, 48_271L * seed + 1_000_003, seed, PRIME);
        return "(intDiv(%1$s * (%1$s) %% %2$d, 3) %% %3$d)".formatted(mixed, PRIME, bound);
    }

    /** A number below the bound, of which small ones are far more common, as popular pages are. */
    public static String skewed(long bound, int seed) {
        return "intDiv(%s, 1 + %s)".formatted(below(bound, seed), below(Math.min(bound, 100), seed + 1000));
    }

    /** One of some words, which need no quoting. */
    public static String word(int seed, String... words) {
        return "['%s'][1 + %s]".formatted(String.join("', '", words), below(words.length, seed));
    }
}
