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

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.EngineFailures;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Words DuckDB's errors for users. They carry no code, so they are told apart by their text. The original stays as the cause. */
final class EngineErrors {
    private static final Pattern OUT_OF_RANGE =
            Pattern.compile("with value (\\S+) can't be cast|Could not cast value (\\S+)|Casting value \"(\\S+)\"");

    private static final Pattern FAILURE_TO_LOG =
            Pattern.compile("Failed to commit: Could not write file \".*\\.wal\"");

    private static final Pattern CONFLICT = Pattern.compile(
            "TransactionContext Error: (Conflict on tuple deletion|Catalog write-write conflict|Transaction conflict)");

    private static final System.Logger LOG = System.getLogger(EngineErrors.class.getName());

    private static final String REOPENING = "The database is being reopened after a lack of disk or memory. Try again";
    private static final String EARLIER_INSTANCE = "Connection Error: Can't open a connection to same database";
    private static final String BAD_CONVERSION = "((Out of Range|Conversion) Error|Information loss on integer cast)";

    /** Gives the user a code and a reason for the errors in whose text the words are found. */
    private record Rule(Pattern words, ErrorCode code, UnaryOperator<String> reason) {}

    /** The first rule that matches counts. */
    private static final List<Rule> RULES = List.of(
            rule(
                    "No space left|File too large|quota exceeded|max_temp_directory_size",
                    NOT_ENOUGH_SPACE,
                    "The disk is full"),
            rule("has been invalidated|^" + EARLIER_INSTANCE, ABORTED, REOPENING),
            // Whoever asks for a checkpoint beside open transactions tries again, so this is nothing for the log.
            rule("Cannot CHECKPOINT", ABORTED, "A checkpoint must wait for other transactions"),
            // Runner reports our own cancellations. DuckDB also interrupts a query one of whose threads has failed.
            rule("^INTERRUPT Error", ABORTED, "The statement was interrupted, probably for lack of memory. Try again"),
            // A commit or a checkpoint that runs out of memory keeps only the words of the cause, without its kind.
            rule(
                    "Out of Memory Error|^(TransactionContext Error|FATAL Error|IO Error: Checkpoint).*"
                            + "(Allocation failure|bad allocation|(pin block|allocate block|allocate data|memory data) of size)",
                    MEMORY_LIMIT_EXCEEDED,
                    "The query needs more memory than max_server_memory_usage allows"),
            rule(
                    "decode: could not convert|Invalid string encoding",
                    INCORRECT_DATA,
                    "A Parquet column is declared as text, but has bytes that are not UTF-8. Write it as binary, which in ClickHouse takes output_format_parquet_string_as_string = 0"),
            rule(
                    "^.*(Parquet|TProtocolException|Failed to read file|ecompression fail|Out of buffer|don't know what type)",
                    INCORRECT_DATA,
                    "A Parquet file is damaged, or uses a feature that is not supported"),
            rule("Map keys must be unique", INCORRECT_DATA, "Parquet cannot hold a Map that has a key twice"),
            rule("Division by zero", ILLEGAL_DIVISION, "Division by zero"),
            rule(
                    "More than one row returned by a subquery",
                    INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                    "A scalar subquery returned more than one row"),
            rule(
                    "(?s)^(?=.*(DECIMAL|cast decimal value)).*" + BAD_CONVERSION,
                    DECIMAL_OVERFLOW,
                    text -> valueIn(text) + " has more digits than its Decimal type holds"),
            rule(
                    BAD_CONVERSION,
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    text -> valueIn(text) + " is outside the range of its type"),
            rule("Max expression depth", TOO_DEEP_RECURSION, "The query is nested too deeply"),
            rule("subqueries in lambda", NOT_IMPLEMENTED, "A subquery cannot use a lambda's parameter"),
            rule(
                    "missing [)\\]]|unexpected \\)|invalid (escape sequence|character class|perl operator|named capture)|repetition|trailing \\\\",
                    CANNOT_COMPILE_REGEXP,
                    text -> "A regular expression is not valid: " + detail(text).replace("(?s)", "")),
            rule(
                    "Invalid replacement string",
                    BAD_ARGUMENTS,
                    "A replacement refers to a group that its regular expression does not have"),
            rule(
                    "ASOF",
                    INVALID_JOIN_ON_EXPRESSION,
                    "ASOF JOIN needs equalities and exactly one inequality between its sides"),
            rule("Like pattern|Invalid escape", BAD_ARGUMENTS, "A LIKE pattern ends with a lone backslash"),
            rule(
                    "(?s)orrupt|not a valid DuckDB database|Serialization Error|while replaying WAL|^(?=.*data\\.duckdb).*Could not read enough bytes",
                    CORRUPTED_DATA,
                    text -> "The database file is damaged: " + detail(text)),
            rule("IO Error", CANNOT_READ_ALL_DATA, text -> "Reading or writing a file failed: " + detail(text)));

    private EngineErrors() {}

    private static Rule rule(String words, ErrorCode code, String reason) {
        return rule(words, code, text -> reason);
    }

    private static Rule rule(String words, ErrorCode code, UnaryOperator<String> reason) {
        return new Rule(Pattern.compile(words), code, reason);
    }

    static boolean invalidatesDatabase(SQLException failure) {
        String text = String.valueOf(failure.getMessage());
        return text.contains("FATAL Error") || text.contains("has been invalidated");
    }

    /** Freshet's locks allow no true conflict, so a conflict means a stale claim. A statement that ran out of memory may keep its claim on rows or a table, until a reopening. */
    static boolean findsStaleClaim(SQLException failure) {
        return CONFLICT.matcher(String.valueOf(failure.getMessage())).lookingAt();
    }

    static boolean findsEarlierInstance(SQLException failure) {
        return String.valueOf(failure.getMessage()).startsWith(EARLIER_INSTANCE);
    }

    static boolean isFailureToLog(QueryException failure) {
        return FAILURE_TO_LOG.matcher(String.valueOf(failure.getCause())).find();
    }

    static QueryException translate(SQLException failure) {
        String text = String.valueOf(failure.getMessage());
        return EngineFailures.unwrap(text)
                .map(own -> new QueryException(own.code(), own.reason(), failure))
                .orElseGet(() -> classify(text, failure));
    }

    private static QueryException classify(String text, SQLException failure) {
        return RULES.stream()
                .filter(rule -> rule.words().matcher(text).find())
                .findFirst()
                .map(rule -> new QueryException(rule.code(), rule.reason().apply(text), failure))
                .orElseGet(() -> {
                    LOG.log(System.Logger.Level.WARNING, "DuckDB could not run a statement: {0}", detail(text));
                    return new QueryException(
                            LOGICAL_ERROR,
                            "Freshet has a bug, and could not run the statement. The server's log has the cause",
                            failure);
                });
    }

    static QueryException reopening(SQLException failure) {
        return new QueryException(ABORTED, REOPENING, failure);
    }

    private static String valueIn(String text) {
        Matcher value = OUT_OF_RANGE.matcher(text);
        return value.find()
                ? "The value "
                        + Stream.of(1, 2, 3)
                                .map(value::group)
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElseThrow()
                : "A value";
    }

    private static String detail(String text) {
        return text.lines().findFirst().orElse("").replaceFirst("^[A-Za-z ]+ Error: ", "");
    }
}
