package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.ColumnDeclaration.Kind;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parenthesized list in a CREATE, and single columns for ALTER. */
final class ColumnParser {
    /** The words that may follow a column's name in place of a type. */
    private static final Set<String> NOT_TYPES = Keywords.words(
            "DEFAULT MATERIALIZED ALIAS EPHEMERAL COMMENT CODEC TTL FIRST AFTER SETTINGS FORMAT REMOVE MODIFY RESET");

    /** The words that may follow EPHEMERAL in place of an expression. */
    private static final Set<String> AFTER_DEFAULT = Keywords.words("COMMENT CODEC TTL FIRST AFTER SETTINGS");

    private static final Set<String> UNSUPPORTED = Keywords.words("COLLATE AUTO_INCREMENT");

    /** The primary key is empty unless the list declares one. */
    record Elements(List<ColumnDeclaration> columns, List<TableElement> others, List<Expr> primaryKey) {
        static final Elements NONE = new Elements(List.of(), List.of(), List.of());
    }

    private ColumnParser() {}

    static Elements elements(Tokens in) {
        // ClickHouse prints an empty list for an engine that brings its own columns.
        if (in.at("(", ")", "ENGINE")) {
            in.expect("(", ")");
        }
        if (!in.accept("(")) {
            return Elements.NONE;
        }
        List<ColumnDeclaration> columns = new ArrayList<>();
        List<TableElement> others = new ArrayList<>();
        List<Expr> primaryKey = new ArrayList<>();
        do {
            in.refuse("FOREIGN", "KEY");
            if (in.at("INDEX") && in.itemContains("TYPE")) {
                in.take();
                others.add(ElementParser.index(in));
            } else if (in.at("PROJECTION")
                    && (QueryParser.atSubquery(in, 2) || in.peek(2).is("INDEX"))) {
                in.take();
                others.add(ElementParser.projection(in));
            } else if (in.at("CONSTRAINT")
                    && (in.peek(2).is("CHECK") || in.peek(2).is("ASSUME"))) {
                in.take();
                others.add(ElementParser.constraint(in));
            } else if (in.accept("PRIMARY", "KEY")) {
                primaryKey.addAll(LayoutParser.key(in));
            } else {
                List<ColumnDeclaration> declared = columns(in);
                columns.addAll(declared);
                if (in.accept("PRIMARY", "KEY")) {
                    declared.forEach(
                            column -> primaryKey.add(new Expr.Identifier(List.of(column.name()), column.position())));
                }
                skipColumnSettings(in);
            }
        } while (in.accept(",") && !in.at(")"));
        if (!in.accept(")")) {
            throw in.expected("',' or ')'");
        }
        return new Elements(List.copyOf(columns), List.copyOf(others), List.copyOf(primaryKey));
    }

    /** Reads one declaration, which gives several columns if it is Nested. */
    static List<ColumnDeclaration> columns(Tokens in) {
        Position position = in.position();
        String name = in.columnName();
        if (!in.accept("NESTED")) {
            return List.of(column(name, position, in));
        }
        List<Field> fields = in.parenthesized(TypeParser::field);
        ColumnDeclaration shared = clauses(name, null, Kind.PLAIN, null, position, in);
        return fields.stream()
                .map(field -> new ColumnDeclaration(
                        name + "." + field.name(),
                        new Type.Array(field.type()),
                        Kind.PLAIN,
                        null,
                        shared.comment(),
                        shared.ttl(),
                        position))
                .toList();
    }

    /** Reads what follows a column's name. */
    static ColumnDeclaration column(String name, Position position, Tokens in) {
        boolean typed = in.peek().isName() && !NOT_TYPES.contains(in.peek().key());
        Type type = typed ? nullability(TypeParser.type(in), in) : null;
        Kind kind = in.at("DEFAULT") || in.at("MATERIALIZED") || in.at("ALIAS") || in.at("EPHEMERAL")
                ? Kind.valueOf(in.take().key())
                : Kind.PLAIN;
        boolean isBare = kind == Kind.EPHEMERAL
                && (in.peek().endsItem()
                        || in.peek().endsStatement()
                        || AFTER_DEFAULT.contains(in.peek().key()));
        Expr expression = kind == Kind.PLAIN || isBare ? null : ExpressionParser.expression(in);
        return clauses(name, type == null ? null : nullability(type, in), kind, expression, position, in);
    }

    /** Reads the clauses that end a declaration. Codecs and statistics cannot change a result, and are not kept. */
    private static ColumnDeclaration clauses(
            String name, @Nullable Type type, Kind kind, @Nullable Expr expression, Position position, Tokens in) {
        String comment = null;
        Expr ttl = null;
        while (true) {
            in.refuseAny("", UNSUPPORTED);
            if (comment == null && in.accept("COMMENT")) {
                comment = in.string();
            } else if (ttl == null && in.accept("TTL")) {
                ttl = ExpressionParser.expression(in);
            } else if (in.accept("CODEC") || in.accept("STATISTICS")) {
                in.parenthesized(ExpressionParser::expression);
            } else {
                return new ColumnDeclaration(name, type, kind, expression, comment, ttl, position);
            }
        }
    }

    /** A column's own settings are the sizes of its compressed blocks. */
    private static void skipColumnSettings(Tokens in) {
        if (in.accept("SETTINGS", "(")) {
            in.closed(SettingsParser.assignments(in));
        }
    }

    private static Type nullability(Type type, Tokens in) {
        if (in.at("NOT", "NULL") && type.isNullable()) {
            throw in.syntaxError("a column of type " + type + " cannot be NOT NULL");
        }
        return !in.accept("NOT", "NULL") && in.accept("NULL") ? TypeParser.nullable(type) : type;
    }
}
