package dev.freshet.sql;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A statement's text as others may see it. It goes by words alone, since a statement with a typing error holds a secret too. */
public final class LoggedText {
    private static final int LONGEST = 4000;
    private static final String REST = " [HIDDEN]";
    private static final Pattern MAY_HOLD_SECRET = Pattern.compile(
            "(?i)\\bIDENTIFIED\\b|\\b(CREATE|ALTER|REPLACE)\\s+USER\\b|(\\bDROP\\s|\\*/)\\s*TOKEN\\b|\\bPASSWORD\\s*=?\\s*'|\\bPARAM_\\w+\\s*=");
    private static final Pattern SECRET_STARTS =
            Pattern.compile("(?i)\\b(IDENTIFIED|BY|PASSWORD|TOKEN)\\b|(?=['\"`$])");

    private LoggedText() {}

    public static boolean mayHoldSecret(String text) {
        return MAY_HOLD_SECRET.matcher(text).find()
                || Secrets.AHEAD.matcher(text).find();
    }

    public static String of(String statement) {
        String text =
                statement.substring(0, Math.min(statement.length(), LONGEST)).strip();
        Matcher start = SECRET_STARTS.matcher(text);
        Matcher credential = Secrets.AHEAD.matcher(text);
        Matcher end =
                MAY_HOLD_SECRET.matcher(text).find() && start.find() ? start : credential.find() ? credential : null;
        return end == null ? text : text.substring(0, end.end()).strip() + REST;
    }

    /** The error of a statement that is logged as this text. One that quotes what it stumbled over may quote the secret. */
    public static String ofFailure(String logged, QueryException failure) {
        boolean quotes = failure.code() == ErrorCode.SYNTAX_ERROR || failure.code() == ErrorCode.UNKNOWN_IDENTIFIER;
        return String.valueOf((quotes && logged.endsWith(REST)
                        ? new QueryException(failure.code(), failure.position(), REST.strip())
                        : failure)
                .getMessage());
    }

    public static String ofSetting(String name, String value) {
        return Secrets.isSetting(name, value) ? REST.strip() : value;
    }
}
