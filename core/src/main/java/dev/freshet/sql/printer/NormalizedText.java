package dev.freshet.sql.printer;

import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** A statement without its literals, comments and layout, by which the runs of one query can be grouped. */
public final class NormalizedText {
    private static final Pattern LIST = Pattern.compile("\\?(?: ?, ?\\?)++");

    private NormalizedText() {}

    public static String of(String statement) {
        Lexer lexer = new Lexer(statement);
        StringBuilder out = new StringBuilder();
        int end = 0;
        for (Token token = lexer.next();
                !token.is(Token.Kind.END) && !token.is(Token.Kind.ERROR);
                token = lexer.next()) {
            if (!out.isEmpty() && token.end() - token.text().length() > end) {
                out.append(' ');
            }
            out.append(token.is(Token.Kind.STRING) || token.is(Token.Kind.NUMBER) ? "?" : token.text());
            end = token.end();
        }
        return LIST.matcher(out).replaceAll("?..");
    }

    public static BigInteger hash(String statement) {
        return new BigInteger(1, Arrays.copyOf(DigestUtils.sha256(of(statement).replace(" ", "")), Long.BYTES));
    }
}
