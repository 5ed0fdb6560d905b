package dev.freshet.type;

import static dev.freshet.error.ErrorCode.ATTEMPT_TO_READ_AFTER_EOF;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_BOOL;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_IPV4;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_IPV6;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_NUMBER;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_UUID;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.freshet.error.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a whole string as one value, as CAST does. */
public final class ValueParser {
    private static final Pattern INTEGER = Pattern.compile("[-+]?\\d+");
    private static final Pattern NUMBER = Pattern.compile("[-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d{1,9})?");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)([-+]?)(?:(nan)|inf|infinity)");
    private static final Pattern UUID_TEXT =
            Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\p{XDigit}{32}");

    private ValueParser() {}

    /**
     * An integer outside its type's range wraps and a date outside it saturates, as in ClickHouse. Text that does not
     * parse fails even for a Nullable type, where ClickHouse's CAST gives NULL.
     */
    public static @Nullable Object parse(Type type, String text) {
        Type base = type.base();
        if (base instanceof Type.Int integer) {
            return integer(integer, text);
        }
        if (base instanceof Type.Interval) {
            return integer(Types.INT64, text);
        }
        if (base instanceof Type.Floating floating) {
            String java = floatInJava(floating, text);
            return floating.bits() == 32 ? (Object) Float.valueOf(java) : (Object) Double.valueOf(java);
        }
        if (base instanceof Type.Decimal decimal) {
            if (!NUMBER.matcher(text).matches()) {
                throw failure(
                        text.isEmpty() ? ATTEMPT_TO_READ_AFTER_EOF : CANNOT_PARSE_TEXT,
                        base,
                        text,
                        "expected a number");
            }
            return Ranges.decimal(new BigDecimal(text), decimal);
        }
        if (base instanceof Type.Moment moment) {
            return TimeParser.moment(moment, text);
        }
        if (base instanceof Type.FixedString fixed) {
            return padded(fixed, text);
        }
        if (base instanceof Type.Enumeration enumeration) {
            return member(enumeration, text);
        }
        if (base instanceof Type.Simple simple) {
            return switch (simple) {
                case STRING -> text;
                case BOOL -> bool(text);
                case DATE, DATE32 -> TimeParser.date(simple, text);
                case UUID -> uuid(text);
                case IPV4 ->
                    Addresses.version4(text)
                            .orElseThrow(() ->
                                    failure(CANNOT_PARSE_IPV4, base, text, "expected four numbers from 0 to 255"));
                case IPV6 ->
                    Addresses.version6(text)
                            .orElseThrow(() ->
                                    failure(CANNOT_PARSE_IPV6, base, text, "expected an address such as 2001:db8::1"));
                case DYNAMIC ->
                    throw failure(NOT_IMPLEMENTED, base, text, "only a path of a JSON column has this type");
                case NOTHING -> null;
            };
        }
        if (base instanceof Type.Json json) {
            return JsonFieldParser.object(json, text);
        }
        if (base instanceof Type.AggregateState) {
            throw failure(NOT_IMPLEMENTED, base, text, "aggregate states cannot be read from text");
        }
        return new CompositeParser(base, text, ValueParser::parse).parse();
    }

    /** Like {@link #parse}, but an integer outside its type's range fails, at any depth. */
    public static @Nullable Object parseWithoutWrapping(Type type, String text) {
        Type base = type.base();
        if (Types.isContainer(base)) {
            return new CompositeParser(base, text, ValueParser::parseWithoutWrapping).parse();
        }
        Object value = parse(base, text);
        if (base instanceof Type.Int integer && !integer.holds(new BigInteger(text))) {
            throw outOfRange(base, text);
        }
        return value;
    }

    /** Whether the text is digits, after at most a sign. */
    public static boolean isInteger(String text) {
        return INTEGER.matcher(text).matches();
    }

    static QueryException failure(ErrorCode code, Type type, String text, String cause) {
        return new QueryException(code, "Cannot parse %s as %s: %s".formatted(Quoting.excerpt(text), type, cause));
    }

    static QueryException outOfRange(Type type, String text) {
        return failure(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, type, text, "it is outside the type's range");
    }

    private static Number integer(Type.Int type, String text) {
        boolean negativeUnsigned = !type.signed() && text.startsWith("-");
        if (!negativeUnsigned && INTEGER.matcher(text).matches()) {
            return Ranges.wrap(new BigInteger(text), type);
        }
        if (negativeUnsigned) {
            throw failure(CANNOT_PARSE_NUMBER, type, text, "the type has no negative numbers");
        }
        ErrorCode code = text.isEmpty()
                ? ATTEMPT_TO_READ_AFTER_EOF
                : text.matches("[-+](\\D.*)?") ? CANNOT_PARSE_NUMBER : CANNOT_PARSE_TEXT;
        throw failure(code, type, text, "expected a whole number");
    }

    /** Java's parser also takes hexadecimal, suffixes and blanks, so the text is checked first. */
    private static String floatInJava(Type type, String text) {
        Matcher number = NUMBER.matcher(text);
        if (number.matches()) {
            return text;
        }
        Matcher special = NOT_FINITE.matcher(text);
        if (special.matches()) {
            return special.group(2) != null ? "NaN" : special.group(1) + "Infinity";
        }
        throw failure(number.lookingAt() ? CANNOT_PARSE_TEXT : CANNOT_PARSE_NUMBER, type, text, "expected a number");
    }

    private static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "on", "enable", "enabled", "1" -> true;
            case "false", "f", "no", "n", "off", "disable", "disabled", "0" -> false;
            default -> throw failure(CANNOT_PARSE_BOOL, Types.BOOL, text, "expected true or false");
        };
    }

    private static String padded(Type.FixedString type, String text) {
        int bytes = ByteStrings.bytes(text).length;
        if (bytes > type.length()) {
            throw failure(TOO_LARGE_STRING_SIZE, type, text, "it has " + bytes + " bytes");
        }
        return text + "\0".repeat(type.length() - bytes);
    }

    private static long member(Type.Enumeration type, String text) {
        return type.numberOf(text)
                .or(() -> Optional.of(text)
                        .filter(digits -> digits.matches("[-+]?\\d{1,5}"))
                        .map(Long::valueOf)
                        .filter(number -> type.members().containsKey(number)))
                .orElseThrow(() -> failure(UNKNOWN_ELEMENT_OF_ENUM, type, text, "there is no such element"));
    }

    private static UUID uuid(String text) {
        if (!UUID_TEXT.matcher(text).matches()) {
            throw failure(CANNOT_PARSE_UUID, Types.UUID, text, "expected 32 hexadecimal digits");
        }
        String digits = text.replace("-", "");
        return new UUID(HexFormat.fromHexDigitsToLong(digits, 0, 16), HexFormat.fromHexDigitsToLong(digits, 16, 32));
    }
}
