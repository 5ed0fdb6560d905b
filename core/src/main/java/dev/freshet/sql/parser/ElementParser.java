package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.ILLEGAL_PROJECTION;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.TableElement;

/** Indexes, projections and constraints, in a table's list and in ALTER. Each reads what follows the word for its kind. */
final class ElementParser {
    private ElementParser() {}

    static TableElement constraint(Tokens in) {
        String name = in.name();
        if (in.at("ASSUME")) {
            throw in.unsupported("CONSTRAINT .. ASSUME");
        }
        in.expect("CHECK");
        return new TableElement.Constraint(name, ExpressionParser.expression(in));
    }

    static TableElement index(Tokens in) {
        return index(in.name(), in);
    }

    static TableElement index(String name, Tokens in) {
        Expr key = ExpressionParser.expression(in);
        in.expect("TYPE");
        int start = in.offset();
        Expr type = ExpressionParser.expression(in);
        // Any other index only saves time, but this one changes what a search finds.
        if (in.textFrom(start).contains("preprocessor")) {
            throw in.unsupported("A text index with a preprocessor");
        }
        return new TableElement.SkipIndex(name, key, type, in.accept("GRANULARITY") ? TypeParser.number(in) : 1);
    }

    /** {@code name INDEX key TYPE kind} is short for a projection that sorts by the key. */
    static TableElement projection(Tokens in) {
        String name = in.name();
        if (in.accept("INDEX")) {
            String key = in.list(ExpressionParser::expression).stream()
                    .map(SqlText::of)
                    .collect(joining(", "));
            in.expect("TYPE");
            in.name();
            return new TableElement.Projection(
                    name, Parser.query("SELECT _part_offset ORDER BY " + key).first());
        }
        Position position = in.position();
        if (!(QueryParser.parenthesized(in) instanceof Query.Select query) || query.from() != null) {
            throw new QueryException(ILLEGAL_PROJECTION, position, "A projection is one SELECT without FROM");
        }
        if (in.accept("WITH", "SETTINGS", "(")) {
            in.closed(SettingsParser.assignments(in));
        }
        return new TableElement.Projection(name, query);
    }
}
