package dev.freshet.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A statement's text as others may see it. It goes by words alone, since a statement with a typing error holds a secret too. */
public final class LoggedText {
    private static final int LONGEST = 4000;
    private static final Pattern MAY_HOLD_SECRET = Pattern.compile(
            "(?i)\\bIDENTIFIED\\b|\\b(CREATE|ALTER|REPLACE)\\s+USER\\b|(\\bDROP\\s|\\*/)\\s*TOKEN\\b|\\bPASSWORD\\s+'|\\bPARAM_\\w+\\s*=");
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
        return end == null ? text : text.substring(0, end.end()).strip() + " [HIDDEN]";
    }
}
