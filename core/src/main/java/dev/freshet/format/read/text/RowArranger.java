package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.FormatSettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Header;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.TextFormat;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Works out which cell of a text file's rows holds which column, from its header, its keys or the columns' order. */
public final class RowArranger {
    /** An error in so many first rows may come from a title that was not recognized. */
    static final int EARLY_ROWS = 10;

    public interface Output {
        /** Takes a row with each column's cell in it, or {@link ColumnMatcher#NONE}. */
        void accept(Row row, int[] cells);

        /** Whether no more rows are needed. */
        default boolean suffices() {
            return false;
        }

        /** Whether it has had so many rows that later ones should go to {@link #newPart}s. */
        default boolean takesParts() {
            return false;
        }

        default Part newPart() {
            throw new UnsupportedOperationException();
        }
    }

    /** Takes some later rows on another thread. */
    public interface Part extends Output {
        /** Ends the rows, and gives what adds them to the whole output. */
        Runnable finish();
    }

    /** The last keys that were matched to the columns. Many small sources can share this, and save matching them again. */
    public static final class Matches {
        private final ColumnMatcher matcher;
        private List<String> keys = List.of();
        private int[] cells;

        public Matches(List<Field> columns) {
            matcher = new ColumnMatcher(columns);
            cells = matcher.places(keys);
        }
    }

    /** What the start of a file without keys has shown of its rows. The spare cells must be empty. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Layout(int[] cells, int width, int[] spare, boolean named, boolean takesAnyWidth) {}

    private final TextFormat format;
    private final List<Field> columns;
    private final Matches known;
    private final ColumnMatcher matcher;
    private final TextTable table;
    private final Row row;
    private final BadRows badRows;
    private final ParallelLines parallel;

    private RowArranger(TextFormat format, List<Field> columns, Matches known, TextTable table, BadRows badRows) {
        this.badRows = badRows;
        this.format = format;
        this.columns = columns;
        this.known = known;
        this.matcher = known.matcher;
        this.table = table;
        this.row = table.row();
        this.parallel = new ParallelLines(table.input());
    }

    /** Returns the {@link TextTable#delimiter}. */
    static char read(TextFormat format, Source source, List<Field> columns, BadRows badRows, Output output) {
        return read(format, source, columns, new Matches(columns), badRows, output);
    }

    public static char read(TextFormat format, Source source, List<Field> columns, Matches known, Output output) {
        return read(format, source, columns, known, BadRows.none(format), output);
    }

    private static char read(
            TextFormat format, Source source, List<Field> columns, Matches known, BadRows badRows, Output output) {
        try (TextTable table = new TextTable(format, source, columns, badRows)) {
            RowArranger arranger = new RowArranger(format, columns, known, table, badRows);
            if (format.syntax().isKeyed()) {
                arranger.readKeyed(output);
            } else {
                arranger.readPositional(output);
            }
            return table.delimiter();
        }
    }

    /** The name of a column that has none in its file. */
    static String nameAt(int cell) {
        return "c" + (cell + 1);
    }

    /** Moves to the next row that this thread is to read. The rows before it may go through the reader on other threads. */
    private boolean next(Output output, BiConsumer<RowArranger, Output> reader) {
        if (output.takesParts() && parallel.isDue() && table.isDivisible()) {
            parallel.read(
                    lines -> {
                        Part part = output.newPart();
                        TextTable own = table.forLines(lines);
                        return () -> {
                            reader.accept(
                                    new RowArranger(format, columns, new Matches(columns), own, BadRows.none(format)),
                                    part);
                            return part.finish();
                        };
                    },
                    output::suffices);
        }
        return !output.suffices() && table.next();
    }

    private void readKeyed(Output output) {
        while (next(output, RowArranger::readKeyed)) {
            if (!row.keys().equals(known.keys)) {
                try {
                    known.cells = match(row.keys());
                } catch (QueryException failure) {
                    badRows.skip(failure);
                    continue;
                }
                known.keys = List.copyOf(row.keys());
            }
            output.accept(row, known.cells);
        }
    }

    private void readPositional(Output output) {
        int[] cells = IntStream.range(0, columns.size()).toArray();
        if (format.header() == Header.NONE) {
            table.expect(columns.size(), columns, cells);
        }
        boolean more = table.next();
        if (!more) {
            return;
        }
        boolean named = format.header() != Header.NONE || (format.detectsHeader() && matcher.isHeader(table.names()));
        // Where rows may be bad, so may the first, and it then says nothing about the others.
        boolean takesAnyWidth = format.takesAnyWidth();
        boolean trustsFirst = named || !FormatSettings.allowsErrors(format.settings());
        int width = trustsFirst ? Math.max(row.size(), columns.size()) : columns.size();
        // Spreadsheets add empty columns, which may be dropped as long as they stay empty.
        int[] spare = IntStream.range(columns.size(), width).toArray();
        if (named && format.usesHeader()) {
            List<String> names = table.names();
            int[] matched = match(IntStream.range(0, names.size())
                    .mapToObj(i -> names.get(i).isEmpty() && matcher.find(nameAt(i)) != ColumnMatcher.NONE
                            ? nameAt(i)
                            : names.get(i))
                    .toList());
            cells = matched;
            width = names.size();
            spare = format.skipsUnknown(!contains(matched, ColumnMatcher.NONE))
                    ? new int[0]
                    : IntStream.range(0, width)
                            .filter(cell -> !contains(matched, cell))
                            .toArray();
        }
        table.expect(width, columns, cells);
        if (named) {
            more = skipHeader();
        }
        Layout layout = new Layout(cells, width, spare, named, takesAnyWidth);
        for (int count = 0; more && count < EARLY_ROWS; more = !output.suffices() && table.next(), count++) {
            if (!named
                    && count > 0
                    && format.detectsHeader()
                    && columns.size() > 1
                    && matcher.known(table.names()) == columns.size()) {
                throw row.failure(INCORRECT_DATA, "The header is not the first row" + format.titleAdvice());
            }
            pass(layout, !named, output);
        }
        if (more) {
            pass(layout, false, output);
            readRest(layout, output);
        }
    }

    private void readRest(Layout layout, Output output) {
        BiConsumer<RowArranger, Output> reader = (arranger, part) -> arranger.readRest(layout, part);
        while (next(output, reader)) {
            pass(layout, false, output);
        }
    }

    private void pass(Layout layout, boolean early, Output output) {
        if (layout.takesAnyWidth) {
            output.accept(
                    row,
                    Arrays.stream(layout.cells)
                            .map(cell -> cell < row.size() ? cell : ColumnMatcher.NONE)
                            .toArray());
        } else if (fits(layout.width, layout.spare, layout.named, early)) {
            output.accept(row, layout.cells);
        }
    }

    private boolean fits(int width, int[] spare, boolean named, boolean early) {
        try {
            table.requireWidth(width, early);
            for (int cell : spare) {
                if (row.end(cell) > row.start(cell)) {
                    requireNoSpare(cell, named, early);
                }
            }
            return true;
        } catch (QueryException failure) {
            badRows.skip(failure);
            return false;
        }
    }

    private void requireNoSpare(int cell, boolean named, boolean early) {
        if (!named || !format.usesHeader()) {
            table.requireWidth(columns.size(), early);
        }
        throw row.failure(
                INCORRECT_DATA,
                "Field %d, %s, has no name in the header. Set input_format_skip_unknown_fields = 1 to skip it"
                        .formatted(cell + 1, Quoting.excerpt(row.text(cell))));
    }

    private boolean skipHeader() {
        if (!table.next()) {
            return false;
        }
        if (format.header() == Header.NAMES_AND_TYPES) {
            table.requireTypes();
            return table.next();
        }
        boolean typesFollow = format.detectsHeader()
                && table.types().filter(this::areColumnTypes).isPresent();
        return !typesFollow || table.next();
    }

    private boolean areColumnTypes(List<Type> types) {
        return columns.stream().map(Field::type).toList().containsAll(types);
    }

    private int[] match(List<String> names) {
        int[] cells = matcher.places(names);
        boolean keyed = format.syntax().isKeyed();
        boolean anyKnown = Arrays.stream(cells).anyMatch(cell -> cell != ColumnMatcher.NONE);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            int column = matcher.find(name);
            if (column != ColumnMatcher.NONE
                    && cells[column] != i
                    && (!keyed || names.get(cells[column]).equals(name))) {
                throw row.failure(
                        INCORRECT_DATA,
                        "Column " + Quoting.backQuoted(columns.get(column).name()) + " is given twice");
            }
            boolean skipped = (format.skipsUnknown(!contains(cells, ColumnMatcher.NONE)) && (keyed || anyKnown))
                    || (name.isEmpty() && !keyed && anyKnown);
            if (column == ColumnMatcher.NONE && !skipped) {
                throw row.failure(
                        INCORRECT_DATA,
                        "The %s %s matches none of the columns %s%s"
                                .formatted(
                                        keyed ? "key" : "header's name",
                                        Quoting.excerpt(name),
                                        matcher.describe(),
                                        keyed ? "" : advice(anyKnown)));
            }
        }
        return cells;
    }

    private String advice(boolean anyKnown) {
        return ". Set input_format_with_names_use_header = 0 to take the fields by position"
                + (anyKnown ? ", or input_format_skip_unknown_fields = 1 to skip this one" : format.titleAdvice());
    }

    private static boolean contains(int[] cells, int cell) {
        return Arrays.stream(cells).anyMatch(other -> other == cell);
    }
}
