package dev.freshet.format.read;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnNotation.Sample;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Settles how one file writes its numbers and dates, once all of its rows have been seen. A setting comes first, then a
 * value of the same column that fits only one notation, and then such values in the other columns.
 */
public final class FileNotation {
    private final TextFormat format;
    private final String origin;
    private final List<Field> columns;
    private final List<Map<Notation, ColumnNotation>> observed = new ArrayList<>();
    private char delimiter;

    public FileNotation(TextFormat format, Source source, List<Field> columns) {
        this.format = format;
        this.origin = source.origin();
        this.columns = columns;
        columns.forEach(column -> observed.add(new EnumMap<>(Notation.class)));
    }

    /** The notation that a setting names, of this one and its rival. */
    public static Optional<Notation> given(Settings settings, Notation first) {
        if (first == Notation.DECIMAL_POINT) {
            String separator = settings.get(FormatSettings.DECIMAL_SEPARATOR);
            return separator.equals("auto")
                    ? Optional.empty()
                    : Optional.of(separator.equals(".") ? first : first.rival());
        }
        return switch (settings.get(FormatSettings.DATE_ORDER)) {
            case AUTO -> Optional.empty();
            case DMY -> Optional.of(Notation.DAY_FIRST);
            case MDY -> Optional.of(Notation.MONTH_FIRST);
        };
    }

    /** The observer that must see the column's values before they can be read in this notation or its rival. */
    public ColumnNotation observer(int column, Notation first) {
        return observed.get(column)
                .computeIfAbsent(
                        first, key -> new ColumnNotation(first, format.syntax().isJson()));
    }

    /** Adds what was seen in later rows of the same file. */
    public void add(FileNotation later) {
        for (int column = 0; column < columns.size(); column++) {
            for (Map.Entry<Notation, ColumnNotation> seen :
                    later.observed.get(column).entrySet()) {
                observer(column, seen.getKey()).add(seen.getValue());
            }
        }
    }

    /** Whether the rows so far mean the same whatever follows them. */
    public boolean isClear() {
        for (Map<Notation, ColumnNotation> column : observed) {
            for (Map.Entry<Notation, ColumnNotation> seen : column.entrySet()) {
                if (seen.getValue().ambiguous().isPresent()
                        && seen.getValue().proofs().isEmpty()
                        && given(format.settings(), seen.getKey()).isEmpty()) {
                    return false;
                }
            }
        }
        return true;
    }

    public void setDelimiter(char found) {
        delimiter = found;
    }

    /** The notation from which the column must be rewritten to be read as the type, if any. Fails if the file leaves it open. */
    public Optional<Notation> settle(int column, Type type) {
        Notation first = Notation.firstOf(type).orElse(null);
        ColumnNotation seen = first == null ? null : observed.get(column).get(first);
        if (first == null || seen == null) {
            return Optional.empty();
        }
        Optional<Notation> given = given(format.settings(), first);
        if (given.isEmpty()
                && type.base() instanceof Type.Moment
                && format.settings().get(FormatSettings.TIME_INPUT) != FormatSettings.TimeInput.BASIC) {
            return Optional.empty();
        }
        given.ifPresentOrElse(notation -> requireFit(column, seen, notation), () -> requireAgreement(column, seen));
        if (seen.isPlain() && seen.ambiguous().isEmpty()) {
            return given.filter(notation -> seen.hasWords());
        }
        Notation notation = given.or(() -> only(seen.proofs().keySet()))
                .orElseGet(() -> seen.ambiguous().isEmpty() ? first : byOtherValues(column, seen, first, type));
        boolean readsAsItIs = seen.isPlain() && notation == Notation.DECIMAL_POINT && !Types.isInteger(type);
        return readsAsItIs ? Optional.empty() : Optional.of(notation);
    }

    private void requireFit(int column, ColumnNotation seen, Notation given) {
        Sample misfit = seen.proofs().get(given.rival());
        if (misfit != null) {
            throw failure(
                    column,
                    misfit,
                    "has %s, but %s is set".formatted(given.rival().description(), given.setting()));
        }
    }

    private void requireAgreement(int column, ColumnNotation seen) {
        if (seen.shortYear().isPresent()) {
            throw failure(
                    column,
                    seen.shortYear().get(),
                    "has no year of four digits. If its last number is a year from 1970 to 2069, set %s or %s"
                            .formatted(Notation.DAY_FIRST.setting(), Notation.MONTH_FIRST.setting()));
        }
        List<Map.Entry<Notation, Sample>> proofs = seen.proofs().entrySet().stream()
                .sorted(Comparator.comparing(proof -> proof.getValue().line()))
                .toList();
        if (proofs.size() > 1) {
            Sample earlier = proofs.get(0).getValue();
            throw failure(
                    column,
                    proofs.get(1).getValue(),
                    "has %s, but %s at line %d has %s. Correct one of them, or read the column as String"
                            .formatted(
                                    proofs.get(1).getKey().description(),
                                    Quoting.excerpt(earlier.text()),
                                    earlier.line(),
                                    proofs.get(0).getKey().description()));
        }
    }

    private Notation byOtherValues(int column, ColumnNotation seen, Notation first, Type type) {
        Set<Notation> proven = EnumSet.noneOf(Notation.class);
        Set<Notation> whole = EnumSet.noneOf(Notation.class);
        for (int i = 0; i < columns.size(); i++) {
            Type own = i == column ? type : columns.get(i).type();
            ColumnNotation other = observed.get(i).get(first);
            if (other != null && Notation.firstOf(own).equals(Optional.of(first))) {
                proven.addAll(other.proofs().keySet());
                whole.addAll(Types.isInteger(own) ? other.wholeOnly() : Set.of());
            }
        }
        // With the mark that is the usual decimal one beside this delimiter, 1.234 may well be a fraction in the wrong
        // place.
        whole.remove(delimiter == ';' ? Notation.DECIMAL_POINT : Notation.DECIMAL_COMMA);
        Set<Notation> signs = proven.isEmpty() ? whole : proven;
        boolean isClean = seen.isPlain() && !Types.isInteger(type);
        if (isClean && !signs.contains(Notation.DECIMAL_COMMA)) {
            return Notation.DECIMAL_POINT;
        }
        // Between commas, another column's 1,5 is too little to turn a clean 1.234 into thousands.
        return only(signs).filter(notation -> !isClean || delimiter != ',').orElseThrow(() -> {
            Sample sample = seen.ambiguous().orElseThrow();
            return failure(
                    column,
                    sample,
                    "is %s with %s, and %s with %s. No other value settles it, so set %s or %s"
                            .formatted(
                                    first.rewrite(sample.text()),
                                    first.description(),
                                    first.rival().rewrite(sample.text()),
                                    first.rival().description(),
                                    first.setting(),
                                    first.rival().setting()));
        });
    }

    private static Optional<Notation> only(Set<Notation> notations) {
        return notations.size() == 1 ? notations.stream().findFirst() : Optional.empty();
    }

    private QueryException failure(int column, Sample sample, String reason) {
        Type type = columns.get(column).type();
        return new QueryException(
                Types.isDate(type)
                        ? CANNOT_PARSE_DATE
                        : Types.isTemporal(type) ? CANNOT_PARSE_DATETIME : CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "At line %d%s, column %s: %s %s"
                        .formatted(
                                sample.line(),
                                origin,
                                Quoting.backQuoted(columns.get(column).name()),
                                Quoting.excerpt(sample.text()),
                                reason));
    }
}
