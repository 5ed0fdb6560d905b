package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;

import dev.freshet.context.FormatSettings;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Splits TabSeparated, and undoes its backslash escapes unless it is the Raw form. */
public final class TabSplitter implements RowSplitter {
    private final TextInput input;
    private final boolean[] stops;
    private final boolean[] stopsInComposite = TextInput.stops("\t");
    private final @Nullable TabQuotes quotes;
    private final boolean isRaw;
    private IntPredicate isComposite;

    /**
     * @param isComposite tells the cells that hold an array, a tuple or a map, whose strings are escaped only once
     * @param quotes is null where they are always text
     */
    TabSplitter(TextInput input, boolean raw, IntPredicate isComposite, @Nullable TabQuotes quotes) {
        this.quotes = quotes;
        this.isRaw = raw;
        this.input = input;
        this.stops = TextInput.stops(raw ? "\t" : "\t\\");
        this.isComposite = isComposite;
    }

    /** Passes whatever stands above the table, and finds out whether quotes may enclose fields. */
    public static RowSplitter open(TextFormat format, TextInput input, List<Field> columns) {
        input.skipLines(format.settings().get(format.skipLines()));
        boolean hasQuotedHeader = false;
        if (!input.isMessage()) {
            Preamble preamble = new Preamble(format, input.ahead().toString(), columns);
            input.skipLines(preamble.titleLines());
            hasQuotedHeader = preamble.hasQuotedHeader();
        }
        FormatSettings.TsvQuotes setting = format.settings().get(FormatSettings.TSV_QUOTES);
        boolean isRaw = format.syntax() == TextSyntax.TSV_RAW;
        TabQuotes quotes = setting == FormatSettings.TsvQuotes.ENCLOSE || !(input.isMessage() || isRaw)
                ? new TabQuotes(setting, hasQuotedHeader, input.isFromWindows())
                : null;
        return new TabSplitter(input, isRaw, cell -> false, quotes);
    }

    @Override
    public void expect(int width, Set<Integer> composites, Set<Integer> withoutText) {
        isComposite = composites::contains;
        if (quotes != null) {
            quotes.expect(width, withoutText::contains);
        }
    }

    @Override
    public boolean isDivisible() {
        return true;
    }

    @Override
    public RowSplitter forLines(TextInput lines) {
        return new TabSplitter(lines, isRaw, isComposite, quotes == null ? null : quotes.forLines());
    }

    @Override
    public boolean next(Row row) {
        if (input.peek() == TextInput.END) {
            return false;
        }
        row.reset(input.line());
        do {
            if (quotes != null && input.peek() == '"' && quotes.encloses(input, row)) {
                quoted(row);
            } else {
                cell(row);
            }
        } while (input.accept('\t'));
        input.acceptLineEnd();
        return true;
    }

    @Override
    public boolean recover(Row row) {
        return input.skipRestOf(row);
    }

    private void quoted(Row row) {
        input.read();
        CsvSplitter.quoted(input, row);
        int next = input.peek();
        if (next != '\t' && next != '\n' && next != '\r' && next != TextInput.END) {
            throw row.failure(
                    CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    "Text follows the closing quote of field %d, %s. Double each quote inside a field, or set input_format_tsv_quotes = 'text'"
                            .formatted(row.size(), Quoting.excerpt(row.text(row.size() - 1))));
        }
    }

    void cell(Row row) {
        boolean[] until = isComposite.test(row.size()) ? stopsInComposite : stops;
        boolean escapedBackslash = false;
        while (input.copyUntil(until, row) == '\\') {
            input.read();
            escapedBackslash |= input.peek() == '\\';
            escape(row);
        }
        row.endCell(escapedBackslash ? Row.Kind.BARE : row.bareKind());
    }

    void escape(Row row) {
        int next = input.peek();
        int known = next == '\t' || next == '\n' || next == '\r' ? next : Quoting.unescape(next);
        if (known >= 0) {
            input.read();
            row.append(known);
        } else if (input.accept('x')) {
            int high = input.read();
            int low = input.read();
            if (!HexFormat.isHexDigit(high) || !HexFormat.isHexDigit(low)) {
                throw row.failure(
                        CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                        "Field " + (row.size() + 1)
                                + " has \\x without two hexadecimal digits. Use the format TSVRaw if backslashes are plain text");
            }
            row.appendEscaped(HexFormat.fromHexDigit(high) << 4 | HexFormat.fromHexDigit(low));
        } else {
            // An unknown escape keeps its backslash, as does \N, which is NULL when it is the whole cell.
            row.append('\\');
        }
    }
}
