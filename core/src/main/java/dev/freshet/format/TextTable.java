package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.Parser;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rows of one text file, without the blank ones. */
final class TextTable implements AutoCloseable {
    private final TextFormat format;
    private final TextInput input;
    private final RowSplitter splitter;
    private final Row row;
    private final boolean skipsBlanks;
    private Set<Integer> compositeCells = Set.of();

    /** @param columns are the expected ones, or none if they are not known yet */
    TextTable(TextFormat format, Source source, List<Field> columns) {
        InputFormat.Syntax syntax = format.syntax();
        this.format = format;
        this.row = new Row(source.origin());
        // In TSV, an empty line is how a lone String column holds the empty string.
        boolean loneString = syntax != InputFormat.Syntax.CSV
                && columns.size() == 1
                && columns.get(0).type().plain() == Types.STRING;
        this.skipsBlanks =
                syntax.isDelimited() && !loneString && format.settings().get(QuerySettings.SKIP_BLANK_ROWS);
        this.input = new TextInput(source, format.cancellation());
        try {
            input.start(syntax.isDelimited() ? format.settings().get(format.skipLines()) : 0);
            splitter = splitter(columns, source.origin());
        } catch (QueryException failure) {
            input.close();
            throw failure;
        }
    }

    private RowSplitter splitter(List<Field> columns, String origin) {
        return switch (format.syntax()) {
            case CSV -> new CsvSplitter(input, CsvDelimiter.choose(format.settings(), input, columns.size()));
            case TSV, TSV_RAW ->
                new TabSplitter(
                        input, format.syntax() == InputFormat.Syntax.TSV_RAW, cell -> compositeCells.contains(cell));
            case TSKV -> new TskvSplitter(input, columns, origin);
            case LINES -> new LineSplitter(input);
            case JSON_ARRAYS, JSON_STRING_ARRAYS -> new JsonSplitter(input, false, origin);
            case JSON_OBJECTS, JSON_STRING_OBJECTS -> new JsonSplitter(input, true, origin);
            case JSON_DOCUMENT ->
                JsonDocumentSplitter.isDocument(input, columns)
                        ? new JsonDocumentSplitter(format, input, columns, origin)
                        : new JsonSplitter(input, true, origin);
            case JSON_COMPACT_DOCUMENT, JSON_NAMED_ROWS, JSON_COLUMNS, JSON_COMPACT_COLUMNS, JSON_COLUMNS_DOCUMENT ->
                new JsonDocumentSplitter(format, input, columns, origin);
            case ROW_BINARY, ROW_BINARY_DEFAULTS, NATIVE, PARQUET, VALUES ->
                throw new IllegalArgumentException(format.syntax() + " is not split into text");
        };
    }

    List<Field> declared() {
        return splitter.declared();
    }

    /** The current row, which {@link #next} overwrites. */
    Row row() {
        return row;
    }

    boolean next() {
        while (splitter.next(row)) {
            if (!skipsBlanks || !row.isBlank()) {
                return true;
            }
        }
        return false;
    }

    /** Tells which cell holds each column, from the next row on. */
    void expect(List<Field> columns, int[] cells) {
        compositeCells = IntStream.range(0, cells.length)
                .filter(column -> !columns.get(column).type().canBeNull())
                .mapToObj(column -> cells[column])
                .collect(Collectors.toSet());
    }

    /** The current row as a header. */
    List<String> names() {
        return row.texts().stream().map(ColumnMatcher::strip).toList();
    }

    /** The current row as a header's second row, if it is one. */
    Optional<List<Type>> types() {
        try {
            // SQL's other names for types, such as text and date, could well be data.
            return row.texts().stream().allMatch(text -> text.matches("(?s)[A-Z][A-Za-z0-9]*(\\(.*)?"))
                    ? Optional.of(row.texts().stream().map(Parser::type).toList())
                    : Optional.empty();
        } catch (QueryException notAType) {
            return Optional.empty();
        }
    }

    List<Type> requireTypes() {
        return types().orElseThrow(() ->
                row.failure(INCORRECT_DATA, "Expected a row of supported types, but found " + row.excerpt()));
    }

    /** @param early says that the rows before were few enough to be a title */
    void requireWidth(int width, boolean early) {
        if (row.size() == width) {
            return;
        }
        boolean csv = format.syntax() == InputFormat.Syntax.CSV;
        String advice = "";
        if (csv && row.size() > width) {
            advice =
                    ". A field that holds the delimiter needs quotes, and numbers must have no decimal comma or thousands separator";
        } else if (csv && row.size() == 1) {
            advice = ". If the delimiter is another, set format_csv_delimiter";
        }
        throw row.failure(
                csv && row.size() > width ? INCORRECT_DATA : CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "Expected %d fields, but found %d in %s%s%s"
                        .formatted(width, row.size(), row.excerpt(), advice, early ? format.titleAdvice() : ""));
    }

    @Override
    public void close() {
        input.close();
    }
}
