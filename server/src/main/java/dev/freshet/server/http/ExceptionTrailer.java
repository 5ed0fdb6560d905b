package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How ClickHouse reports an error after a reply's status has gone out. A random tag tells it from the data before it. */
public record ExceptionTrailer(String tag) {
    public static final String HEADER = "X-ClickHouse-Exception-Tag";

    /** Clients look for the trailer only in this many of a reply's last bytes. */
    public static final int MAX_BYTES = 16 << 10;

    private static final String MARKER = "\r\n__exception__\r\n";
    private static final int TAG_LENGTH = 16;
    private static final int MAX_REASON_LENGTH = 4000;
    private static final SecureRandom RANDOM = new SecureRandom();

    static ExceptionTrailer random() {
        return new ExceptionTrailer(RANDOM.ints(TAG_LENGTH, 'a', 'z' + 1)
                .mapToObj(Character::toString)
                .collect(joining()));
    }

    byte[] write(QueryException failure) {
        QueryException shown = failure.reason().length() > MAX_REASON_LENGTH
                ? new QueryException(failure.code(), failure.reason().substring(0, MAX_REASON_LENGTH))
                : failure;
        String message = shown.getMessage() + "\n";
        return (opening() + message + message.getBytes(UTF_8).length + " " + tag + MARKER).getBytes(UTF_8);
    }

    /** How many of these bytes cannot be a part of the trailer, whatever follows them. */
    public int rowsIn(byte[] bytes, int length) {
        String text = new String(bytes, 0, length, ISO_8859_1);
        int start = text.indexOf(opening());
        if (start >= 0) {
            return start;
        }
        start = Math.max(0, length - opening().length());
        while (!opening().startsWith(text.substring(start))) {
            start++;
        }
        return start;
    }

    /** The error's message, if all of it has arrived. */
    public Optional<String> message(byte[] tail) {
        Matcher found = Pattern.compile("(?s)" + Pattern.quote(opening()) + "(.*)\n\\d+ " + Pattern.quote(tag))
                .matcher(new String(tail, UTF_8));
        return found.find() ? Optional.of(found.group(1)) : Optional.empty();
    }

    private String opening() {
        return MARKER + tag + "\r\n";
    }
}
