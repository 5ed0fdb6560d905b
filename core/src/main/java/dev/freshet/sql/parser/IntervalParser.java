package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.NumberLiterals;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Expr.Call;
import dev.freshet.type.Quoting;
import dev.freshet.type.TimeUnitName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** {@code INTERVAL n unit}, {@code INTERVAL 'n' unit} and {@code INTERVAL 'n unit ..'}. */
final class IntervalParser {
    private IntervalParser() {}

    /** Tells the keyword from a column called {@code interval}: a string follows it, or an operand and a unit. */
    static boolean isAt(Tokens in) {
        if (in.peek(1).is(Token.Kind.STRING) || in.peek(1).is(Token.Kind.NUMBER)) {
            return true;
        }
        int open = 0;
        boolean afterOperand = false;
        for (int i = 1; !in.peek(i).endsStatement(); i++) {
            Token token = in.peek(i);
            if (open == 0 && (token.endsItem() || Keywords.isFollower(token))) {
                return false;
            }
            if (open == 0 && afterOperand && token.isName() && !token.is("DIV") && !token.is("MOD")) {
                return TimeUnitName.find(token.key()).isPresent();
            }
            open += Tokens.bracketChange(token);
            afterOperand = !token.is(Token.Kind.SYMBOL) || Tokens.bracketChange(token) < 0;
        }
        return false;
    }

    static Expr interval(Tokens in) {
        Position position = in.take().position();
        Expr amount = ExpressionParser.expression(in);
        if (amount instanceof Expr.Literal literal && literal.value() instanceof String text) {
            if (text.strip().indexOf(' ') >= 0) {
                return spelledOut(text, position);
            }
            if (NumberLiterals.isLong(text)) {
                amount = NumberLiterals.of(Long.parseLong(text), literal.position());
            }
        }
        TimeUnitName unit = TimeUnitName.find(in.peek().key()).orElseThrow(() -> in.expected("a unit such as DAY"));
        in.take();
        return of(amount, unit, position);
    }

    /** Several pairs make a tuple of intervals, as in ClickHouse. */
    private static Expr spelledOut(String text, Position position) {
        List<String> words =
                Arrays.stream(text.split(" ")).filter(word -> !word.isEmpty()).toList();
        List<Expr> intervals = new ArrayList<>();
        for (int i = 0; i < words.size(); i += 2) {
            Optional<TimeUnitName> unit = i + 1 < words.size() ? TimeUnitName.find(words.get(i + 1)) : Optional.empty();
            if (unit.isEmpty() || !NumberLiterals.isLong(words.get(i))) {
                throw new QueryException(
                        SYNTAX_ERROR,
                        position,
                        "Syntax error: found " + Quoting.string(text) + ", expected an interval such as '2 day'");
            }
            intervals.add(of(NumberLiterals.of(Long.parseLong(words.get(i)), position), unit.get(), position));
        }
        return intervals.size() == 1 ? intervals.get(0) : new Call("tuple", List.copyOf(intervals), position);
    }

    private static Expr of(Expr amount, TimeUnitName unit, Position position) {
        return new Call("toInterval" + unit.title(), List.of(amount), position);
    }
}
