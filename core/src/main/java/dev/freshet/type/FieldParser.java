package dev.freshet.type;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_NUMBER;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a field of a file. It differs from {@link ValueParser} in refusing what that would wrap, saturate or roll over,
 * since in a file such a value is a mistake that nobody would notice afterwards.
 */
public final class FieldParser {
    private static final Pattern GROUPED_NUMBER = Pattern.compile("[-+]?\\d+(?:[.,'\u2019\\h]\\d++)++");
    private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?[-/. ]\\w{1,9}[-/. ]\\d{2,4}\\b.*");
    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})[-/.]?(\\d\\d?)[-/.]?(\\d\\d?)(?:[ T].*)?");
    private static final Pattern NO_SUCH_TIME =
            Pattern.compile(".{8,10}[ T](?:2[5-9]|[3-9]\\d|\\d\\d?:(?:\\d\\d?:)?[6-9]\\d(?<!:\\d\\d:60)).*");
    private static final Pattern FRACTIONAL =
            Pattern.compile("[-+]?\\d+(?:\\.\\d+(?:[eE][-+]?\\d{1,3})?|[eE][-+]?\\d{1,3})");
    private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.000");
    private static final int MAX_NUMBER_LENGTH = 2000;

    /** A spreadsheet shows a longer number with an exponent, and saves only the digits that it shows. */
    private static final int SPREADSHEET_DIGITS = 11;

    private FieldParser() {}

    public static @Nullable Object parse(Type type, String field) {
        Type base = type.base();
        if (Types.isString(base) || base instanceof Type.Enumeration) {
            return ValueParser.parse(base, field);
        }
        String text = field.strip();
        if (Types.isContainer(base)) {
            return new CompositeParser(base, text, FieldParser::parse).parse();
        }
        if (Types.isNumber(base) && base != Types.BOOL) {
            return number(base, text);
        }
        return Types.isTemporal(base)
                ? temporal(base, WrittenDates.unambiguous(text).orElse(text))
                : ValueParser.parse(base, text);
    }

    private static @Nullable Object number(Type type, String text) {
        if (text.equals("true") || text.equals("false")) {
            return ValueParser.parse(type, text.equals("true") ? "1" : "0");
        }
        if (text.length() > MAX_NUMBER_LENGTH) {
            throw ValueParser.failure(CANNOT_PARSE_INPUT_ASSERTION_FAILED, type, text, "it is too long for a number");
        }
        boolean mayBeFractional = text.indexOf('.') > 0 || text.indexOf('e') > 0 || text.indexOf('E') > 0;
        if (type instanceof Type.Int
                && mayBeFractional
                && FRACTIONAL.matcher(text).matches()) {
            return number(type, whole(type, text));
        }
        Object value;
        try {
            value = ValueParser.parse(type, text);
        } catch (QueryException failure) {
            if (failure.code() == ARGUMENT_OUT_OF_BOUND) {
                throw failure;
            }
            if (GROUPED_NUMBER.matcher(text).matches() && !text.matches("[-+]?\\d+(\\.\\d+)?")) {
                throw ValueParser.failure(
                        CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                        type,
                        text,
                        "it has a decimal comma or thousands separators. If its groups have three digits, set input_format_decimal_separator");
            }
            throw failure.code() == CANNOT_PARSE_NUMBER
                    ? failure
                    : new QueryException(CANNOT_PARSE_INPUT_ASSERTION_FAILED, failure.reason());
        }
        if (type instanceof Type.Int integer && !integer.holds(new BigInteger(text))) {
            throw ValueParser.outOfRange(type, text);
        }
        if (value instanceof Float single && single.isInfinite() && Character.isDigit(text.charAt(text.length() - 1))) {
            throw ValueParser.outOfRange(type, text);
        }
        return value;
    }

    /** The digits of a whole number that is written as 12.0 or 1e+05. */
    private static String whole(Type type, String text) {
        BigDecimal number = new BigDecimal(text);
        String fault;
        if (number.stripTrailingZeros().scale() > 0) {
            fault = "expected a whole number";
        } else if (THOUSANDS.matcher(text).matches()) {
            fault = "its point may start a fraction or separate thousands. Set input_format_decimal_separator";
        } else if (number.scale() < 0
                && number.precision() > 1
                && number.precision() - number.scale() > SPREADSHEET_DIGITS) {
            fault = "its last digits are missing, as when a spreadsheet has rounded it";
        } else {
            return number.toBigInteger().toString();
        }
        throw ValueParser.failure(CANNOT_PARSE_INPUT_ASSERTION_FAILED, type, text, fault);
    }

    private static @Nullable Object temporal(Type type, String text) {
        ErrorCode code = Types.isDate(type) ? CANNOT_PARSE_DATE : CANNOT_PARSE_DATETIME;
        if (YEAR_LAST.matcher(text).matches()) {
            throw ValueParser.failure(
                    code,
                    type,
                    text,
                    "expected YYYY-MM-DD. If it is a date that ends in its year, set input_format_date_order to 'dmy' or 'mdy'");
        }
        Object value = ValueParser.parse(type, text);
        Matcher parts = YEAR_FIRST.matcher(text);
        // MySQL writes a missing date as zeros.
        if (!parts.matches() || text.startsWith("0000-00-00")) {
            return value;
        }
        LocalDate written;
        try {
            written = LocalDate.of(
                    Integer.parseInt(parts.group(1)),
                    Integer.parseInt(parts.group(2)),
                    Integer.parseInt(parts.group(3)));
        } catch (DateTimeException failure) {
            throw ValueParser.failure(code, type, text, "there is no such date");
        }
        if (NO_SUCH_TIME.matcher(text).matches()) {
            throw ValueParser.failure(code, type, text, "there is no such time of day");
        }
        Object unbounded = type instanceof Type.DateTime moment
                ? ValueParser.parse(new Type.DateTime64(0, moment.zone()), text)
                : Types.isDate(type) ? written : value;
        if (!Objects.equals(value, unbounded)) {
            throw ValueParser.outOfRange(type, text);
        }
        return value;
    }
}
