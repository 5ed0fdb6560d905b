package dev.freshet.format.read;

import dev.freshet.format.codec.Row;
import dev.freshet.type.FastFieldParser;
import dev.freshet.type.Notation;
import dev.freshet.type.WrittenDates;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the values of one column of one file tell of the notation of its numbers, or of its dates. */
public final class ColumnNotation {
    /** The first value of some kind, for an error. */
    record Sample(long line, String text) {}

    private static final int SHORTEST_DATE = "1/1/24".length();

    private final Notation first;
    private final boolean isJson;
    private final Map<Notation, Sample> proofs = new EnumMap<>(Notation.class);

    /** Notations under which a value that fits both is a whole number, while under the rival it is not. */
    private final Set<Notation> wholeOnly = EnumSet.noneOf(Notation.class);

    private @Nullable Sample ambiguous;
    private @Nullable Sample shortYear;
    private boolean isPlain = true;
    private boolean provesPoint;
    private boolean hasWords;

    /** @param first is the notation that {@link Notation#firstOf} gives for the column's type */
    ColumnNotation(Notation first, boolean isJson) {
        this.first = first;
        this.isJson = isJson;
    }

    /** Whether a value that {@link FastFieldParser} reads could still show which notation the column has. */
    boolean isOpen() {
        return !provesPoint;
    }

    /** Takes a cell that is not empty. Returns true if what it means depends on the notation. */
    public boolean observe(Row row, int cell) {
        if (first == Notation.DECIMAL_POINT) {
            return observeNumber(row, cell);
        }
        byte[] text = row.bytes();
        int start = row.start(cell);
        if (row.end(cell) - start < SHORTEST_DATE) {
            return false;
        }
        hasWords |= text[start] >= 'A';
        // A day or a month has at most two digits.
        return (text[start] == ' ' || (isDigit(text[start]) && (text[start + 1] < '0' || text[start + 2] < '0')))
                && compareReadings(row, cell);
    }

    /** Numbers of the usual kind are judged by their bytes, as a clean file has little else. */
    private boolean observeNumber(Row row, int cell) {
        byte[] text = row.bytes();
        int start =
                text[row.start(cell)] == '-' || text[row.start(cell)] == '+' ? row.start(cell) + 1 : row.start(cell);
        int end = row.end(cell);
        int point = -1;
        boolean hasExponent = false;
        boolean hasMarks = false;
        for (int at = start; at < end; at++) {
            byte next = text[at];
            if (next == '.' && point < 0) {
                point = at;
            } else if (next == 'e' || next == 'E' || next == '-' || next == '+') {
                hasExponent = true;
            } else if (next == ',' || next == '.' || next == '\'' || next <= ' ') {
                hasMarks = true;
            } else if (!isDigit(next)) {
                return false;
            }
        }
        if (hasMarks) {
            return (isDigit(text[end - 1]) || text[end - 1] == ' ') && compareReadings(row, cell);
        }
        if (point < 0) {
            return false;
        }
        if (hasExponent || end - point != 4 || point == start || point - start > 3 || text[start] == '0') {
            provePoint(row, cell);
            return false;
        }
        boolean isWhole = text[end - 1] == '0' && text[end - 2] == '0' && text[end - 3] == '0';
        if (isJson && row.kind(cell) == Row.Kind.BARE) {
            provePoint(row, cell);
        } else if (!isWhole) {
            wholeOnly.add(Notation.DECIMAL_COMMA);
        }
        ambiguous = ambiguous == null ? sample(row, cell) : ambiguous;
        return true;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    private void provePoint(Row row, int cell) {
        if (!provesPoint) {
            provesPoint = true;
            proofs.putIfAbsent(Notation.DECIMAL_POINT, sample(row, cell));
        }
    }

    private boolean compareReadings(Row row, int cell) {
        Sample sample = sample(row, cell);
        Optional<String> one = first.read(sample.text());
        Optional<String> other = first.rival().read(sample.text());
        if (one.isEmpty() && other.isEmpty()) {
            return false;
        }
        if (first == Notation.DAY_FIRST && shortYear == null && !WrittenDates.hasFullYear(sample.text())) {
            shortYear = sample;
        }
        if (one.isEmpty() || other.isEmpty()) {
            proofs.putIfAbsent(one.isEmpty() ? first.rival() : first, sample);
        } else if (!one.equals(other)) {
            ambiguous = ambiguous == null || isPlain ? sample : ambiguous;
            if (first == Notation.DECIMAL_POINT && !sample.text().strip().endsWith("000")) {
                wholeOnly.add(sample.text().contains(",") ? first : first.rival());
            }
        }
        isPlain = false;
        return true;
    }

    /** Adds what another observer saw in later rows. */
    void add(ColumnNotation later) {
        later.proofs.forEach(proofs::putIfAbsent);
        wholeOnly.addAll(later.wholeOnly);
        boolean prefersLater = ambiguous == null || (isPlain && !later.isPlain && later.ambiguous != null);
        ambiguous = prefersLater ? later.ambiguous : ambiguous;
        shortYear = shortYear == null ? later.shortYear : shortYear;
        isPlain &= later.isPlain;
        provesPoint |= later.provesPoint;
        hasWords |= later.hasWords;
    }

    private static Sample sample(Row row, int cell) {
        return new Sample(row.line(), row.text(cell));
    }

    /** The notations that some value fits alone, each with the first such value. */
    Map<Notation, Sample> proofs() {
        return proofs;
    }

    Set<Notation> wholeOnly() {
        return wholeOnly;
    }

    /** A value that the two notations read differently. */
    Optional<Sample> ambiguous() {
        return Optional.ofNullable(ambiguous);
    }

    Optional<Sample> shortYear() {
        return Optional.ofNullable(shortYear);
    }

    /** Whether some value may be a date that starts with its month's name. */
    boolean hasWords() {
        return hasWords;
    }

    /** Whether every value that is a number or a date is written as Freshet would write one. */
    boolean isPlain() {
        return isPlain;
    }
}
