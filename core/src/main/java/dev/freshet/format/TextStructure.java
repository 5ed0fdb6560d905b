package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.error.QueryException;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The columns of text files that come without a structure. Every row is looked at, so none can contradict its column's
 * type.
 *
 * @param format knows whether the files have a header
 */
record TextStructure(TextFormat format, List<Field> columns) {
    /** As many as ClickHouse looks at. */
    private static final int ROWS_FOR_HEADER = 25_000;

    static TextStructure infer(TextFormat given, List<Source> sources) {
        if (given.syntax() == InputFormat.Syntax.LINES) {
            return new TextStructure(given, List.of(new Field("line", Types.STRING)));
        }
        TextFormat format = given.detectsHeader() ? given.withHeader(detectHeader(given, sources)) : given;
        Map<String, TypeGuess> guesses = new LinkedHashMap<>();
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
                    addKeyed(format, table, guesses);
                } else {
                    addPositional(format, table, guesses);
                }
            }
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

    private static void addKeyed(TextFormat format, TextTable table, Map<String, TypeGuess> guesses) {
        Row row = table.row();
        do {
            for (int cell = 0; cell < row.size(); cell++) {
                guesses.computeIfAbsent(
                                row.keys().get(cell),
                                key -> new TypeGuess(format.syntax().isJson()))
                        .add(row, cell);
            }
            if (guesses.size() > Row.MOST_CELLS) {
                throw row.failure(
                        CANNOT_EXTRACT_TABLE_STRUCTURE,
                        "The file has more than the limit of " + Row.MOST_CELLS + " different keys");
            }
        } while (table.next());
    }

    private static void addPositional(TextFormat format, TextTable table, Map<String, TypeGuess> guesses) {
        boolean named = format.header() != Header.NONE;
        List<String> written = table.names();
        List<String> names = names(format, table);
        List<TypeGuess> own = names.stream()
                .map(name -> guesses.computeIfAbsent(
                        name, key -> new TypeGuess(format.syntax().isJson())))
                .toList();
        long count = 0;
        for (boolean more = !named || table.next(); more; more = table.next(), count++) {
            table.requireWidth(own.size(), count < RowArranger.EARLY_ROWS);
            if (named && count == 0) {
                refuseTitle(format, written, table);
            }
            for (int cell = 0; cell < own.size(); cell++) {
                own.get(cell).add(table.row(), cell);
            }
        }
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
        return guessEach(row).stream().allMatch(TypeGuess::hasText);
    }

    private static List<TypeGuess> guessEach(Row row) {
        List<TypeGuess> guesses = new ArrayList<>();
        for (int cell = 0; cell < row.size(); cell++) {
            guesses.add(new TypeGuess(false));
            guesses.get(cell).add(row, cell);
        }
        return guesses;
    }

    /** ClickHouse's rule: the first row is a header if it is all text, and some column below it is not. */
    private static Header detectHeader(TextFormat format, List<Source> sources) {
        for (Source source : sources) {
            try (TextTable table = new TextTable(format, source, List.of())) {
                if (table.next()) {
                    List<String> names = table.names();
                    List<TypeGuess> first = guessEach(table.row());
                    if (!first.stream().allMatch(TypeGuess::couldBeName)) {
                        return Header.NONE;
                    }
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
