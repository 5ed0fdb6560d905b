package dev.freshet.sql.parser;

import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableLayout;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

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
                TableLayout layout = new TableLayout(
                        engine, orderBy, primaryKey, partitionBy, sampleBy, ttl, SettingsParser.clause(in));
                return engine != null && orderBy == null && primaryKey == null && partitionBy == null
                        ? withKeysFromEngine(layout, engine)
                        : layout;
            }
        }
    }

    /** ClickHouse's first syntax has the keys among the arguments, as in {@code MergeTree(date, [sample,] key, 8192)}. */
    private static TableLayout withKeysFromEngine(TableLayout layout, Expr.Call engine) {
        List<Expr> all = engine.arguments();
        int first = engine.name().startsWith("Replicated") ? 2 : 0;
        int granularity = IntStream.range(first + 2, Math.min(first + 4, all.size()))
                .filter(i -> all.get(i) instanceof Expr.Literal)
                .findFirst()
                .orElse(-1);
        if (!engine.name().endsWith("MergeTree") || granularity < 0) {
            return layout;
        }
        return new TableLayout(
                new Expr.Call(
                        engine.name(),
                        Lists.concat(all.subList(0, first), all.subList(granularity + 1, all.size())),
                        engine.position()),
                Syntax.tupleElements(all.get(granularity - 1)),
                null,
                new Expr.Call("toYYYYMM", List.of(all.get(first)), engine.position()),
                granularity == first + 3 ? all.get(first + 1) : null,
                layout.ttl(),
                layout.settings());
    }

    /** Reads a key, which is one expression or a tuple of them. */
    static List<Expr> key(Tokens in) {
        if (hasDirections(in)) {
            return in.parenthesized(LayoutParser::directed);
        }
        return Syntax.tupleElements(directed(in));
    }

    /** A direction only says how ClickHouse would store the rows, and is not kept. */
    private static Expr directed(Tokens in) {
        Expr part = ExpressionParser.expression(in);
        if (!in.accept("ASC")) {
            in.accept("DESC");
        }
        return part;
    }

    /** Gives nothing for a rule that only moves or recompresses rows, which changes no result. */
    static Optional<TableLayout.Ttl> ttl(Tokens in) {
        Expr expiry = ExpressionParser.expression(in);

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
        Expr where = in.accept("WHERE") ? ExpressionParser.expression(in) : null;
        List<Expr> keys = in.accept("GROUP", "BY")
                ? in.list(ExpressionParser::expression).stream()
                        .flatMap(key -> Syntax.tupleElements(key).stream())
                        .toList()
                : List.of();
        Map<String, Expr> assignments = new LinkedHashMap<>();
        if (!keys.isEmpty() && in.accept("SET")) {
            do {
                String column = in.columnName();
                in.expect("=");
                assignments.put(column, ExpressionParser.expression(in));
            } while (in.at(",") && in.peek(2).is("=") && in.accept(","));
        }
        return Optional.of(new TableLayout.Ttl(expiry, where, keys, Collections.unmodifiableMap(assignments)));
    }

    static List<TableLayout.Ttl> kept(List<Optional<TableLayout.Ttl>> rules) {
        return rules.stream().flatMap(Optional::stream).toList();
    }

    /** Looks ahead for {@code (a, b DESC)}, which is no tuple. */
    private static boolean hasDirections(Tokens in) {
        int open = in.at("(") ? 1 : 0;
        for (int i = 1; open > 0 && !in.peek(i).endsStatement(); i++) {
            Token before = in.peek(i - 1);
            if ((in.peek(i).is("DESC") || in.peek(i).is("ASC"))
                    && (before.is(")") || (before.isName() && !Keywords.isFollower(before)))) {
                return true;
            }
            open += Tokens.bracketChange(in.peek(i));
        }
        return false;
    }

    private static Expr.Call engine(Tokens in) {
        in.accept("=");
        Position position = in.position();
        String name = in.name();
        if (name.equals("TimeSeries")) {
            // Clauses of its own follow it, which would be reported as a syntax error.
            throw in.unsupported("The engine TimeSeries");
        }
        return new Expr.Call(name, in.accept("(") ? in.listUntil(")", ExpressionParser::aliased) : List.of(), position);
    }
}
