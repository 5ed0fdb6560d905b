package dev.freshet.sql.parser;

import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists of {@code name = value}. */
final class SettingsParser {
    private SettingsParser() {}

    /** Reads a SETTINGS clause. The map is empty if none comes next. */
    static Map<String, String> clause(Tokens in) {
        return in.accept("SETTINGS") ? assignments(in) : Map.of();
    }

    /** Leaves a comma that no assignment follows, as it starts the next command of an ALTER. */
    static Map<String, String> assignments(Tokens in) {
        Map<String, String> settings = new LinkedHashMap<>();
        do {
            String name = in.name();
            in.expect("=");
            settings.put(name, value(in));
        } while (in.at(",") && in.peek(2).is("=") && in.accept(","));
        return Collections.unmodifiableMap(settings);
    }

    /** What follows SET. */
    static Statement set(Tokens in) {
        if (in.accept("DEFAULT", "ROLE")) {
            return UserParser.setDefaultRole(in);
        }
        if (in.at("ROLE") && !in.peek(1).is("=") && in.accept("ROLE")) {
            return new Statement.SetRole(in.accept("DEFAULT") ? null : GrantParser.names(in));
        }
        if (in.peek(1).isName()) {
            in.refuseAny("SET", Set.of("DEFAULT", "TRANSACTION", "TIME"));
        }
        Map<String, String> changed = new LinkedHashMap<>();
        List<String> reset = new ArrayList<>();
        do {
            String name = in.name();
            // A name alone switches a setting on.
            boolean isBare = in.peek().endsStatement() || in.at(",");
            if (!isBare) {
                in.expect("=");
            }
            if (in.accept("DEFAULT")) {
                changed.remove(name);
                reset.add(name);
            } else {
                reset.remove(name);
                changed.put(name, isBare ? "1" : value(in));
            }
        } while (in.accept(","));
        return new Statement.Assign(Collections.unmodifiableMap(changed), List.copyOf(reset));
    }

    /** Arrays and tuples are for query parameters, which read them from text again. */
    static String value(Tokens in) {
        if (in.at(Token.Kind.WORD) && !in.at("TRUE") && !in.at("FALSE")) {
            return in.name();
        }
        if (in.at("{") && in.peek(1).isName()) {
            throw in.unsupported("A parameter as a setting's value");
        }
        Expr value = OperandParser.operand(in);
        return value instanceof Expr.Literal literal ? literal.text() : SqlText.of(value);
    }
}
