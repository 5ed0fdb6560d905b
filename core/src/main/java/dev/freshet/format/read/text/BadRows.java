package dev.freshet.format.read.text;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.FileNotation;
import dev.freshet.format.read.TextFormat;
import dev.freshet.function.cast.FieldConversions;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides which rows of one text file are left out under input_format_allow_errors_num and _ratio. */
final class BadRows {
    private final TextFormat format;
    private final long maxCount;
    private final double maxRatio;
    private long good;
    private long bad;
    private @Nullable QueryException first;

    private BadRows(TextFormat format, long maxCount, double maxRatio) {
        this.format = format;
        this.maxCount = maxCount;
        this.maxRatio = maxRatio;
    }

    static BadRows allowedBy(TextFormat format) {
        Settings settings = format.settings();
        return new BadRows(
                format,
                settings.get(FormatSettings.ALLOW_ERRORS),
                Double.parseDouble(settings.get(FormatSettings.ALLOW_ERRORS_RATIO)));
    }

    static BadRows none(TextFormat format) {
        return new BadRows(format, 0, 0);
    }

    /** Counts a row that is left out. As in ClickHouse, it fails once the rows so far are beyond both limits. */
    void skip(QueryException failure) {
        bad++;
        first = first == null ? failure : first;
        if (bad > maxCount && (double) bad > maxRatio * (double) (good + bad)) {
            throw maxCount == 0 && maxRatio == 0
                    ? failure
                    : failure.within(
                            "and %d bad rows of %d are more than input_format_allow_errors_num and _ratio allow"
                                    .formatted(bad, good + bad));
        }
    }

    Optional<String> warning() {
        return Optional.ofNullable(first)
                .map(failure -> "%d of %d rows were bad and left out. The first: %s"
                        .formatted(bad, good + bad, failure.reason()));
    }

    /** Whether all the row's values can be read. Otherwise DuckDB would find that out, and could then only fail the statement. */
    boolean admits(Row row, int[] cells, List<Field> fields, String origin) {
        for (int i = 0; i < cells.length && (maxCount > 0 || maxRatio > 0); i++) {
            QueryException failure = cells[i] == ColumnMatcher.NONE || !row.hasValue(cells[i])
                    ? null
                    : check(row.text(cells[i]), fields.get(i).type().base());
            if (failure != null) {
                skip(new QueryException(
                        failure.code(),
                        "At line %d%s, column %s: %s"
                                .formatted(
                                        row.line(),
                                        origin,
                                        Quoting.backQuoted(fields.get(i).name()),
                                        failure.reason())));
                return false;
            }
        }
        good++;
        return true;
    }

    /** A value in a local notation is not bad. Which notation holds is settled later, for the whole file. */
    private @Nullable QueryException check(String text, Type type) {
        QueryException failure = type == Types.STRING ? null : parse(() -> text, type);
        Notation first = failure == null ? null : Notation.firstOf(type).orElse(null);
        if (first == null) {
            return failure;
        }
        List<Notation> notations =
                FileNotation.given(format.settings(), first).map(List::of).orElse(List.of(first, first.rival()));
        return notations.stream().anyMatch(notation -> parse(() -> notation.rewrite(text), type) == null)
                ? null
                : failure;
    }

    private @Nullable QueryException parse(Supplier<String> text, Type type) {
        try {
            FieldConversions.toEngineText(
                    text.get(),
                    type,
                    format.syntax().isJson(),
                    format.settings().get(FormatSettings.TIME_INPUT));
            return null;
        } catch (QueryException failure) {
            return failure;
        }
    }
}
