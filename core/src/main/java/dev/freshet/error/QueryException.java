package dev.freshet.error;

import org.jspecify.annotations.Nullable;

/** A failure to report to the user, worded as ClickHouse's clients expect. */
public final class QueryException extends RuntimeException {
    private final ErrorCode code;
    private final Position position;
    private final String reason;

    public QueryException(ErrorCode code, String reason) {
        this(code, Position.NONE, reason, null);
    }

    public QueryException(ErrorCode code, String reason, Throwable cause) {
        this(code, Position.NONE, reason, cause);
    }

    public QueryException(ErrorCode code, Position position, String reason) {
        this(code, position, reason, null);
    }

    private QueryException(ErrorCode code, Position position, String reason, @Nullable Throwable cause) {
        super(
                "Code: %d. DB::Exception: %s%s. (%s)"
                        .formatted(
                                code.number(),
                                reason,
                                position.equals(Position.NONE) ? "" : " (at " + position + ")",
                                code),
                cause);
        this.code = code;
        this.position = position;
        this.reason = reason;
    }

    /** Any failure as one to report. It makes no claim about what took effect. */
    public static QueryException of(Throwable thrown) {
        if (thrown instanceof QueryException coded) {
            return coded;
        }
        if (thrown instanceof StackOverflowError) {
            return new QueryException(ErrorCode.TOO_DEEP_RECURSION, "The statement is nested too deeply");
        }
        return thrown instanceof OutOfMemoryError
                ? new QueryException(ErrorCode.MEMORY_LIMIT_EXCEEDED, "Java's heap is full", thrown)
                : new QueryException(ErrorCode.LOGICAL_ERROR, "Freshet has a bug: " + thrown, thrown);
    }

    public ErrorCode code() {
        return code;
    }

    public Position position() {
        return position;
    }

    /** The message without its code and position. */
    public String reason() {
        return reason;
    }

    /** Places the error, unless code nearer to the cause already did. */
    public QueryException at(Position place) {
        return position.equals(Position.NONE) ? new QueryException(code, place, reason, getCause()) : this;
    }

    /** Adds what was going on, and drops a position that points into other text than the user's statement. */
    public QueryException within(String activity) {
        return new QueryException(code, Position.NONE, reason + ", " + activity, getCause());
    }
}
