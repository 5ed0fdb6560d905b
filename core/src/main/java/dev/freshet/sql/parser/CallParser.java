package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Expr.Call;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.Window;
import dev.freshet.type.Quoting;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Function calls, and the standard SQL forms that put keywords between their arguments. */
final class CallParser {
    /** These functions skip NULLs, and each has a twin that does not. */
    private static final Set<String> PICK_A_VALUE = Keywords.words("ANY ANYLAST FIRST_VALUE LAST_VALUE");

    private static final Map<String, String> TRIMS =
            Map.of("LEADING", "trimLeft", "TRAILING", "trimRight", "BOTH", "trimBoth");

    private CallParser() {}

    /** Reads from the name, which a parenthesis follows. */
    static Call call(Tokens in) {
        if (in.at("COLUMNS")) {
            throw in.unsupported("COLUMNS with anything but a pattern");
        }
        Position position = in.position();
        String name = in.name();
        in.expect("(");
        if (QueryParser.atQuery(in, 0)) {
            Expr subquery = in.closed(new Expr.Subquery(QueryParser.query(in), position));
            return new Call(name.equalsIgnoreCase("exists") ? "exists" : name, List.of(subquery), position);
        }
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "CAST" -> cast(in, position);
            case "EXISTS" -> plain("exists", in, position);
            case "EXTRACT" -> in.peek(1).is("FROM") ? extract(in, position) : plain(name, in, position);
            case "TRIM" -> in.itemContains("FROM") ? trim(in, position) : plain(name, in, position);
            case "SUBSTRING" -> in.itemContains("FROM") ? substring(in, position) : plain(name, in, position);
            case "POSITION" -> needleInHaystack(plain(name, in, position));
            default -> plain(name, in, position);
        };
    }

    private static Call plain(String written, Tokens in, Position position) {
        List<Expr> parameters = List.of();
        boolean distinct = quantifier(in);
        List<Expr> arguments = arguments(written, distinct, in);
        if (!distinct && in.accept("(")) {
            parameters = arguments;
            distinct = quantifier(in);
            arguments = arguments(written, distinct, in);
        }
        String name = written + nullTreatment(written, in);
        if (in.accept("FILTER", "(")) {
            in.expect("WHERE");
            arguments = in.closed(Stream.concat(arguments.stream(), Stream.of(ExpressionParser.aliased(in)))
                    .toList());
            name += "If";
        }
        if (in.at("WITHIN", "GROUP", "(")) {
            throw in.unsupported("WITHIN GROUP");
        }
        Window window = in.accept("OVER") ? WindowParser.over(in) : null;
        return new Call(name, parameters, arguments, distinct, window, position);
    }

    /** Takes DISTINCT or ALL, and tells whether it was DISTINCT. */
    private static boolean quantifier(Tokens in) {
        return (in.at("DISTINCT") || in.at("ALL"))
                && !in.peek(1).endsItem()
                && in.take().is("DISTINCT");
    }

    private static List<Expr> arguments(String function, boolean distinct, Tokens in) {
        Token first = in.peek();
        List<Expr> arguments = in.listUntil(")", ExpressionParser::aliased);
        if (!distinct
                && function.equalsIgnoreCase("count")
                && arguments.size() == 1
                && Syntax.isBareStar(arguments.get(0))) {
            return List.of();
        }
        if (Keywords.takesUnitFirst(function, arguments)
                && arguments.get(0) instanceof Expr.Identifier word
                && word.parts().size() == 1) {
            Optional<TimeUnitName> unit = TimeUnitName.find(first.key());
            if (unit.isPresent()) {
                Expr text = OperandParser.string(unit.get().name().toLowerCase(Locale.ROOT), first.position());
                return Stream.concat(Stream.of(text), arguments.stream().skip(1))
                        .toList();
            }
        }
        return arguments;
    }

    /** The suffix that RESPECT NULLS gives the function's name. */
    private static String nullTreatment(String function, Tokens in) {
        if (!(in.at("RESPECT") || in.at("IGNORE")) || !in.peek(1).is("NULLS")) {
            return "";
        }
        if (!PICK_A_VALUE.contains(function.toUpperCase(Locale.ROOT))) {
            throw in.unsupported(in.peek().key() + " NULLS for " + function);
        }
        boolean respect = in.take().is("RESPECT");
        in.take();
        return respect ? "_respect_nulls" : "";
    }

    private static Call cast(Tokens in, Position position) {
        Expr operand = ExpressionParser.expression(in);
        if (in.at("AS") && (in.peek(2).is(",") || in.peek(2).is("AS"))) {
            in.take();
            operand = ExpressionParser.named(operand, in);
        }
        Call cast;
        if (in.accept("AS")) {
            cast = OperandParser.cast(operand, TypeParser.type(in), position);
        } else if (in.accept(",")) {
            Expr type = ExpressionParser.aliased(in);
            cast = type instanceof Expr.Literal literal && literal.value() instanceof String text
                    ? OperandParser.cast(operand, typeInString(text, literal.position()), position)
                    : new Call("CAST", List.of(operand, type), position);
        } else {
            throw in.expected("AS or ','");
        }
        in.expect(")");
        return cast;
    }

    private static Type typeInString(String text, Position position) {
        try {
            return Parser.type(text);
        } catch (QueryException failure) {
            throw failure.within("in the type " + Quoting.string(text)).at(position);
        }
    }

    private static Call extract(Tokens in, Position position) {
        TimeUnitName unit = TimeUnitName.find(in.peek().key())
                .orElseThrow(() -> in.at(Token.Kind.WORD)
                        ? in.unsupported("EXTRACT of " + in.peek().key())
                        : in.expected("a unit such as DAY"));
        String function = switch (unit) {
            case DAY -> "toDayOfMonth";
            case WEEK -> "toISOWeek";
            default -> "to" + unit.title();
        };
        in.take();
        in.expect("FROM");
        return in.closed(new Call(function, List.of(ExpressionParser.aliased(in)), position));
    }

    private static Call trim(Tokens in, Position position) {
        String function = TRIMS.getOrDefault(in.peek().key(), "trimBoth");
        if (TRIMS.containsKey(in.peek().key())) {
            in.take();
        }
        Expr characters = in.at("FROM") ? null : ExpressionParser.aliased(in);
        in.expect("FROM");
        Expr text = ExpressionParser.aliased(in);
        return in.closed(new Call(function, characters == null ? List.of(text) : List.of(text, characters), position));
    }

    private static Call substring(Tokens in, Position position) {
        List<Expr> arguments = new ArrayList<>();
        arguments.add(ExpressionParser.aliased(in));
        if (!in.accept(",")) {
            in.expect("FROM");
        }
        arguments.add(ExpressionParser.aliased(in));
        if (in.accept("FOR") || in.accept(",")) {
            arguments.add(ExpressionParser.aliased(in));
        }
        return in.closed(new Call("substring", List.copyOf(arguments), position));
    }

    private static Call needleInHaystack(Call call) {
        if (call.arguments().size() == 1
                && call.arguments().get(0) instanceof Call inner
                && inner.name().equals("in")
                && inner.arguments().size() == 2) {
            return new Call(
                    "position",
                    List.of(inner.arguments().get(1), inner.arguments().get(0)),
                    call.position());
        }
        return call;
    }
}
