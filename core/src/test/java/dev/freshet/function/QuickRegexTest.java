package dev.freshet.function;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import dev.freshet.type.Quoting;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pattern that Java runs gives what RE2 gives for it. A flag that changes nothing is enough to leave a pattern to RE2. */
class QuickRegexTest {
    private static final List<String> SETS =
            List.of("a", "b", "\\.", "/", ".", "\\w", "\\d", "\\S", "\\W", "[ab]", "[^a/]", "[a-c1-]", "[^\\w.]", " ");
    private static final List<String> COUNTS =
            List.of("", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{2,}", "{0,2}?");
    private static final List<String> LETTERS =
            List.of("a", "a", "b", "c", "1", ".", "/", " ", "é", "€", "\n", "\1", "-");

    private final Random random = new Random(Long.getLong("freshet.seed", 1));

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String pattern(int depth) {
        String items =
                Stream.generate(() -> item(depth)).limit(1 + random.nextInt(4)).collect(joining());
        return random.nextInt(6) == 0 ? items + "|" + pattern(depth) : items;
    }

    private String item(int depth) {
        int kind = random.nextInt(10);
        if (kind < 2 && depth > 0) {
            return pick(List.of("(", "(", "(?:")) + pattern(depth - 1) + pick(List.of(")", ")", ")?"));
        }
        return kind == 2 ? pick(List.of("^", "$", "\\b", "é")) : pick(SETS) + pick(COUNTS);
    }

    @Test
    void randomPatternsAgree(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t ORDER BY s AS SELECT arrayJoin([%s]) AS s"
                    .formatted(Stream.generate(() -> Quoting.string(Stream.generate(() -> pick(LETTERS))
                                    .limit(random.nextInt(9))
                                    .collect(joining())))
                            .limit(300)
                            .collect(joining(", "))));
            for (int round = 0; round < Integer.getInteger("freshet.patterns", 150); round++) {
                String pattern = pattern(2);
                String calls =
                        "(match(s, %1$s), extract(s, %1$s), extractAll(s, %1$s), replaceRegexpAll(s, %1$s, '<\\\\0\\\\\\\\>'), replaceRegexpOne(s, %1$s, ''))";
                assertThat(db.rows("SELECT s, %s AS quick, %s AS exact FROM t WHERE quick != exact"
                                .formatted(
                                        calls.formatted(Quoting.string(pattern)),
                                        calls.formatted(Quoting.string("(?s)" + pattern)))))
                        .as(pattern)
                        .isEmpty();
            }
        }
    }

    @Test
    void aTextThatNeedsMuchBacktrackingIsLeftToRe2(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(
                            db.rows(
                                    "SELECT match(s, 'a*a*a*a*a*a*b'), length(extract(s, '(.*a.*a.*a.*)x.*z')) FROM (SELECT repeat('a', 5000 + number) || 'x' || repeat('c', 5000) || 'z' AS s FROM numbers(2))"))
                    .containsExactly("0\t5000", "0\t5001");
        }
    }
}
