package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.TOP_AND_LIMIT_TOGETHER;
import static dev.freshet.error.ErrorCode.WITH_TIES_WITHOUT_ORDER_BY;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.NumberLiterals;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Query.Limit;
import dev.freshet.sql.tree.Query.LimitBy;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers one SELECT's limits, which may be written at its start (DISTINCT ON, TOP) or at its end. */
final class LimitParser {
    /** If one of these words follows AFTER or UNTIL, that was a name and not the start of a range. */
    private static final Set<String> AFTER_COUNT =
            Keywords.words("BY OFFSET WITH LIMIT SETTINGS FORMAT INTO UNION EXCEPT INTERSECT");

    private final Tokens in;
    private @Nullable LimitBy limitBy;
    private @Nullable Limit limit;

    LimitParser(Tokens in) {
        this.in = in;
    }

    @Nullable
    LimitBy limitBy() {
        return limitBy;
    }

    @Nullable
    Limit limit() {
        return limit;
    }

    boolean readDistinctOn() {
        Position position = in.position();
        if (in.accept("DISTINCT", "ON")) {
            limitBy = new LimitBy(NumberLiterals.of(1, position), null, in.parenthesized(ExpressionParser::aliased));
        }
        return limitBy != null;
    }

    void readTop() {
        if (!in.at("TOP") || !in.peek(in.peek(1).is("(") ? 2 : 1).is(Token.Kind.NUMBER)) {
            return;
        }
        Position position = in.take().position();
        boolean parenthesized = in.accept("(");
        Expr count = NumberLiterals.of(in.take(), false, position);
        if (parenthesized) {
            in.expect(")");
        }
        limit = new Limit(count, null, in.accept("WITH", "TIES"), null, false, null);
    }

    void readClosingClauses(List<OrderItem> orderBy) {
        Position position = in.position();
        Limit closing = closing();
        if (closing != null && in.accept("BY")) {
            readKeys(closing);
            closing = closing();
        }
        if (closing != null) {
            if (limit != null) {
                throw new QueryException(TOP_AND_LIMIT_TOGETHER, position, "Cannot use TOP and LIMIT together");
            }
            limit = closing;
        }
        if (limit != null && limit.withTies() && orderBy.isEmpty()) {
            throw new QueryException(WITH_TIES_WITHOUT_ORDER_BY, position, "Cannot use WITH TIES without ORDER BY");
        }
    }

    private void readKeys(Limit perKey) {
        Expr count = perKey.count();
        if (count == null || perKey.withTies() || perKey.after() != null || perKey.until() != null) {
            throw in.syntaxError("LIMIT BY takes only a count and an offset");
        }
        if (limitBy != null) {
            throw in.unsupported("DISTINCT ON together with LIMIT BY");
        }
        if (QueryParser.acceptAll(in)) {
            throw in.unsupported("LIMIT BY ALL");
        }
        limitBy = new LimitBy(count, perKey.offset(), in.list(ExpressionParser::aliased));
    }

    private @Nullable Limit closing() {
        if (!in.accept("LIMIT")) {
            return offsetAndFetch();
        }
        if (atRange()) {
            return range(null);
        }
        Expr count = ExpressionParser.aliased(in);
        Expr offset;
        if (in.accept(",")) {
            offset = count;
            count = ExpressionParser.aliased(in);
        } else {
            offset = QueryParser.clause("OFFSET", in);
        }
        boolean withTies = in.accept("WITH", "TIES");
        if (!atRange()) {
            return new Limit(count, offset, withTies, null, false, null);
        }
        if (offset != null || withTies) {
            throw in.unsupported((withTies ? "WITH TIES" : "OFFSET") + " with LIMIT AFTER or UNTIL");
        }
        return range(count);
    }

    private boolean atRange() {
        if (!in.at("AFTER") && !in.at("UNTIL")) {
            return false;
        }
        Token following = in.peek(1);
        return following.is(Token.Kind.SYMBOL)
                ? Tokens.bracketChange(following) > 0 || following.is("-")
                : !following.endsStatement() && !AFTER_COUNT.contains(following.key());
    }

    private Limit range(@Nullable Expr count) {
        if (count instanceof Expr.Literal literal
                && literal.value() instanceof Number number
                && (number.doubleValue() < 0 || number.doubleValue() % 1 != 0)) {
            throw in.unsupported("A negative or fractional count with LIMIT AFTER or UNTIL");
        }
        Expr after = QueryParser.clause("AFTER", in);
        boolean all = after != null && in.accept("ALL");
        Expr until = QueryParser.clause("UNTIL", in);
        if (in.at("OFFSET") || in.at("WITH", "TIES")) {
            throw in.unsupported((in.at("OFFSET") ? "OFFSET" : "WITH TIES") + " with LIMIT AFTER or UNTIL");
        }
        return new Limit(count, null, false, after, all, until);
    }

    private @Nullable Limit offsetAndFetch() {
        Expr offset = QueryParser.clause("OFFSET", in);
        if (offset != null) {
            skipRows();
        }
        if (!in.accept("FETCH")) {
            return offset == null ? null : new Limit(null, offset, false, null, false, null);
        }
        if (!in.accept("FIRST") && !in.accept("NEXT")) {
            throw in.expected("FIRST or NEXT");
        }
        Expr count = ExpressionParser.expression(in);
        skipRows();
        boolean withTies = in.accept("WITH", "TIES");
        if (!withTies) {
            in.expect("ONLY");
        }
        return new Limit(count, offset, withTies, null, false, null);
    }

    private void skipRows() {
        if (!in.accept("ROWS")) {
            in.accept("ROW");
        }
    }
}
