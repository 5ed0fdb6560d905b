package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Header;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.FileNotation;
import dev.freshet.format.read.TextFormat;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The columns of text files that come without a structure. Every row is looked at, so none can contradict its column's
 * type.
 *
 * @param format knows whether the files have a header
 */
public record TextStructure(TextFormat format, List<Field> columns) {
    /** ClickHouse looks at this many rows to decide whether the first is a header. */
    private static final int ROWS_FOR_HEADER = 25_000;

    /** Takes a file's cells in turn. */
    interface Cells {
        void accept(String column, Row row, int cell);
    }

    public static TextStructure infer(TextFormat given, List<Source> sources) {
        if (given.syntax().onlyColumn().isPresent()) {
            return new TextStructure(given, List.of(given.syntax().onlyColumn().get()));
        }
        TextFormat format = given.inferred(given.detectsHeader() ? detectHeader(given, sources) : given.header());
        Map<String, TypeGuess> guesses = new LinkedHashMap<>();
        Function<String, TypeGuess> newGuess =
                name -> new TypeGuess(format.syntax().isJson());
        for (Source source : sources) {
            try (TextTable table = new TextTable(format, source, List.of())) {
                if (!table.declared().isEmpty()) {
                    return new TextStructure(format, table.declared());
                }
                if (!table.next()) {
                    continue;
                }
                if (format.header() == Header.NAMES_AND_TYPES) {
                    return new TextStructure(format, declared(format, table));
                }
                if (format.syntax().isKeyed()) {
                    scanKeyed(table, (name, row, cell) -> {
                        guesses.computeIfAbsent(name, newGuess).add(row, cell);
                        requireFewKeys(guesses.size(), row);
                    });
                } else {
                    addPositional(format, table, guesses, newGuess);
                }
            }
        }
        if (guesses.values().stream().anyMatch(TypeGuess::hasLocalNotation)
                || FileNotation.given(format.settings(), Notation.DECIMAL_POINT).isPresent()) {
            InferredNotation.refine(format, sources, guesses, (source, cells) -> scan(format, source, cells));
        }
        if (guesses.isEmpty()) {
            throw noColumns();
        }
        return new TextStructure(
                format,
                guesses.entrySet().stream()
                        .map(guess -> new Field(guess.getKey(), guess.getValue().type()))
                        .toList());
    }

    private static QueryException noColumns() {
        return new QueryException(
                CANNOT_EXTRACT_TABLE_STRUCTURE,
                "The file has no rows to infer columns from. Give the columns as the third argument of file()");
    }

    private static List<Field> declared(TextFormat format, TextTable table) {
        List<String> names = names(format, table);
        if (!table.next()) {
            throw noColumns();
        }
        table.requireWidth(names.size(), true);
        List<Type> types = table.requireTypes();
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Field(names.get(i), types.get(i)))
                .toList();
    }

    private static char scan(TextFormat format, Source source, Cells cells) {
        try (TextTable table = new TextTable(format, source, List.of())) {
            if (!table.next()) {
                return table.delimiter();
            }
            if (format.syntax().isKeyed()) {
                scanKeyed(table, cells);
            } else {
                scanPositional(format, table, cells);
            }
            return table.delimiter();
        }
    }

    private static void scanKeyed(TextTable table, Cells cells) {
        Row row = table.row();
        do {
            for (int cell = 0; cell < row.size(); cell++) {
                cells.accept(row.keys().get(cell), row, cell);
            }
        } while (table.next());
    }

    private static void requireFewKeys(int count, Row row) {
        if (count > Row.MAX_CELLS) {
            throw row.failure(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "The file has more than the limit of " + Row.MAX_CELLS + " different keys");
        }
    }

    private static void scanPositional(TextFormat format, TextTable table, Cells cells) {
        boolean named = format.header() != Header.NONE;
        List<String> written = table.names();
        List<String> names = names(format, table);
        table.expect(names.size());
        long count = 0;
        for (boolean more = !named || table.next(); more; more = table.next(), count++) {
            table.requireWidth(names.size(), count < RowArranger.EARLY_ROWS);
            if (named && count == 0) {
                refuseTitle(format, written, table);
            }
            for (int cell = 0; cell < names.size(); cell++) {
                cells.accept(names.get(cell), table.row(), cell);
            }
        }
    }

    private static void addPositional(
            TextFormat format, TextTable table, Map<String, TypeGuess> guesses, Function<String, TypeGuess> newGuess) {
        boolean named = format.header() != Header.NONE;
        List<String> written = table.names();
        List<String> names = names(format, table);
        List<TypeGuess> own = names.stream()
                .map(name -> guesses.computeIfAbsent(name, newGuess))
                .toList();
        scanPositional(format, table, (name, row, cell) -> own.get(cell).add(row, cell));
        for (int cell = 0; named && cell < own.size(); cell++) {
            if (written.get(cell).isEmpty() && own.get(cell).isEmpty()) {
                guesses.remove(names.get(cell));
            }
        }
    }

    private static List<String> names(TextFormat format, TextTable table) {
        boolean named = format.header() != Header.NONE && format.usesHeader();
        List<String> written = table.names();
        Set<String> names = new LinkedHashSet<>();
        for (int i = 0; i < written.size(); i++) {
            if (!names.add(named && !written.get(i).isEmpty() ? written.get(i) : RowArranger.nameAt(i))) {
                throw table.row()
                        .failure(
                                INCORRECT_DATA,
                                "The header has the name %s twice. Set input_format_with_names_use_header = 0 to number the columns"
                                        .formatted(Quoting.excerpt(written.get(i))));
            }
        }
        return List.copyOf(names);
    }

    /** A spreadsheet pads a title to the table's width, so the title has one field and a later row is all names. */
    private static void refuseTitle(TextFormat format, List<String> first, TextTable table) {
        if (isTitle(first) && isAllText(table.row())) {
            throw table.row()
                    .failure(
                            CANNOT_EXTRACT_TABLE_STRUCTURE,
                            "This row looks like the header, but %s stands above it%s. Otherwise give the columns as the third argument of file()"
                                    .formatted(Quoting.excerpt(first.get(0)), format.titleAdvice()));
        }
    }

    private static boolean isTitle(List<String> cells) {
        return cells.size() > 1
                && !cells.get(0).isEmpty()
                && cells.stream().skip(1).allMatch(String::isEmpty);
    }

    private static boolean isAllText(Row row) {
        return TypeGuess.each(row).stream().allMatch(TypeGuess::hasText);
    }

    /** ClickHouse's rule: the first row is a header if it is all text, and some column below it is not. */
    private static Header detectHeader(TextFormat format, List<Source> sources) {
        for (Source source : sources) {
            try (TextTable table = new TextTable(format, source, List.of())) {
                if (table.next()) {
                    List<String> names = table.names();
                    List<TypeGuess> first = TypeGuess.each(table.row());
                    if (!first.stream().allMatch(TypeGuess::couldBeName)) {
                        return Header.NONE;
                    }
                    table.expect(names.size());
                    if (table.next()) {
                        return headerAbove(format, names, first, table);
                    }
                }
            }
        }
        return Header.NONE;
    }

    private static Header headerAbove(TextFormat format, List<String> names, List<TypeGuess> first, TextTable table) {
        Row row = table.row();
        if (row.size() == names.size()
                && table.types()
                        .filter(types -> types.stream().anyMatch(type -> type != Types.STRING))
                        .isPresent()) {
            return Header.NAMES_AND_TYPES;
        }
        List<TypeGuess> below = names.stream().map(name -> new TypeGuess(false)).toList();
        boolean underTitle = names.size() > 2 && isTitle(names);
        int count = 0;
        do {
            table.requireWidth(names.size(), count < RowArranger.EARLY_ROWS);
            if (underTitle) {
                refuseTitle(format, names, table);
                underTitle = isTitle(table.names());
            }
            for (int cell = 0; cell < names.size(); cell++) {
                below.get(cell).add(row, cell);
            }
        } while (++count < ROWS_FOR_HEADER && table.next());
        return IntStream.range(0, names.size())
                        .anyMatch(i -> first.get(i).hasText()
                                && !below.get(i).hasText()
                                && !below.get(i).isEmpty())
                ? Header.NAMES
                : Header.NONE;
    }
}
