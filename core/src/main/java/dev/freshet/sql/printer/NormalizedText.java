package dev.freshet.sql.printer;

import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** A statement without its literals, comments and layout, by which the runs of one query can be grouped. */
public final class NormalizedText {
    /** ClickHouse drops a sign that follows a literal and a comma. */
    private static final Pattern SIGN = Pattern.compile("(\\? ?, ?)[-+] ?");

    private static final Pattern LIST = Pattern.compile("\\?(?: ?, ?\\?)++");
    /** A name of this length, with white space or with three digits is taken for a generated one. */
    private static final int LONG_NAME = 36;

    private NormalizedText() {}

    public static String of(String statement) {
        Lexer lexer = new Lexer(statement);
        StringBuilder out = new StringBuilder();
        int end = 0;
        Token token = lexer.next();
        for (; !token.is(Token.Kind.END) && !token.is(Token.Kind.ERROR); token = lexer.next()) {
            if (!out.isEmpty() && token.end() - token.text().length() > end) {
                out.append(' ');
            }
            end = token.end();
            if (token.is(Token.Kind.STRING) || token.is(Token.Kind.NUMBER)) {
                out.append('?');
            } else {
                boolean isFunction = token.is(Token.Kind.WORD) && statement.startsWith("(", end);
                out.append(token.isName() && !isFunction && isGenerated(token.text()) ? "`?`" : token.text());
            }
        }
        if (token.is(Token.Kind.END) && end > 0 && end < statement.length()) {
            out.append(' ');
        }
        return LIST.matcher(SIGN.matcher(out).replaceAll("$1")).replaceAll("?..");
    }

    private static boolean isGenerated(String name) {
        return name.length() >= LONG_NAME
                || name.chars().anyMatch(Character::isWhitespace)
                || name.chars().filter(Character::isDigit).count() > 2;
    }

    public static BigInteger hash(String statement) {
        return new BigInteger(1, Arrays.copyOf(DigestUtils.sha256(of(statement).replace(" ", "")), Long.BYTES));
    }
}
