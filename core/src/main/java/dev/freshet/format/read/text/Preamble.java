package dev.freshet.format.read.text;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Header;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What the first lines of a CSV or TSV file tell of the rest: the title that stands above its header, and whether that header
 * has quotes. Lines count as a title only if a header follows and they could not be rows of its table.
 */
final class Preamble {
    private static final int MAX_TITLE_LINES = 20;
    private static final int SAMPLE_ROWS = 20;
    private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");

    /** A row, split as a spreadsheet would split it. */
    private record Line(List<String> cells, List<TypeGuess> guesses, boolean isQuoted) {
        long filled() {
            return cells.stream().filter(cell -> !cell.isEmpty()).count();
        }
    }

    private final TextFormat format;
    private final List<Field> columns;
    private final ColumnMatcher matcher;
    private final String text;
    private int titleLines;
    private boolean hasQuotedHeader;

    /** @param columns are the expected ones, or none if they are not known yet */
    Preamble(TextFormat format, String text, List<Field> columns) {
        this.format = format;
        this.columns = columns;
        this.matcher = new ColumnMatcher(columns);
        this.text = text;
        if (format.header() == Header.NONE ? format.detectsHeader() : format.usesHeader()) {
            findHeader();
        }
    }

    int titleLines() {
        return titleLines;
    }

    boolean hasQuotedHeader() {
        return hasQuotedHeader;
    }

    private void findHeader() {
        boolean mayHaveTitle =
                !format.settings().changed().containsKey(format.skipLines().name());
        List<Integer> starts = new ArrayList<>();
        Matcher end = LINE_END.matcher(text);
        for (int start = 0; starts.size() <= MAX_TITLE_LINES; start = end.end()) {
            char delimiter = format.syntax() == TextSyntax.CSV
                    ? CsvDelimiter.likeliest(format.settings(), text, start, columns.size())
                    : '\t';
            List<Line> rows = split(start, delimiter, columns.isEmpty() ? SAMPLE_ROWS : 1);
            if (!rows.isEmpty() && isHeader(rows, starts, delimiter)) {
                titleLines = starts.size();
                hasQuotedHeader = rows.get(0).isQuoted();
                return;
            }
            if (!mayHaveTitle || (!rows.isEmpty() && isData(rows.get(0))) || !end.find()) {
                return;
            }
            starts.add(start);
        }
    }

    private boolean isHeader(List<Line> rows, List<Integer> above, char delimiter) {
        Line header = rows.get(0);
        if (!columns.isEmpty()) {
            return matcher.isHeader(header.cells());
        }
        int width = header.cells().size();
        if (2 * header.filled() <= width
                || (width == 1 && rows.stream().anyMatch(row -> row.cells().size() > 1))
                || !header.guesses().stream().allMatch(TypeGuess::couldBeName)
                || (rows.size() > 1 && rows.get(1).cells().size() != width)
                || (rows.size() > 1 && rows.get(1).filled() == 0 && header.filled() < width)) {
            return false;
        }
        boolean headsValues = IntStream.range(0, width).anyMatch(cell -> headsValues(rows, cell));
        return (headsValues || format.header() != Header.NONE)
                && above.stream()
                        .flatMap(start -> split(start, delimiter, 1).stream())
                        .allMatch(line -> isTitle(line, header, headsValues));
    }

    /** Whether the first row has text where those below it have only numbers or dates. */
    private static boolean headsValues(List<Line> rows, int cell) {
        List<TypeGuess> below = rows.stream()
                .skip(1)
                .filter(row ->
                        cell < row.cells().size() && !row.cells().get(cell).isEmpty())
                .map(row -> row.guesses().get(cell))
                .toList();
        return rows.get(0).guesses().get(cell).hasText()
                && !below.isEmpty()
                && below.stream().noneMatch(TypeGuess::hasText);
    }

    /** A spreadsheet pads a title to the table's width, so one of that width must be mostly empty. */
    private static boolean isTitle(Line line, Line header, boolean headsValues) {
        List<String> cells = line.cells();
        if (line.filled() == 0 || cells.size() != header.cells().size()) {
            return true;
        }
        if (cells.get(0).isEmpty()) {
            return headsValues && cells.size() > 2 && 2 * line.filled() <= header.filled();
        }
        return 2 * line.filled() <= header.filled()
                || (headsValues
                        && line.filled() == 2
                        && cells.get(cells.size() - 1).isEmpty());
    }

    private boolean isData(Line line) {
        if (columns.isEmpty()) {
            return line.filled() > 2
                    && line.filled() == line.cells().size()
                    && !line.guesses().stream().allMatch(TypeGuess::hasText);
        }
        if (line.cells().size() < columns.size()) {
            return false;
        }
        List<TypeGuess> typed = IntStream.range(0, columns.size())
                .filter(i -> Notation.firstOf(columns.get(i).type()).isPresent())
                .mapToObj(line.guesses()::get)
                .filter(guess -> !guess.isEmpty())
                .toList();
        return typed.isEmpty()
                ? 2 * line.filled() > columns.size()
                : typed.stream().anyMatch(guess -> !guess.hasText());
    }

    /** The rows from this place on, up to the first that does not split. Reading the file finds that fault again. */
    private List<Line> split(int start, char delimiter, int count) {
        List<Line> lines = new ArrayList<>();
        try (TextInput input = TextInput.of(text.substring(start), format.cancellation())) {
            RowSplitter splitter = new CsvSplitter(input, delimiter);
            Row row = Row.binary();
            while (lines.size() < count && splitter.next(row)) {
                lines.add(new Line(
                        row.texts().stream().map(ColumnMatcher::strip).toList(),
                        TypeGuess.each(row),
                        IntStream.range(0, row.size()).allMatch(cell -> row.kind(cell) != Row.Kind.BARE)));
            }
            return lines;
        } catch (QueryException malformed) {
            return lines;
        }
    }
}
