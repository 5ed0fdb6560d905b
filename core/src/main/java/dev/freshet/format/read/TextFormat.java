package dev.freshet.format.read;

import dev.freshet.context.Cancellation;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.Header;

/**
 * A text format with the settings that bear on it.
 *
 * @param header is the header that the files are known to have
 * @param detectsHeader says that they may have one nonetheless
 * @param isInferred says that the columns and the header were inferred from the files
 */
public record TextFormat(
        TextSyntax syntax,
        RowSplitter.Factory splitter,
        Header header,
        boolean detectsHeader,
        boolean isInferred,
        Settings settings,
        Cancellation cancellation) {
    public TextFormat inferred(Header known) {
        return new TextFormat(syntax, splitter, known, false, true, settings, cancellation);
    }

    public TextFormat with(Settings other) {
        return new TextFormat(syntax, splitter, header, detectsHeader, isInferred, other, cancellation);
    }

    public Setting<Long> skipLines() {
        return syntax == TextSyntax.CSV ? FormatSettings.CSV_SKIP_LINES : FormatSettings.TSV_SKIP_LINES;
    }

    /** Whether a row may have fewer fields than there are columns, or more. */
    public boolean takesAnyWidth() {
        return switch (syntax) {
            case CSV -> settings.get(FormatSettings.CSV_ANY_WIDTH);
            case TSV, TSV_RAW -> settings.get(FormatSettings.TSV_ANY_WIDTH);
            case JSON_ARRAYS -> settings.get(FormatSettings.JSON_ANY_WIDTH);
            default -> false;
        };
    }

    public boolean usesHeader() {
        return settings.get(FormatSettings.USE_HEADER);
    }

    /** In CSV and TSV, an unknown name beside a missing column is more often a misspelling than an extra. */
    public boolean skipsUnknown(boolean hasAllColumns) {
        Setting<Boolean> skip = FormatSettings.SKIP_UNKNOWN_FIELDS;
        return settings.get(skip)
                && (!syntax.isDelimited() || hasAllColumns || settings.changed().containsKey(skip.name()));
    }

    public String titleAdvice() {
        return syntax.isDelimited()
                ? ". If a title stands above the table, set " + skipLines().name() + " to its number of lines"
                : "";
    }
}
