package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Chooses the delimiter of a CSV file. A file that is regular with commas is read with commas. */
public final class CsvDelimiter {
    static final int UNKNOWN_WIDTH = 0;
    private static final int SAMPLE_LINES = 20;
    private static final Pattern COMMA_OUTSIDE_NUMBER = Pattern.compile("(?<!\\d),|,(?!\\d)");

    private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)sep=([\\p{Punct}\t ])\\1*(?:\r|\n|$)");

    /** The number of fields that most of the lines with this delimiter have, and how many lines have it. */
    private record Fit(int width, int lines) {}

    private CsvDelimiter() {}

    /** Passes Excel's line {@code sep=;} if it comes next, and returns the delimiter that it names. */
    static Optional<String> declared(TextInput input) {
        Matcher line = SEPARATOR_LINE.matcher(input.ahead());
        if (!line.lookingAt()) {
            return Optional.empty();
        }
        String delimiter = line.group(1);
        input.skipLines(1);
        return Optional.of(delimiter);
    }

    static char choose(Settings settings, TextInput input, List<Field> columns) {
        int width = columns.size();
        char delimiter = likeliest(settings, input.ahead(), 0, width);
        if (delimiter == ',' && !isGiven(settings) && width != 1) {
            List<String> lines = sample(input.ahead(), 0);
            Fit semicolon = fit(lines, ';');
            if (isRival(semicolon, fit(lines, ','), lines)
                    && (width == UNKNOWN_WIDTH || semicolon.width() == width)
                    && lines.stream()
                            .noneMatch(
                                    line -> COMMA_OUTSIDE_NUMBER.matcher(line).find())) {
                if (lines.stream().anyMatch(line -> hasSemicolonInNumber(line, columns))) {
                    return ';';
                }
                throw new QueryException(
                        INCORRECT_DATA,
                        "The fields may be separated by commas, or by semicolons with decimal commas in the numbers. Set format_csv_delimiter to ',' or ';'");
            }
        }
        return delimiter;
    }

    /** Whether commas would leave a semicolon in the field of a number or a date. */
    private static boolean hasSemicolonInNumber(String line, List<Field> columns) {
        String[] cells = line.split(",", -1);
        return IntStream.range(0, Math.min(cells.length, columns.size()))
                .anyMatch(i -> cells[i].contains(";")
                        && Notation.firstOf(columns.get(i).type()).isPresent());
    }

    /** Guesses the delimiter from the lines that start at this place. In case of doubt it takes the comma. */
    static char likeliest(Settings settings, CharSequence text, int start, int width) {
        if (isGiven(settings)) {
            return given(settings.get(FormatSettings.CSV_DELIMITER));
        }
        List<String> lines = width == 1 ? List.of() : sample(text, start);
        Fit comma = fit(lines, ',');
        for (char other : new char[] {';', '\t', '|'}) {
            Fit fit = fit(lines, other);
            if (isRival(fit, comma, lines)
                    && (fit.lines() > comma.lines() || (fit.width() == width && comma.width() != width))) {
                return other;
            }
        }
        return ',';
    }

    static boolean isGiven(Settings settings) {
        return settings.changed().containsKey(FormatSettings.CSV_DELIMITER.name());
    }

    private static boolean isRival(Fit fit, Fit comma, List<String> lines) {
        return 2 * fit.lines() > lines.size() && fit.lines() >= comma.lines();
    }

    public static char given(String delimiter) {
        if (delimiter.length() != 1 || delimiter.charAt(0) > 127 || "\"\r\n".contains(delimiter)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Setting format_csv_delimiter must be one ASCII character, and no quote or line end, not "
                            + Quoting.string(delimiter));
        }
        return delimiter.charAt(0);
    }

    /** The first lines that are not blank, with a mark in place of quoted text. */
    private static List<String> sample(CharSequence text, int start) {
        List<String> lines = new ArrayList<>();
        StringBuilder line = new StringBuilder();
        boolean quoted = false;
        for (int i = start; i < text.length() && lines.size() < SAMPLE_LINES; i++) {
            char character = text.charAt(i);
            // A quote in the middle of a field, as in 5" disk, opens nothing.
            if (character == '"'
                    && (quoted || line.isEmpty() || ",;|\t \"".indexOf(line.charAt(line.length() - 1)) >= 0)) {
                quoted = !quoted;
                line.append(character);
            } else if (!quoted && (character == '\n' || character == '\r')) {
                if (!line.toString().isBlank()) {
                    lines.add(line.toString());
                }
                line.setLength(0);
            } else if (!quoted) {
                line.append(character);
            }
        }
        // The last line may be cut short, so it counts only when it is alone.
        return lines.isEmpty() ? List.of(line.toString()) : lines;
    }

    private static Fit fit(List<String> lines, char delimiter) {
        Map<Integer, Integer> counts = new TreeMap<>();
        for (String line : lines) {
            counts.merge(
                    1
                            + (int) line.chars()
                                    .filter(character -> character == delimiter)
                                    .count(),
                    1,
                    Integer::sum);
        }
        counts.remove(1);
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(most -> new Fit(most.getKey(), most.getValue()))
                .orElse(new Fit(1, 0));
    }
}
