package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** ClickHouse's patterns for paths: {@code *}, {@code ?}, {@code {a,b}} and {@code {01..12}}. */
public final class Globs {
    private static final Pattern BRACES = Pattern.compile("\\{([^{}]*)}");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})\\.\\.(\\d{1,9})");
    private static final int MAX_ALTERNATIVES = 10_000;
    private static final long MAX_CHARACTERS = 64 << 20;

    private Globs() {}

    public static boolean isPattern(String path) {
        return path.contains("*") || path.contains("?") || BRACES.matcher(path).find();
    }

    /** The patterns without braces that this one stands for. */
    public static List<String> alternatives(String pattern) {
        List<String> starts = List.of("");
        Matcher braces = BRACES.matcher(pattern);
        int from = 0;
        long longest = pattern.length();
        while (braces.find()) {
            String between = pattern.substring(from, braces.start());
            List<String> choices = choices(braces.group(1));
            if ((long) starts.size() * choices.size() > MAX_ALTERNATIVES) {
                throw new QueryException(
                        BAD_ARGUMENTS, "A pattern's braces may give at most " + MAX_ALTERNATIVES + " alternatives");
            }
            longest -= braces.group().length()
                    - choices.stream().mapToInt(String::length).max().orElse(0);
            if (longest * starts.size() * choices.size() > MAX_CHARACTERS) {
                throw new QueryException(BAD_ARGUMENTS, "The pattern is too long for so many alternatives");
            }
            starts = starts.stream()
                    .flatMap(start -> choices.stream().map(choice -> start + between + choice))
                    .toList();
            from = braces.end();
        }
        String end = pattern.substring(from);
        return starts.stream().map(start -> start + end).toList();
    }

    private static List<String> choices(String inside) {
        Matcher range = RANGE.matcher(inside);
        if (!range.matches()) {
            return List.of(inside.split(",", -1));
        }
        int first = Integer.parseInt(range.group(1));
        int last = Integer.parseInt(range.group(2));
        int width = Math.min(range.group(1).length(), range.group(2).length());
        return IntStream.rangeClosed(Math.min(first, last), Math.max(first, last))
                .limit(MAX_ALTERNATIVES + 1)
                .mapToObj(Integer::toString)
                .map(digits -> "0".repeat(Math.max(0, width - digits.length())) + digits)
                .toList();
    }

    /** Matches a path, in which only a part {@code **} stands for any number of folders. */
    public static boolean matchesPath(String pattern, String path) {
        // In ClickHouse, **.csv means the same as a folder of any depth and then *.csv.
        String[] parts = pattern.replaceAll("(^|/)\\*\\*(?!/)", "$1**/*").split("/", -1);
        String[] names = path.split("/", -1);
        BitSet reached = new BitSet();
        reached.set(0);
        for (String part : parts) {
            BitSet next = new BitSet();
            if (part.equals("**") && !reached.isEmpty()) {
                next.set(reached.nextSetBit(0), names.length + 1);
            } else {
                reached.stream()
                        .filter(i -> i < names.length && matches(part, names[i]))
                        .forEach(i -> next.set(i + 1));
            }
            reached = next;
        }
        return reached.get(names.length);
    }

    /** Matches one name. Only the last star is ever retried, so the time is at most quadratic. */
    static boolean matches(String pattern, String name) {
        int at = 0;
        int afterStar = -1;
        int retry = 0;
        int position = 0;
        while (position < name.length()) {
            if (pattern.startsWith("*", at)) {
                afterStar = ++at;
                retry = position;
            } else if (at < pattern.length()
                    && (pattern.charAt(at) == '?' || pattern.charAt(at) == name.charAt(position))) {
                at++;
                position++;
            } else if (afterStar < 0) {
                return false;
            } else {
                at = afterStar;
                position = ++retry;
            }
        }
        return pattern.substring(at).chars().allMatch(character -> character == '*');
    }
}
