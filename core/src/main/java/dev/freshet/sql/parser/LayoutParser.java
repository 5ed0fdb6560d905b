package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableLayout;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The clauses from ENGINE to SETTINGS. */
final class LayoutParser {
    private LayoutParser() {}

    /** The clauses before SETTINGS may come in any order. The list of columns may have declared the primary key. */
    static TableLayout layout(List<Expr> declaredKey, Tokens in) {
        Expr.Call engine = null;
        List<Expr> orderBy = null;
        List<Expr> primaryKey = declaredKey.isEmpty() ? null : declaredKey;
        Expr partitionBy = null;
        Expr sampleBy = null;
        List<TableLayout.Ttl> ttl = List.of();
        while (true) {
            if (engine == null && in.accept("ENGINE")) {
                engine = engine(in);
            } else if (orderBy == null && in.accept("ORDER", "BY")) {
                orderBy = key(in);
            } else if (primaryKey == null && in.accept("PRIMARY", "KEY")) {
                primaryKey = key(in);
            } else if (partitionBy == null && in.accept("PARTITION", "BY")) {
                partitionBy = ExpressionParser.expression(in);
            } else if (sampleBy == null && in.accept("SAMPLE", "BY")) {
                sampleBy = ExpressionParser.expression(in);
            } else if (ttl.isEmpty() && in.accept("TTL")) {
                ttl = kept(in.list(LayoutParser::ttl));
            } else {
                return new TableLayout(
                        engine, orderBy, primaryKey, partitionBy, sampleBy, ttl, SettingsParser.clause(in));
            }
        }
    }

    /** Reads a key, which is one expression or a tuple of them. */
    static List<Expr> key(Tokens in) {
        refuseDirections(in);
        List<Expr> key = Syntax.tupleElements(ExpressionParser.expression(in));
        in.accept("ASC");
        if (in.at("DESC")) {
            throw in.unsupported("ASC or DESC in a sorting key");
        }
        return key;
    }

    /** Gives nothing for a rule that only moves or recompresses rows, which changes no result. */
    static Optional<TableLayout.Ttl> ttl(Tokens in) {
        Expr expiry = ExpressionParser.expression(in);
        in.refuseAny("TTL ..", Set.of("GROUP"));
        if (in.accept("RECOMPRESS", "CODEC")) {
            in.parenthesized(ExpressionParser::expression);
            return Optional.empty();
        }
        if (in.accept("TO", "DISK") || in.accept("TO", "VOLUME")) {
            in.accept("IF", "EXISTS");
            in.string();
            return Optional.empty();
        }
        in.accept("DELETE");
        return Optional.of(new TableLayout.Ttl(expiry, in.accept("WHERE") ? ExpressionParser.expression(in) : null));
    }

    static List<TableLayout.Ttl> kept(List<Optional<TableLayout.Ttl>> rules) {
        return rules.stream().flatMap(Optional::stream).toList();
    }

    /** Looks ahead for {@code (a, b DESC)}, which would otherwise be reported as a syntax error in a tuple. */
    private static void refuseDirections(Tokens in) {
        int open = in.at("(") ? 1 : 0;
        for (int i = 1; open > 0 && !in.peek(i).endsStatement(); i++) {
            Token before = in.peek(i - 1);
            if ((in.peek(i).is("DESC") || in.peek(i).is("ASC"))
                    && (before.is(")") || (before.isName() && !Keywords.isFollower(before)))) {
                throw in.unsupported("ASC or DESC in a sorting key");
            }
            open += Tokens.bracketChange(in.peek(i));
        }
    }

    private static Expr.Call engine(Tokens in) {
        in.accept("=");
        Position position = in.position();
        String name = in.name();
        return new Expr.Call(name, in.accept("(") ? in.listUntil(")", ExpressionParser::aliased) : List.of(), position);
    }
}
