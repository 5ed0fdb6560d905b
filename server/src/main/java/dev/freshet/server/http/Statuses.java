package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_COMPILE_REGEXP;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_IPV4;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_NUMBER;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_UUID;
import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;
import static dev.freshet.error.ErrorCode.TOO_BIG_AST;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;
import static dev.freshet.error.ErrorCode.UNKNOWN_STORAGE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TYPE;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.error.ErrorCode;
import org.eclipse.jetty.http.HttpStatus;

/** The HTTP status that ClickHouse gives each error. */
final class Statuses {
    private Statuses() {}

    static int of(ErrorCode code) {
        return switch (code) {
            case SYNTAX_ERROR,
                    TOO_BIG_AST,
                    BAD_ARGUMENTS,
                    TYPE_MISMATCH,
                    INCORRECT_DATA,
                    DUPLICATE_COLUMN,
                    ILLEGAL_COLUMN,
                    THERE_IS_NO_COLUMN,
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    CANNOT_COMPILE_REGEXP,
                    CANNOT_PARSE_TEXT,
                    CANNOT_PARSE_QUOTED_STRING,
                    CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    CANNOT_PARSE_NUMBER,
                    CANNOT_PARSE_DATE,
                    CANNOT_PARSE_DATETIME,
                    CANNOT_PARSE_UUID,
                    CANNOT_PARSE_IPV4 -> HttpStatus.BAD_REQUEST_400;
            case ACCESS_DENIED -> HttpStatus.FORBIDDEN_403;
            case UNKNOWN_DATABASE,
                    UNKNOWN_TABLE,
                    UNKNOWN_IDENTIFIER,
                    UNKNOWN_FUNCTION,
                    UNKNOWN_TYPE,
                    UNKNOWN_STORAGE,
                    UNKNOWN_SETTING,
                    UNKNOWN_FORMAT -> HttpStatus.NOT_FOUND_404;
            case TIMEOUT_EXCEEDED -> HttpStatus.REQUEST_TIMEOUT_408;
            case NOT_IMPLEMENTED -> HttpStatus.NOT_IMPLEMENTED_501;
            default -> HttpStatus.INTERNAL_SERVER_ERROR_500;
        };
    }
}
