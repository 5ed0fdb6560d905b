package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_COMPILE_REGEXP;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static dev.freshet.error.ErrorCode.DECIMAL_OVERFLOW;
import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY;
import static dev.freshet.error.ErrorCode.INVALID_JOIN_ON_EXPRESSION;
import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.EngineFailures;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Words DuckDB's errors for users. They carry no code, so they are told apart by their text. The original stays as the cause. */
final class EngineErrors {
    private static final Pattern OUT_OF_RANGE =
            Pattern.compile("with value (\\S+) can't be cast|Could not cast value (\\S+)|Casting value \"(\\S+)\"");

    private static final Pattern DAMAGED_PARQUET = Pattern.compile(
            "Parquet|TProtocolException|Failed to read file|ecompression fail|Out of buffer|don't know what type");

    /** A commit or a checkpoint that runs out of memory keeps only the words of the cause, without its kind. */
    private static final Pattern OUT_OF_MEMORY = Pattern.compile(
            "Out of Memory Error|^(TransactionContext Error|FATAL Error|IO Error: Checkpoint).*"
                    + "(Allocation failure|bad allocation|(pin block|allocate block|allocate data|memory data) of size)");

    private static final Pattern FAILURE_TO_LOG =
            Pattern.compile("Failed to commit: Could not write file \".*\\.wal\"");

    private static final Pattern CONFLICT = Pattern.compile(
            "TransactionContext Error: (Conflict on tuple deletion|Catalog write-write conflict|Transaction conflict)");

    private static final System.Logger LOG = System.getLogger(EngineErrors.class.getName());

    private EngineErrors() {}

    static boolean invalidatesDatabase(SQLException failure) {
        String text = String.valueOf(failure.getMessage());
        return text.contains("FATAL Error") || text.contains("has been invalidated");
    }

    /** Our locks leave no true conflict. A statement that ran out of memory may keep its claim on rows or a table, until a reopening. */
    static boolean findsStaleClaim(SQLException failure) {
        return CONFLICT.matcher(String.valueOf(failure.getMessage())).lookingAt();
    }

    static boolean findsEarlierInstance(SQLException failure) {
        return String.valueOf(failure.getMessage())
                .startsWith("Connection Error: Can't open a connection to same database");
    }

    static boolean isFailureToLog(QueryException failure) {
        return FAILURE_TO_LOG.matcher(String.valueOf(failure.getCause())).find();
    }

    static boolean hidesItsCause(SQLException failure) {
        return String.valueOf(failure.getMessage()).endsWith("Invalid result set");
    }

    static boolean isMissingTable(SQLException failure) {
        return String.valueOf(failure.getMessage()).startsWith("Catalog Error: Table");
    }

    static QueryException translate(SQLException failure) {
        String text = String.valueOf(failure.getMessage());
        return EngineFailures.unwrap(text)
                .map(own -> new QueryException(own.code(), own.reason(), failure))
                .orElseGet(() -> classify(text, failure));
    }

    private static QueryException classify(String text, SQLException failure) {
        if (hidesItsCause(failure)) {
            return new QueryException(ABORTED, "The query failed on data that has changed since. Try again", failure);
        }
        if (text.contains("No space left")
                || text.contains("File too large")
                || text.contains("quota exceeded")
                || text.contains("max_temp_directory_size")) {
            return new QueryException(NOT_ENOUGH_SPACE, "The disk is full", failure);
        }
        if (text.contains("has been invalidated") || findsEarlierInstance(failure)) {
            return reopening(failure);
        }
        // Runner reports our own cancellations. DuckDB also interrupts a query one of whose threads has failed.
        if (text.startsWith("INTERRUPT Error")) {
            return new QueryException(
                    ABORTED, "The statement was interrupted, probably for lack of memory. Try again", failure);
        }
        if (OUT_OF_MEMORY.matcher(text).find()) {
            return new QueryException(
                    MEMORY_LIMIT_EXCEEDED, "The query needs more memory than max_server_memory_usage allows", failure);
        }
        if (text.contains("decode: could not convert") || text.contains("Invalid string encoding")) {
            return new QueryException(
                    INCORRECT_DATA,
                    "A Parquet column is declared as text, but has bytes that are not UTF-8. Write it as binary, which in ClickHouse takes output_format_parquet_string_as_string = 0",
                    failure);
        }
        if (DAMAGED_PARQUET.matcher(detail(text)).find()) {
            return new QueryException(
                    INCORRECT_DATA, "A Parquet file is damaged, or uses a feature that is not supported", failure);
        }
        if (text.contains("Map keys must be unique")) {
            return new QueryException(INCORRECT_DATA, "Parquet cannot hold a Map that has a key twice", failure);
        }
        if (text.contains("Division by zero")) {
            return new QueryException(ILLEGAL_DIVISION, "Division by zero", failure);
        }
        if (text.contains("More than one row returned by a subquery")) {
            return new QueryException(
                    INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row", failure);
        }
        if (text.contains("Out of Range Error") || text.contains("Conversion Error")) {
            Matcher matcher = OUT_OF_RANGE.matcher(text);
            String value = matcher.find()
                    ? "The value "
                            + IntStream.rangeClosed(1, 3)
                                    .mapToObj(matcher::group)
                                    .filter(Objects::nonNull)
                                    .findFirst()
                                    .orElseThrow()
                    : "A value";
            return text.contains("DECIMAL")
                    ? new QueryException(
                            DECIMAL_OVERFLOW, value + " has more digits than its Decimal type holds", failure)
                    : new QueryException(
                            VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, value + " is outside the range of its type", failure);
        }
        if (text.contains("Max expression depth")) {
            return new QueryException(TOO_DEEP_RECURSION, "The query is nested too deeply", failure);
        }
        if (text.contains("subqueries in lambda")) {
            return new QueryException(NOT_IMPLEMENTED, "A subquery cannot use a lambda's parameter", failure);
        }
        if (Pattern.compile(
                        "missing [)\\]]|unexpected \\)|invalid (escape sequence|character class|perl operator|named capture)|repetition|trailing \\\\")
                .matcher(text)
                .find()) {
            return new QueryException(
                    CANNOT_COMPILE_REGEXP,
                    "A regular expression is not valid: " + detail(text).replace("(?s)", ""),
                    failure);
        }
        if (text.contains("Invalid replacement string")) {
            return new QueryException(
                    BAD_ARGUMENTS,
                    "A replacement refers to a group that its regular expression does not have",
                    failure);
        }
        if (text.contains("ASOF")) {
            return new QueryException(
                    INVALID_JOIN_ON_EXPRESSION,
                    "ASOF JOIN needs equalities and exactly one inequality between its sides",
                    failure);
        }
        if (text.contains("Like pattern") || text.contains("Invalid escape")) {
            return new QueryException(BAD_ARGUMENTS, "A LIKE pattern ends with a lone backslash", failure);
        }
        if (text.contains("orrupt")
                || text.contains("not a valid DuckDB database")
                || text.contains("Serialization Error")
                || text.contains("while replaying WAL")
                || (text.contains("Could not read enough bytes") && text.contains("data.duckdb"))) {
            return new QueryException(CORRUPTED_DATA, "The database file is damaged: " + detail(text), failure);
        }
        if (text.contains("IO Error")) {
            return new QueryException(
                    CANNOT_READ_ALL_DATA, "Reading or writing a file failed: " + detail(text), failure);
        }
        LOG.log(System.Logger.Level.WARNING, "DuckDB could not run a statement: {0}", detail(text));
        return new QueryException(
                LOGICAL_ERROR,
                "Freshet has a bug, and could not run the statement. The server's log has the cause",
                failure);
    }

    static QueryException reopening(SQLException failure) {
        return new QueryException(
                ABORTED, "The database is being reopened after a lack of disk or memory. Try again", failure);
    }

    private static String detail(String text) {
        return text.lines().findFirst().orElse("").replaceFirst("^[A-Za-z ]+ Error: ", "");
    }
}
