package dev.freshet.sql.printer;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A statement's text and its error as others may see them. It goes by words alone, since a statement with a typing error holds a secret too.
 * A literal is shown only where it is known to be no secret.
 */
public final class LoggedText {
    /** A statement is cut after this many characters. */
    public static final int MAX_LENGTH = 4000;

    private static final String HIDDEN = "[HIDDEN]";
    private static final Pattern MAY_HOLD_SECRET = Pattern.compile(
            "(?i)\\bIDENTIFIED\\b|\\b(CREATE|ALTER|REPLACE)\\s+USER\\b|(\\bDROP\\s|\\*/)\\s*TOKEN\\b|\\bPASSWORD\\s*=?\\s*'|\\bPARAM_\\w+\\s*=");
    private static final Pattern SECRET_STARTS =
            Pattern.compile("(?i)\\b(IDENTIFIED|BY|PASSWORD|TOKEN)\\b|(?=['\"`$])");
    private static final Pattern ADDRESS_WITH_SECRET =
            Pattern.compile("://[^/\\s]*:[^/\\s]*@|(?i:password|secret|signature|sig|token)=");
    private static final Pattern QUOTED = Pattern.compile("(?s)['\"`].*['\"`]");

    /** A parenthesis after one of these holds no call's arguments. */
    private static final Set<String> SYNTAX = Keywords.words("""
            VALUES KEY OVER FILTER CHECK EXPECT CAST EXISTS THEN ELSE WHEN CASE DISTINCT DEFAULT MATERIALIZED ALIAS TTL PARTITION
            ROLLUP CUBE SETS REPLACE APPLY COLUMNS GRANTS EXTRACT INTERVAL CODEC AT INTERPOLATE""");

    private static final Set<String> BEFORE_OWN_NAMES = Keywords.words("INTO TABLE VIEW EXISTS TO .");

    private final String text;
    private final List<Token> hidden = new ArrayList<>();
    private final StringBuilder shown = new StringBuilder();
    private final boolean isCutShort;
    private final boolean endsInSecret;

    /**
     * @param isUnderstood is false for a statement that was refused for something that it says. All its literals and comments are hidden.
     * @param isKnown tells the names of functions, types, engines and settings. What is given to any other is hidden.
     */
    public LoggedText(String statement, boolean isUnderstood, Predicate<String> isKnown) {
        isCutShort = statement.length() >= MAX_LENGTH;
        String whole =
                statement.substring(0, Math.min(statement.length(), MAX_LENGTH)).strip();
        Matcher start = SECRET_STARTS.matcher(whole);
        Matcher credential = Secrets.AHEAD.matcher(whole);
        int end = Math.min(
                MAY_HOLD_SECRET.matcher(whole).find() && start.find() ? start.end() : Integer.MAX_VALUE,
                credential.find() ? credential.end() : Integer.MAX_VALUE);
        endsInSecret = end <= whole.length();
        mask(whole, Math.min(end, whole.length()), isUnderstood, isKnown);
        text = shown.toString().strip() + (endsInSecret ? " " + HIDDEN : "");
    }

    private void mask(String whole, int end, boolean isUnderstood, Predicate<String> isKnown) {
        Lexer lexer = new Lexer(whole);
        List<Token> tokens = Stream.generate(lexer::next)
                .takeWhile(token -> !token.is(Token.Kind.END))
                .toList();
        int copied = 0;
        int openInUnknown = 0;
        boolean inSettings = false;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            inSettings |= token.is("SETTINGS") || token.is("SETTING") || (i == 0 && token.is("SET"));
            if (openInUnknown > 0 || (token.is("(") && isUnknownCall(tokens, i - 1, isKnown))) {
                openInUnknown += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            }
            boolean isSuspect = !isUnderstood || openInUnknown > 0;
            // A password may be written without quotes, or in those of a name.
            boolean hides = (isLiteral(token) || (openInUnknown > 0 && token.isName()))
                    && (isSuspect
                            || token.end() > end
                            || (inSettings
                                    && i > 1
                                    && tokens.get(i - 1).is("=")
                                    && !isKnown.test(tokens.get(i - 2).text()))
                            || ADDRESS_WITH_SECRET.matcher(token.text()).find());
            if (hides) {
                hidden.add(token);
            }
            // An error token has no text of its own, so it takes all since the token before.
            int start = token.is(Token.Kind.ERROR)
                    ? copied
                    : token.end() - token.text().length();
            if (copied < end) {
                String gap = whole.substring(copied, Math.min(start, end));
                shown.append(isSuspect && !gap.isBlank() ? " " : gap);
                if (start < end) {
                    shown.append(hides ? Secrets.HIDDEN : whole.substring(start, Math.min(token.end(), end)));
                }
            }
            copied = token.end();
        }
        if (isUnderstood && openInUnknown == 0 && copied < end) {
            shown.append(whole, copied, end);
        }
    }

    /** People write strings in double quotes too. */
    private static boolean isLiteral(Token token) {
        return token.is(Token.Kind.STRING)
                || token.is(Token.Kind.NUMBER)
                || token.is(Token.Kind.ERROR)
                || token.text().startsWith("\"");
    }

    private static boolean isUnknownCall(List<Token> tokens, int place, Predicate<String> isKnown) {
        if (place < 0 || !tokens.get(place).isName()) {
            return false;
        }
        Token name = tokens.get(place);
        return !Keywords.isFollower(name)
                && !SYNTAX.contains(name.key())
                && !(place > 0
                        && BEFORE_OWN_NAMES.contains(tokens.get(place - 1).key()))
                && !isKnown.test(name.text());
    }

    public String text() {
        return text;
    }

    public boolean mayHoldSecret() {
        return endsInSecret || hidden.stream().anyMatch(token -> token.is(Token.Kind.STRING));
    }

    /** The statement's error, which may quote what it stumbled over. */
    public String error(ErrorCode code, Position position, String reason) {
        boolean quotes = code == ErrorCode.SYNTAX_ERROR || code == ErrorCode.UNKNOWN_IDENTIFIER;
        String masked = endsInSecret && quotes ? HIDDEN : reason;
        if (isCutShort && (quotes || endsInSecret || !hidden.isEmpty())) {
            masked = QUOTED.matcher(masked).replaceFirst(Secrets.HIDDEN);
        }
        for (String form : hidden.stream()
                .flatMap(LoggedText::forms)
                .distinct()
                .sorted(Comparator.comparing(String::length).reversed())
                .toList()) {
            masked = masked.replaceAll("(?<!\\w)" + Pattern.quote(form) + "(?!\\w)", HIDDEN);
        }
        return String.valueOf(new QueryException(code, position, masked).getMessage());
    }

    /** The ways in which an error could quote the literal. */
    private static Stream<String> forms(Token token) {
        if (token.is(Token.Kind.ERROR)) {
            return Stream.empty();
        }
        Stream<String> written = Stream.of(token.text(), token.describe());
        try {
            return Stream.concat(written, Stream.of(token.value(), Quoting.string(token.value())))
                    .filter(form -> !form.isBlank());
        } catch (QueryException malformed) {
            return written;
        }
    }

    public static String ofSetting(String name, String value) {
        return Secrets.isSetting(name, value) ? HIDDEN : value;
    }
}
