package dev.freshet.function.primitive;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.type.EngineStrings;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries our coded errors through DuckDB, whose own errors are only text. */
public final class EngineFailures {
    public static final String CLOSE = " :freshet]";
    private static final Pattern WRAPPED = Pattern.compile("\\[freshet (\\d+): (.*?) :freshet]", Pattern.DOTALL);

    private EngineFailures() {}

    public static String open(ErrorCode code) {
        return "[freshet " + code.number() + ": ";
    }

    public static RuntimeException wrap(QueryException failure) {
        return new IllegalArgumentException(open(failure.code()) + failure.reason() + CLOSE);
    }

    public static Optional<QueryException> unwrap(String message) {
        Matcher matcher = WRAPPED.matcher(message);
        if (!matcher.find()) {
            return Optional.empty();
        }
        return Arrays.stream(ErrorCode.values())
                .filter(code -> Integer.toString(code.number()).equals(matcher.group(1)))
                .findFirst()
                .map(code -> new QueryException(code, EngineStrings.decode(matcher.group(2))));
    }
}
