package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.FormatSettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.file.TextEncoding;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.StagedRows;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import dev.freshet.type.ValuePrinter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of one text file, without the blank ones. */
final class TextTable implements AutoCloseable {
    private final TextFormat format;
    private final TextInput input;
    private final RowSplitter splitter;
    private final Row row;
    private final boolean skipsBlanks;
    private final BadRows badRows;

    /** How NULL is spelled, unless that is the usual way. */
    private final byte @Nullable [] nullSpelling;

    private Set<Integer> compositeCells = Set.of();

    /** The number of fields in a blank row that our own writer could have produced, or 0. */
    private int blankWidth;

    /** @param columns are the expected ones, or none if they are not known yet */
    TextTable(TextFormat format, Source source, List<Field> columns) {
        this(format, source, columns, BadRows.none(format));
    }

    TextTable(TextFormat format, Source source, List<Field> columns, BadRows badRows) {
        this.format = format;
        this.badRows = badRows;
        String spelling = format.settings()
                .get(format.syntax() == TextSyntax.CSV ? FormatSettings.CSV_NULL : FormatSettings.TSV_NULL);
        boolean isSpelled = format.syntax().isDelimited() || format.syntax() == TextSyntax.TSKV;
        this.nullSpelling = isSpelled && !spelling.equals(FormatSettings.CSV_NULL.defaultValue())
                ? ByteStrings.bytes(spelling)
                : null;
        this.skipsBlanks = (format.syntax().isDelimited() || format.syntax() == TextSyntax.TSKV)
                && format.settings().get(FormatSettings.SKIP_BLANK_ROWS);
        this.input = new TextInput(source, TextEncoding.of(format.settings()), format.cancellation());
        this.row = input.newRow();
        try {
            input.start();
            // Inferred columns came from this file, so its layout must be found as it was without them.
            splitter = format.splitter()
                    .open(format, input, format.isInferred() && format.syntax().isDelimited() ? List.of() : columns);
        } catch (QueryException failure) {
            input.close();
            throw failure;
        }
    }

    private TextTable(TextTable whole, TextInput lines) {
        format = whole.format;
        input = lines;
        splitter = whole.splitter.forLines(lines);
        row = lines.newRow();
        skipsBlanks = whole.skipsBlanks;
        badRows = BadRows.none(format);
        nullSpelling = whole.nullSpelling;
        compositeCells = whole.compositeCells;
        blankWidth = whole.blankWidth;
    }

    TextInput input() {
        return input;
    }

    /** Whether the rows after the current one may be read in parts. Rows that may be bad must be counted in their order. */
    boolean isDivisible() {
        return splitter.isDivisible() && !FormatSettings.allowsErrors(format.settings());
    }

    /** The rows in some later lines, for another thread. */
    TextTable forLines(TextInput lines) {
        return new TextTable(this, lines);
    }

    char delimiter() {
        return splitter.delimiter();
    }

    List<Field> declared() {
        return splitter.declared();
    }

    /** The current row, which {@link #next} overwrites. */
    Row row() {
        return row;
    }

    boolean next() {
        while (split()) {
            // Where NULL is spelled as nothing, a blank row is one of NULLs.
            boolean couldBeOurs = !row.keys().isEmpty() || (row.size() == blankWidth && blankWidth > 0);
            if (!skipsBlanks || couldBeOurs || !row.isBlank()) {
                if (nullSpelling != null) {
                    row.respellNulls(nullSpelling, format.syntax() != TextSyntax.CSV);
                }
                return true;
            }
        }
        return false;
    }

    private boolean split() {
        while (true) {
            try {
                return splitter.next(row);
            } catch (QueryException failure) {
                if (failure.code() != CANNOT_PARSE_INPUT_ASSERTION_FAILED
                        || !FormatSettings.allowsErrors(format.settings())
                        || !splitter.recover(row)) {
                    throw failure;
                }
                badRows.skip(failure);
            }
        }
    }

    /** Tells how many cells a row has, from the next row on. */
    void expect(int width) {
        splitter.expect(width, Set.of(), Set.of());
    }

    /** Tells how many cells a row has, and which cell holds each column. */
    void expect(int width, List<Field> columns, int[] cells) {
        // Outside CSV, a JSON document is escaped as a string is.
        compositeCells = cellsOf(
                columns,
                cells,
                type -> !type.canBeNull() && (format.syntax() == TextSyntax.CSV || !(type instanceof Type.Json)));
        splitter.expect(width, compositeCells, cellsOf(columns, cells, type -> !ValuePrinter.isText(type)));
        // CSV has quotes around an empty string, but in TSV a row of them is nothing but delimiters.
        boolean holdsBlanks = format.syntax() != TextSyntax.CSV
                && !format.settings().changed().containsKey(FormatSettings.SKIP_BLANK_ROWS.name())
                && cellsOf(columns, cells, type -> !StagedRows.takesEmptyText(type))
                        .isEmpty();
        blankWidth = holdsBlanks || (nullSpelling != null && nullSpelling.length == 0) ? width : 0;
    }

    private static Set<Integer> cellsOf(List<Field> columns, int[] cells, Predicate<Type> test) {
        return IntStream.range(0, cells.length)
                .filter(column -> cells[column] != ColumnMatcher.NONE
                        && test.test(columns.get(column).type()))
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
            List<String> texts =
                    IntStream.range(0, row.size()).mapToObj(this::unescaped).toList();
            // SQL's other names for types, such as text and date, could well be data.
            return texts.stream().allMatch(text -> text.matches("(?s)[A-Z][A-Za-z0-9]*(\\(.*)?"))
                    ? Optional.of(texts.stream().map(Parser::type).toList())
                    : Optional.empty();
        } catch (QueryException notAType) {
            return Optional.empty();
        }
    }

    /** In TSV, the cell of an array, a tuple or a map is split with its escapes, even if it then turns out to be a header's. */
    private String unescaped(int cell) {
        String text = row.text(cell);
        return format.syntax() == TextSyntax.TSV && compositeCells.contains(cell) && text.contains("\\")
                ? (String)
                        ((List<?>) requireNonNull(ValueParser.parse(new Type.Array(Types.STRING), "['" + text + "']")))
                                .get(0)
                : text;
    }

    List<Type> requireTypes() {
        return types().orElseThrow(() ->
                row.failure(INCORRECT_DATA, "Expected a row of supported types, but found " + row.excerpt()));
    }

    /** Fails unless the row has this many cells. If the row comes early in the file, the error suggests a title as the cause. */
    void requireWidth(int width, boolean early) {
        if (row.size() == width) {
            return;
        }
        boolean csv = format.syntax() == TextSyntax.CSV;
        String advice = "";
        if (csv && row.size() > width) {
            advice = ". A field that holds the delimiter needs quotes, as does a number with a decimal comma";
        } else if (csv && row.size() == 1) {
            advice = ". If the delimiter is another, set format_csv_delimiter";
        } else if (format.syntax().isDelimited()
                && row.size() == 1
                && row.text(0).matches("(?s).*[,;].*")) {
            advice = ". If commas or semicolons separate the fields, name the format CSV";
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
