package dev.freshet.type;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.ATTEMPT_TO_READ_AFTER_EOF;
import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_BOOL;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_IPV4;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_NUMBER;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_UUID;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT;
import static dev.freshet.error.ErrorCode.DECIMAL_OVERFLOW;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.error.ErrorCode.UNEXPECTED_DATA_AFTER_PARSED_VALUE;
import static dev.freshet.error.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static dev.freshet.type.Types.BOOL;
import static dev.freshet.type.Types.DATE;
import static dev.freshet.type.Types.DATE32;
import static dev.freshet.type.Types.DATE_TIME;
import static dev.freshet.type.Types.FLOAT32;
import static dev.freshet.type.Types.FLOAT64;
import static dev.freshet.type.Types.INT16;
import static dev.freshet.type.Types.INT32;
import static dev.freshet.type.Types.INT8;
import static dev.freshet.type.Types.IPV4;
import static dev.freshet.type.Types.NULL;
import static dev.freshet.type.Types.STRING;
import static dev.freshet.type.Types.UINT16;
import static dev.freshet.type.Types.UINT32;
import static dev.freshet.type.Types.UINT64;
import static dev.freshet.type.Types.UINT8;
import static dev.freshet.type.Types.UUID;
import static dev.freshet.type.Types.zone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Parses, converts and prints values. The expected texts and codes are ClickHouse's. */
class ValueTextTest {
    private static final Type MONEY = new Type.Decimal(5, 2);
    private static final Type MILLIS = new Type.DateTime64(3, null);
    private static final Type NEW_YORK = new Type.DateTime(zone("America/New_York"));
    private static final Type LEVEL = new Type.Enumeration(8, new TreeMap<>(Map.of(1L, "low", 2L, "high")));
    private static final Type BYTES = new Type.Array(UINT8);
    private static final Type PAIR = new Type.Tuple(List.of(UINT8, STRING));

    static Stream<Arguments> texts() {
        return Stream.of(
                arguments(UINT8, "+007", "7"),
                arguments(UINT8, "300", "44"),
                arguments(INT8, "-200", "56"),
                arguments(UINT64, "18446744073709551615", "18446744073709551615"),
                arguments(FLOAT64, "1e21", "1e21"),
                arguments(FLOAT64, "1e20", "100000000000000000000"),
                arguments(FLOAT64, "2e23", "2e23"),
                arguments(FLOAT64, "-.00000015", "-1.5e-7"),
                arguments(FLOAT64, "1e-6", "0.000001"),
                arguments(FLOAT64, "4.9e-324", "5e-324"),
                arguments(FLOAT64, "100.", "100"),
                arguments(FLOAT64, "-0.0", "-0"),
                arguments(FLOAT64, "-Infinity", "-inf"),
                arguments(FLOAT64, "NaN", "nan"),
                arguments(FLOAT32, "0.1", "0.1"),
                arguments(FLOAT32, "123456789", "123456790"),
                arguments(MONEY, "-1.239", "-1.23"),
                arguments(MONEY, "1e2", "100"),
                arguments(MONEY, "1e-999999999", "0"),
                arguments(BOOL, "Yes", "true"),
                arguments(DATE, "2024/1/5", "'2024-01-05'"),
                arguments(DATE, "20240105", "'2024-01-05'"),
                arguments(DATE, "2024-01-05 10:00:00", "'2024-01-05'"),
                arguments(DATE, "2024-02-30", "'2024-03-01'"),
                arguments(DATE, "2200-01-01", "'2149-06-06'"),
                arguments(DATE32, "0000-00-00", "'1900-01-01'"),
                arguments(DATE_TIME, "2024-01-05", "'2024-01-05 00:00:00'"),
                arguments(DATE_TIME, "2024-01-05T10:00:00.9+02:00", "'2024-01-05 08:00:00'"),
                arguments(DATE_TIME, "1700000000", "'2023-11-14 22:13:20'"),
                arguments(DATE_TIME, "2200-01-01 00:00:00", "'2106-02-07 06:28:15'"),
                arguments(NEW_YORK, "2024-01-05 10:00:00Z", "'2024-01-05 05:00:00'"),
                arguments(NEW_YORK, "2024-03-10 02:30:00", "'2024-03-10 01:30:00'"),
                arguments(MILLIS, "1969-12-31 23:59:59.0509", "'1969-12-31 23:59:59.050'"),
                arguments(MILLIS, "1700000000123456", "'2023-11-14 22:13:20.123'"),
                arguments(UUID, "61F0C4045CB311E7907BA6006AD3DBA0", "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'"),
                arguments(IPV4, "255.2.30.0", "'255.2.30.0'"),
                arguments(LEVEL, "2", "'high'"),
                arguments(new Type.FixedString(3), "é", "'é\\0'"),
                arguments(BYTES, "[ 1 , NULL, ]", "[1,0]"),
                arguments(PAIR, "( 1 , 'a''b' )", "(1,'a\\'b')"),
                arguments(new Type.Array(STRING.orNull()), "[null,'\\n\\xc3\\xa9\\d']", "[NULL,'\\né\\\\d']"),
                arguments(new Type.Mapping(DATE, BYTES), "{'2024-01-05': [1]}", "{'2024-01-05':[1]}"));
    }

    @ParameterizedTest
    @MethodSource("texts")
    void parsesAndPrints(Type type, String text, String printed) {
        assertThat(ValuePrinter.quoted(type, ValueParser.parse(type, text))).isEqualTo(printed);
    }

    static Stream<Arguments> badTexts() {
        return Stream.of(
                arguments(UINT8, "", ATTEMPT_TO_READ_AFTER_EOF),
                arguments(UINT8, "1.0", CANNOT_PARSE_TEXT),
                arguments(UINT8, "-1", CANNOT_PARSE_NUMBER),
                arguments(FLOAT64, "1f", CANNOT_PARSE_TEXT),
                arguments(FLOAT64, "abc", CANNOT_PARSE_NUMBER),
                arguments(MONEY, "1,5", CANNOT_PARSE_TEXT),
                arguments(MONEY, "1000", ARGUMENT_OUT_OF_BOUND),
                arguments(MONEY, "1E+999999999", ARGUMENT_OUT_OF_BOUND),
                arguments(BOOL, "2", CANNOT_PARSE_BOOL),
                arguments(DATE, "05/01/2024", CANNOT_PARSE_DATE),
                arguments(DATE_TIME, "2024-02-30 00:00:00", CANNOT_PARSE_DATETIME),
                arguments(new Type.DateTime64(9, null), "2290-01-01", DECIMAL_OVERFLOW),
                arguments(UUID, "abc", CANNOT_PARSE_UUID),
                arguments(IPV4, "256.1.1.1", CANNOT_PARSE_IPV4),
                arguments(LEVEL, "3", UNKNOWN_ELEMENT_OF_ENUM),
                arguments(new Type.FixedString(3), "éé", TOO_LARGE_STRING_SIZE),
                arguments(BYTES, "1,2", CANNOT_READ_ARRAY_FROM_TEXT),
                arguments(BYTES, "[1", CANNOT_PARSE_INPUT_ASSERTION_FAILED),
                arguments(BYTES, "[1]x", UNEXPECTED_DATA_AFTER_PARSED_VALUE),
                arguments(PAIR, "(1,a)", CANNOT_PARSE_QUOTED_STRING));
    }

    @ParameterizedTest
    @MethodSource("badTexts")
    void anErrorNamesTheTextAndTheType(Type type, String text, ErrorCode code) {
        assertThatThrownBy(() -> ValueParser.parse(type, text))
                .isInstanceOf(QueryException.class)
                .hasMessageContainingAll(text, type.toString(), "(" + code + ")");
    }

    static Stream<Arguments> conversions() {
        return Stream.of(
                arguments(INT16, "300", UINT8, "44"),
                arguments(INT8, "-1", UINT64, "18446744073709551615"),
                arguments(FLOAT64, "-1.9", INT8, "-1"),
                arguments(FLOAT64, "0.29", MONEY, "0.29"),
                arguments(FLOAT64, "0.5", BOOL, "true"),
                arguments(BOOL, "true", FLOAT32, "1"),
                arguments(MONEY, "1.50", STRING, "'1.5'"),
                arguments(STRING, "1.239", MONEY, "1.23"),
                arguments(new Type.FixedString(3), "a", STRING, "'a'"),
                arguments(UINT8, "2", LEVEL, "'high'"),
                arguments(UINT16, "19000", DATE, "'2022-01-08'"),
                arguments(UINT32, "1700000000", DATE, "'2023-11-14'"),
                arguments(INT32, "-99999", DATE32, "'1900-01-01'"),
                arguments(UINT64, "5000000000", DATE_TIME, "'2106-02-07 06:28:15'"),
                arguments(UINT64, "1700000000123", MILLIS, "'2023-11-14 22:13:20.123'"),
                arguments(FLOAT64, "1700000000.123", MILLIS, "'2023-11-14 22:13:20.123'"),
                arguments(NEW_YORK, "2024-01-01 23:00:00", DATE, "'2024-01-01'"),
                arguments(DATE, "2024-01-01", NEW_YORK, "'2024-01-01 00:00:00'"),
                arguments(NEW_YORK, "2024-11-03 01:30:00", DATE_TIME, "'2024-11-03 05:30:00'"),
                arguments(NULL, "", PAIR, "(0,'')"),
                arguments(NULL, "", UINT8.orNull(), "NULL"),
                arguments(new Type.Array(INT16.orNull()), "[300,NULL]", BYTES, "[44,0]"),
                arguments(new Type.Mapping(UINT8, UINT8), "{1:2}", new Type.Mapping(STRING, BOOL), "{'1':true}"));
    }

    @ParameterizedTest
    @MethodSource("conversions")
    void converts(Type from, String text, Type to, String printed) {
        assertThat(ValuePrinter.quoted(to, convert(from, text, to))).isEqualTo(printed);
    }

    static Stream<Arguments> badConversions() {
        return Stream.of(
                arguments(FLOAT64, "nan", UINT8, CANNOT_CONVERT_TYPE),
                arguments(UINT16, "1000", MONEY, ARGUMENT_OUT_OF_BOUND),
                arguments(UINT8, "3", LEVEL, UNKNOWN_ELEMENT_OF_ENUM),
                arguments(UINT8, "1", BYTES, TYPE_MISMATCH),
                arguments(new Type.Tuple(List.of(UINT8)), "(1)", PAIR, TYPE_MISMATCH));
    }

    @ParameterizedTest
    @MethodSource("badConversions")
    void refusesToConvert(Type from, String text, Type to, ErrorCode code) {
        assertThatThrownBy(() -> convert(from, text, to))
                .hasMessageContainingAll(text, to.toString(), "(" + code + ")");
    }

    private static Object convert(Type from, String text, Type to) {
        return ValueConverter.convert(ValueParser.parse(from, text), from, to);
    }
}
