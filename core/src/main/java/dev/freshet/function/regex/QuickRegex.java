package dev.freshet.function.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.block.PackedStrings;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.type.EngineStrings;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Tries a {@link SimplePattern} in Java before RE2 gets a row. Each method takes a call of a text and a pattern, and what RE2 makes of
 * it. A kernel gives NULL for a text on which the {@link Backtracker} gave up, so the time stays linear for any pattern.
 */
public final class QuickRegex {
    /** Comes before each piece in a list of them. A text that has it is left to RE2. */
    private static final byte[] SEPARATOR = {1};

    private static final Pattern REPLACEMENT_PIECE = Pattern.compile("\\\\[\\d\\\\]|[^\\\\]+");
    private static final Cache<String, Optional<SimplePattern>> PATTERNS =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();
    private static final List<Class<?>> WITH_GROUP = List.of(String.class, String.class, Long.class);

    private static final JavaFunction MATCHES =
            JavaFunction.ofKernel("matches", Long.class, List.of(String.class, String.class), chunk -> {
                long[] found = new long[chunk.size()];
                forEach(chunk, (matcher, texts, row) -> found[row] = matcher.find(texts.start(row)) ? 1 : 0);
                chunk.give(found);
            });
    private static final JavaFunction EXTRACT = JavaFunction.ofKernel(
                    "extract", String.class, WITH_GROUP, QuickRegex::extract)
            .keepingText();
    private static final JavaFunction EXTRACT_ALL = JavaFunction.ofKernel(
                    "extract_all", String.class, WITH_GROUP, QuickRegex::extractAll)
            .keepingText();
    private static final JavaFunction REPLACE = JavaFunction.ofKernel(
                    "replace",
                    String.class,
                    List.of(String.class, String.class, String.class, Long.class),
                    QuickRegex::replace)
            .keepingText();

    public static final List<JavaFunction> CALLBACKS = List.of(MATCHES, EXTRACT, EXTRACT_ALL, REPLACE);

    private interface OfRow {
        void run(Backtracker matcher, PackedStrings texts, int row);
    }

    /** A part of a replacement: a group, or if that is -1 some bytes. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Piece(int group, byte[] bytes) {}

    private QuickRegex() {}

    private static Optional<SimplePattern> pattern(Invocation call) {
        return call.get(1).known() instanceof String text ? PATTERNS.get(text, SimplePattern::of) : Optional.empty();
    }

    /** DuckDB finds a mere literal more quickly, and can skip rows by one that is a prefix. */
    public static Primitive matches(Invocation call, Primitive byRe2) {
        return pattern(call).filter(pattern -> !pattern.isLiteral()).isEmpty()
                ? byRe2
                : Primitive.of("coalesce(%s = 1, %s)", Primitive.call(MATCHES.name(), call.get(0), call.get(1)), byRe2);
    }

    public static Primitive extract(Invocation call, int group, Primitive byRe2) {
        return pattern(call).filter(pattern -> group <= pattern.groups()).isEmpty()
                ? byRe2
                : Primitive.call("coalesce", Primitive.call(EXTRACT.name(), call.get(0), call.get(1), group), byRe2);
    }

    /** What follows an empty match is left to RE2, here and in {@link #replace}. */
    public static Primitive extractAll(Invocation call, int group, Primitive byRe2) {
        return pattern(call)
                        .filter(pattern -> group <= pattern.groups())
                        .flatMap(SimplePattern::firstBytes)
                        .isEmpty()
                ? byRe2
                : Primitive.of(
                        "let(pieces, %s, CASE WHEN pieces = '' THEN [] WHEN pieces IS NULL THEN %s ELSE array_slice(string_split(pieces, chr(1)), 2, -1) END)",
                        Primitive.call(EXTRACT_ALL.name(), call.get(0), call.get(1), group), byRe2);
    }

    public static Primitive replace(Invocation call, boolean replacesAll, Primitive byRe2) {
        SimplePattern pattern =
                pattern(call).filter(each -> each.firstBytes().isPresent()).orElse(null);
        boolean isSimple = pattern != null
                && call.get(2).known() instanceof String replacement
                && EngineStrings.isPlain(replacement)
                && REPLACEMENT_PIECE.matcher(replacement).replaceAll("").isEmpty()
                && pieces(replacement).stream().allMatch(piece -> piece.group <= pattern.groups());
        return isSimple
                ? Primitive.call(
                        "coalesce",
                        Primitive.call(REPLACE.name(), call.get(0), call.get(1), call.get(2), replacesAll ? 1 : 0),
                        byRe2)
                : byRe2;
    }

    private static List<Piece> pieces(String replacement) {
        return REPLACEMENT_PIECE
                .matcher(replacement)
                .results()
                .map(MatchResult::group)
                .map(piece -> piece.startsWith("\\") && !piece.equals("\\\\")
                        ? new Piece(piece.charAt(1) - '0', new byte[0])
                        : new Piece(-1, piece.replace("\\\\", "\\").getBytes(UTF_8)))
                .toList();
    }

    private static void forEach(Kernel.Chunk chunk, OfRow action) {
        PackedStrings texts = chunk.strings(0);
        Backtracker matcher = new Backtracker(
                PATTERNS.get(chunk.constantString(1), SimplePattern::of).orElseThrow(), texts.bytes());
        for (int row = 0; row < chunk.size(); row++) {
            matcher.reset(texts.start(row), texts.end(row));
            action.run(matcher, texts, row);
            if (matcher.gaveUp()) {
                chunk.giveNull(row);
            }
        }
    }

    private static void extract(Kernel.Chunk chunk) {
        int group = (int) chunk.constantLong(2);
        forEach(chunk, (matcher, texts, row) -> {
            if (matcher.find(texts.start(row))) {
                chunk.give(row, texts.bytes(), matcher.start(group), matcher.end(group));
            }
        });
    }

    private static void extractAll(Kernel.Chunk chunk) {
        int group = (int) chunk.constantLong(2);
        forEach(chunk, (matcher, texts, row) -> {
            for (int at = texts.start(row); matcher.find(at); at = matcher.end(0)) {
                chunk.give(row, SEPARATOR, 0, SEPARATOR.length);
                chunk.give(row, texts.bytes(), matcher.start(group), matcher.end(group));
                for (int inside = matcher.start(group); inside < matcher.end(group); inside++) {
                    if (texts.bytes()[inside] == SEPARATOR[0]) {
                        chunk.giveNull(row);
                    }
                }
            }
        });
    }

    private static void replace(Kernel.Chunk chunk) {
        Piece[] pieces = pieces(chunk.constantString(2)).toArray(Piece[]::new);
        boolean replacesAll = chunk.constantLong(3) != 0;
        forEach(chunk, (matcher, texts, row) -> {
            int at = texts.start(row);
            for (boolean goesOn = true; goesOn && matcher.find(at); goesOn = replacesAll) {
                chunk.give(row, texts.bytes(), at, matcher.start(0));
                for (Piece piece : pieces) {
                    if (piece.group < 0) {
                        chunk.give(row, piece.bytes, 0, piece.bytes.length);
                    } else {
                        chunk.give(row, texts.bytes(), matcher.start(piece.group), matcher.end(piece.group));
                    }
                }
                at = matcher.end(0);
            }
            chunk.give(row, texts.bytes(), at, texts.end(row));
        });
    }
}
