package dev.freshet.sql.lexer;

import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Types;
import java.math.BigInteger;

/** Numbers as literals. A finite one's text is always decimal and free of underscores, as BigDecimal reads it. */
public final class NumberLiterals {
    private static final int DIGITS_IN_ANY_LONG = 18;

    /** BigInteger reads in quadratic time, and no type holds a number of this length. */
    private static final int MAX_INTEGER_DIGITS = 1100;

    private NumberLiterals() {}

    /** The base of the number that starts at this offset. */
    static int radix(String text, int offset) {
        if (text.charAt(offset) != '0' || offset + 2 >= text.length()) {
            return 10;
        }
        int radix = switch (text.charAt(offset + 1)) {
            case 'x', 'X' -> 16;
            case 'b', 'B' -> 2;
            default -> 10;
        };
        return Lexer.isDigit(text.charAt(offset + 2), radix) ? radix : 10;
    }

    public static boolean isNumber(Token token) {
        return token.is(Token.Kind.NUMBER) || token.is("INF") || token.is("INFINITY") || token.is("NAN");
    }

    public static Expr.Literal of(Token number, boolean negative, Position position) {
        String sign = negative ? "-" : "";
        if (number.is("NAN")) {
            return new Expr.Literal(Double.NaN, "nan", position);
        }
        if (number.is(Token.Kind.WORD)) {
            return new Expr.Literal(
                    negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY, sign + "inf", position);
        }
        String digits = number.text().replace("_", "");
        int radix = radix(digits, 0);
        if (radix == 10 && !isDigits(digits)) {
            return new Expr.Literal(Double.valueOf(sign + digits), sign + digits, position);
        }
        if (radix == 16 && (digits.contains("p") || digits.contains("P"))) {
            double value = Double.parseDouble(sign + digits);
            return new Expr.Literal(value, Double.isFinite(value) ? Double.toString(value) : sign + "inf", position);
        }
        if (radix == 10 && digits.length() <= DIGITS_IN_ANY_LONG) {
            long magnitude = Long.parseLong(digits);
            // The sign of a zero counts where it is read as a float.
            return negative && magnitude == 0
                    ? new Expr.Literal(BigInteger.ZERO, "-0", position)
                    : of(negative ? -magnitude : magnitude, position);
        }
        if (digits.length() > MAX_INTEGER_DIGITS) {
            throw new QueryException(SYNTAX_ERROR, position, "Syntax error: the number has too many digits");
        }
        BigInteger value = new BigInteger(sign + (radix == 10 ? digits : digits.substring(2)), radix);
        boolean fits = Types.UINT64.holds(value) || Types.INT64.holds(value);
        return new Expr.Literal(fits ? value : (Object) value.doubleValue(), value.toString(), position);
    }

    public static Expr.Literal of(long value, Position position) {
        return new Expr.Literal(BigInteger.valueOf(value), Long.toString(value), position);
    }

    /** Whether the text is a whole number of at most 18 digits, with a minus or no sign. */
    public static boolean isLong(String text) {
        String digits = text.startsWith("-") ? text.substring(1) : text;
        return digits.length() <= DIGITS_IN_ANY_LONG && isDigits(digits);
    }

    private static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (!Lexer.isDigit(text.charAt(i))) {
                return false;
            }
        }
        return !text.isEmpty();
    }
}
