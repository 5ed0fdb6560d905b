package dev.freshet.format.read.text;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.freshet.format.codec.Row;
import dev.freshet.type.Notation;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The type that ClickHouse would infer for the values seen so far, or String where that type would change one of them. */
final class TypeGuess {
    private enum Shape {
        BOOL,
        INTEGER,
        NEGATIVE,
        /** Beyond Int64, within UInt64. */
        HUGE,
        /** An integer that a Float64 may not hold. */
        LONG,
        FLOAT,
        DATE,
        /** A day that Date holds and DateTime does not. */
        LATE_DATE,
        TIME,
        /** A time that DateTime cannot hold. */
        FINE_TIME,
        ARRAY,
        OBJECT,
        /** A number that is kept as a string: it has quotes, a leading zero or plus, or too many digits. */
        NUMERAL,
        /** A number in a local notation, such as 1,5. */
        LOCAL_NUMBER,
        /** A date in a local notation, such as 31/01/2024. */
        LOCAL_DATE,
        /** Other digits with separators, and those that are as likely an address or a telephone's number. */
        FORMATTED,
        TEXT
    }

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final Pattern EXPONENT = Pattern.compile("-?\\d+(\\.\\d+)?[eE][-+]?\\d{1,2}");
    private static final Pattern TIME =
            Pattern.compile("[ T]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d{1,9})?)?(Z|[-+](0\\d|1[0-4]):[0-5]\\d)?");
    private static final Pattern FORMATTED = Pattern.compile("[-+]?\\d[-\\d.,/:'\\h]*");
    private static final Set<String> NOT_FINITE = Set.of("nan", "NaN", "inf", "-inf", "Infinity", "-Infinity");
    private static final Pattern CODE = Pattern.compile("\\+?\\d+(?: \\d+)+|\\d+(?:\\.\\d+){3}");
    private static final Set<Shape> NOT_PLAIN =
            EnumSet.of(Shape.LOCAL_NUMBER, Shape.LOCAL_DATE, Shape.FORMATTED, Shape.TEXT);
    private static final int FLOAT_DIGITS = 17;
    private static final int EXACT_FLOAT_DIGITS = 15;
    private static final int MAX_KEYS = 1000;
    private static final int MAX_DEPTH = 20;

    private final boolean json;
    private final Set<Shape> seen = EnumSet.noneOf(Shape.class);
    private final Map<String, TypeGuess> members = new TreeMap<>();
    private @Nullable TypeGuess element;

    TypeGuess(boolean json) {
        this.json = json;
    }

    /** A guess for each cell of a row of CSV or TSV. */
    static List<TypeGuess> each(Row row) {
        List<TypeGuess> guesses = new ArrayList<>();
        for (int cell = 0; cell < row.size(); cell++) {
            guesses.add(new TypeGuess(false));
            guesses.get(cell).add(row, cell);
        }
        return guesses;
    }

    void add(Row row, int cell) {
        Row.Kind kind = row.kind(cell);
        if (!row.hasValue(cell) || seen.contains(Shape.TEXT)) {
            return;
        }
        String text = row.text(cell);
        // An array in CSV or TSV is close enough to JSON while it has no double quotes, backslashes or braces.
        if (kind == Row.Kind.NESTED
                || (!json && text.startsWith("[") && text.chars().noneMatch(next -> "\"\\{".indexOf(next) >= 0))) {
            addNested(text);
        } else {
            addScalar(text, kind == Row.Kind.QUOTED);
        }
    }

    private void addNested(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            addValue(parser, 0);
            if (parser.nextToken() != null) {
                seen.add(Shape.TEXT);
            }
        } catch (IOException notNested) {
            seen.add(Shape.TEXT);
        }
    }

    private void addValue(JsonParser parser, int depth) throws IOException {
        JsonToken token = parser.currentToken();
        if (seen.contains(Shape.TEXT) || depth > MAX_DEPTH || members.size() > MAX_KEYS) {
            seen.add(Shape.TEXT);
            parser.skipChildren();
        } else if (token == JsonToken.START_ARRAY) {
            seen.add(Shape.ARRAY);
            element = element == null ? new TypeGuess(json) : element;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                element.addValue(parser, depth + 1);
            }
        } else if (token == JsonToken.START_OBJECT) {
            seen.add(Shape.OBJECT);
            while (parser.nextValue() != JsonToken.END_OBJECT) {
                members.computeIfAbsent(parser.currentName(), key -> new TypeGuess(json))
                        .addValue(parser, depth + 1);
            }
        } else if (token != JsonToken.VALUE_NULL) {
            addScalar(parser.getText(), token == JsonToken.VALUE_STRING);
        }
    }

    void addScalar(String text, boolean quoted) {
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            seen.add(quoted ? Shape.TEXT : Shape.BOOL);
        } else if (text.length() >= 10 && text.charAt(4) == '-' && text.charAt(7) == '-') {
            seen.add(temporal(text));
        } else {
            Shape shape = number(text);
            seen.add(quoted && !NOT_PLAIN.contains(shape) ? Shape.NUMERAL : shape);
        }
    }

    private Shape number(String text) {
        int first = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        int point = digitsEnd(text, first);
        int end = text.startsWith(".", point) ? digitsEnd(text, point + 1) : point;
        if (point == first || end == point + 1 || end < text.length()) {
            return unusualNumber(text);
        }
        if (text.startsWith("+") || (text.charAt(first) == '0' && point > first + 1) || end > 100) {
            return Shape.NUMERAL;
        }
        if (end > point) {
            return end > FLOAT_DIGITS
                            && new BigDecimal(text).stripTrailingZeros().precision() > FLOAT_DIGITS
                    ? Shape.NUMERAL
                    : Shape.FLOAT;
        }
        if (first > 0) {
            seen.add(Shape.NEGATIVE);
        }
        if (point - first <= EXACT_FLOAT_DIGITS) {
            return Shape.INTEGER;
        }
        BigInteger value = new BigInteger(text);
        return Types.INT64.holds(value) ? Shape.LONG : Types.UINT64.holds(value) ? Shape.HUGE : Shape.NUMERAL;
    }

    private Shape unusualNumber(String text) {
        if (EXPONENT.matcher(text).matches()) {
            return json ? Shape.FLOAT : Shape.NUMERAL;
        }
        if (NOT_FINITE.contains(text)) {
            return Shape.FLOAT;
        }
        if (fits(Notation.DAY_FIRST, text)) {
            return Shape.LOCAL_DATE;
        }
        if (!json && !CODE.matcher(text).matches() && fits(Notation.DECIMAL_POINT, text)) {
            return Shape.LOCAL_NUMBER;
        }
        return FORMATTED.matcher(text).matches() ? Shape.FORMATTED : Shape.TEXT;
    }

    private static boolean fits(Notation first, String text) {
        return first.read(text).isPresent() || first.rival().read(text).isPresent();
    }

    private static int digitsEnd(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    private static Shape temporal(String text) {
        if (digitsEnd(text, 0) != 4 || digitsEnd(text, 5) != 7 || digitsEnd(text, 8) != 10) {
            return Shape.TEXT;
        }
        int year = Integer.parseInt(text, 0, 4, 10);
        try {
            LocalDate day = LocalDate.of(year, Integer.parseInt(text, 5, 7, 10), Integer.parseInt(text, 8, 10, 10));
            boolean timed = text.length() > 10;
            // These are the whole years of DateTime64(9).
            if (year < 1678
                    || year > 2261
                    || (timed && !TIME.matcher(text).region(10, text.length()).matches())) {
                return Shape.TEXT;
            }
            if (!timed && year > 2105 && Ranges.holds(day, Types.DATE)) {
                return Shape.LATE_DATE;
            }
            if (year < 1970
                    || year > 2105
                    || text.indexOf('.') > 0
                    || (day.equals(LocalDate.EPOCH) && text.indexOf('+') > 0)) {
                return Shape.FINE_TIME;
            }
            return timed ? Shape.TIME : Shape.DATE;
        } catch (DateTimeException noSuchDay) {
            return Shape.TEXT;
        }
    }

    boolean isEmpty() {
        return seen.isEmpty();
    }

    /** Whether some value is mere text, as a column's name is. */
    boolean hasText() {
        return seen.contains(Shape.TEXT);
    }

    boolean couldBeName() {
        return NOT_PLAIN.containsAll(seen);
    }

    boolean hasLocalNotation() {
        return (seen.contains(Shape.LOCAL_NUMBER) || seen.contains(Shape.LOCAL_DATE))
                && localType().isPresent();
    }

    /** The widest type of the kind that the values may be of once their notation is settled, if they are numbers or dates. */
    Optional<Type> localType() {
        if (isOnly(Shape.LOCAL_DATE, Shape.DATE, Shape.LATE_DATE, Shape.TIME, Shape.FINE_TIME)) {
            return Optional.of(Types.DATE32);
        }
        Set<Shape> others = EnumSet.copyOf(seen);
        others.removeAll(List.of(Shape.INTEGER, Shape.NEGATIVE, Shape.HUGE, Shape.LONG, Shape.FLOAT));
        if (others.remove(Shape.LOCAL_NUMBER)) {
            others.removeAll(List.of(Shape.NUMERAL, Shape.FORMATTED));
        }
        return others.isEmpty() && !seen.isEmpty() ? Optional.of(Types.FLOAT64) : Optional.empty();
    }

    Type type() {
        if (isOnly(Shape.ARRAY) && (json || requireNonNull(element).isUniform())) {
            return new Type.Array(requireNonNull(element).type());
        }
        if (isOnly(Shape.OBJECT) && !members.isEmpty() && members.size() <= MAX_KEYS && !members.containsKey("")) {
            return new Type.Tuple(
                    members.values().stream().map(TypeGuess::type).toList(), List.copyOf(members.keySet()));
        }
        return scalarType().orNull();
    }

    /** Outside JSON an array's strings need quotes, so a String element cannot stand in for a number. */
    private boolean isUniform() {
        return couldBeName() || type().base() != Types.STRING;
    }

    private Type scalarType() {
        if (isOnly(Shape.BOOL)) {
            return Types.BOOL;
        }
        if (isOnly(Shape.INTEGER, Shape.NEGATIVE, Shape.LONG)) {
            return Types.INT64;
        }
        if (isOnly(Shape.INTEGER, Shape.LONG, Shape.HUGE)) {
            return Types.UINT64;
        }
        if (isOnly(Shape.INTEGER, Shape.NEGATIVE, Shape.FLOAT)) {
            return Types.FLOAT64;
        }
        if (isOnly(Shape.DATE, Shape.LATE_DATE)) {
            return Types.DATE;
        }
        if (isOnly(Shape.DATE, Shape.TIME)) {
            return Types.DATE_TIME;
        }
        return isOnly(Shape.DATE, Shape.LATE_DATE, Shape.TIME, Shape.FINE_TIME)
                ? new Type.DateTime64(9, null)
                : Types.STRING;
    }

    private boolean isOnly(Shape... shapes) {
        return !seen.isEmpty() && List.of(shapes).containsAll(seen);
    }
}
