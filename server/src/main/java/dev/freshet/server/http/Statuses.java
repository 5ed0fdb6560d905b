package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_COMPILE_REGEXP;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_IPV4;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_IPV6;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_NUMBER;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_UUID;
import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.REQUIRED_PASSWORD;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;
import static dev.freshet.error.ErrorCode.TOO_BIG_AST;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROLE;
import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;
import static dev.freshet.error.ErrorCode.UNKNOWN_STORAGE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TYPE;
import static dev.freshet.error.ErrorCode.UNKNOWN_USER;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.eclipse.jetty.http.HttpStatus;

/** The HTTP status that ClickHouse gives each error. */
final class Statuses {
    private Statuses() {}

    /** Gives a response the status and the headers of an error. */
    static void set(HttpServletRequest request, HttpServletResponse response, ErrorCode code) {
        response.setStatus(of(code));
        response.setContentType("text/plain; charset=UTF-8");
        response.setIntHeader("X-ClickHouse-Exception-Code", code.number());
        if (code == ErrorCode.REQUIRED_PASSWORD && !isFromPage(request)) {
            response.setHeader("WWW-Authenticate", "Basic realm=\"Freshet\", charset=\"UTF-8\"");
        }
    }

    /** A challenge would open the browser's own dialog over the console's. */
    private static boolean isFromPage(HttpServletRequest request) {
        if (request.getHeader("X-Requested-With") != null) {
            return true;
        }
        String mode = request.getHeader("Sec-Fetch-Mode");
        return mode != null
                ? !mode.equals("navigate")
                : request.getHeader("Origin") != null || request.getHeader("Referer") != null;
    }

    private static int of(ErrorCode code) {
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
                    CANNOT_PARSE_IPV4,
                    CANNOT_PARSE_IPV6 -> HttpStatus.BAD_REQUEST_400;
            case REQUIRED_PASSWORD -> HttpStatus.UNAUTHORIZED_401;
            case ACCESS_DENIED, AUTHENTICATION_FAILED, UNKNOWN_USER -> HttpStatus.FORBIDDEN_403;
            case LIMIT_EXCEEDED -> HttpStatus.PAYLOAD_TOO_LARGE_413;
            case UNKNOWN_DATABASE,
                    UNKNOWN_TABLE,
                    UNKNOWN_IDENTIFIER,
                    UNKNOWN_FUNCTION,
                    UNKNOWN_TYPE,
                    UNKNOWN_STORAGE,
                    UNKNOWN_SETTING,
                    UNKNOWN_ROLE,
                    UNKNOWN_FORMAT -> HttpStatus.NOT_FOUND_404;
            case TIMEOUT_EXCEEDED -> HttpStatus.REQUEST_TIMEOUT_408;
            case NOT_IMPLEMENTED -> HttpStatus.NOT_IMPLEMENTED_501;
            default -> HttpStatus.INTERNAL_SERVER_ERROR_500;
        };
    }
}
