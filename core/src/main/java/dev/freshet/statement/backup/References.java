package dev.freshet.statement.backup;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.LookupAnalyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.ColumnNames;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the names in one definition follow a {@link Renaming}. A name that is computed, as in {@code dictGet(concat(..), ..)}, stays.
 *
 * @param before is the database in which its bare names were looked up, and {@code after} the one in which they will be
 * @param isObject tells the names of tables from those of columns, where the syntax does not
 */
record References(Renaming names, String before, String after, Predicate<QualifiedName> isObject) {
    Statement in(Statement create) {
        Set<String> withNames = new HashSet<>();
        Trees.rewrite(create, node -> {
            if (node instanceof Query.NamedQuery with) {
                withNames.add(with.name());
            }
            return node;
        });
        return Trees.rewrite(create, node -> rewritten(node, withNames), References::keepingColumnNames);
    }

    /** The full new name, unless what is written will mean that anyway. */
    private Optional<QualifiedName> moved(@Nullable String database, String table) {
        QualifiedName next = names.of(new QualifiedName(Objects.requireNonNullElse(database, before), table));
        return Optional.of(next)
                .filter(name -> !name.equals(new QualifiedName(Objects.requireNonNullElse(database, after), table)));
    }

    private Optional<QualifiedName> moved(List<String> parts) {
        return parts.size() == 1 ? moved(null, parts.get(0)) : moved(parts.get(0), parts.get(1));
    }

    private Object rewritten(Object node, Set<String> withNames) {
        if (node instanceof From.Table table) {
            return table(table, withNames);
        } else if (node instanceof Name name) {
            return moved(name.database(), name.table())
                    .map(QualifiedName::syntax)
                    .orElse(name);
        } else if (node instanceof Expr.Identifier name && name.parts().size() > 2) {
            return new Expr.Identifier(qualifier(name.parts()), name.position());
        } else if (node instanceof Expr.Star star && star.qualifier().size() > 1) {
            return new Expr.Star(
                    qualifier(star.qualifier()),
                    star.pattern(),
                    star.except(),
                    star.replace(),
                    star.apply(),
                    star.position());
        } else if (node instanceof From.TableFunction function) {
            return new From.TableFunction(tableFunction(function.call()), function.alias());
        } else if (node instanceof TableLayout layout
                && layout.engine() != null
                && TableEngine.namesTables(layout.engine().name())) {
            return layout.withEngine(engine(layout.engine()));
        }
        return node instanceof Expr.Call call ? call(call, withNames) : node;
    }

    /** The old name stays as an alias, for the columns that it qualifies. */
    private From.Table table(From.Table table, Set<String> withNames) {
        Name name = table.name();
        return moved(name.database(), name.table())
                .filter(next -> name.database() != null || !isWithName(name.table(), withNames))
                .map(next -> new From.Table(
                        next.syntax(),
                        table.alias() != null || next.table().equals(name.table()) ? table.alias() : name.table(),
                        table.isFinal(),
                        table.sample()))
                .orElse(table);
    }

    private boolean isWithName(String name, Set<String> withNames) {
        if (withNames.contains(name) && isObject.test(new QualifiedName(before, name))) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "AS cannot follow the name %s, which is both a table's and that of a WITH"
                            .formatted(Quoting.backQuoted(name)));
        }
        return withNames.contains(name);
    }

    /** Rewrites a dotted name that starts with a database and a table. */
    private List<String> qualifier(List<String> parts) {
        return moved(parts)
                .filter(next -> isObject.test(new QualifiedName(parts.get(0), parts.get(1))))
                .map(next -> Lists.concat(
                        next.table().equals(parts.get(1)) ? List.of(next.database()) : List.<String>of(),
                        parts.subList(1, parts.size())))
                .orElse(parts);
    }

    private Expr call(Expr.Call call, Set<String> withNames) {
        if (LookupAnalyzer.handles(call.name()) && !call.arguments().isEmpty()) {
            return withDottedName(call, 0);
        }
        if (call.name().matches("(?i)(global)?(not)?(null)?in")
                && call.arguments().size() == 2
                && call.arguments().get(1) instanceof Expr.Identifier set
                && set.parts().size() <= 2) {
            List<String> parts = set.parts();
            return moved(parts)
                    .filter(next -> parts.size() == 2 || !isWithName(parts.get(0), withNames))
                    .filter(next -> isObject.test(
                            new QualifiedName(parts.size() == 2 ? parts.get(0) : before, parts.get(parts.size() - 1))))
                    .map(next ->
                            with(call, 1, new Expr.Identifier(List.of(next.database(), next.table()), set.position())))
                    .orElse(call);
        }
        return call;
    }

    private Expr.Call tableFunction(Expr.Call call) {
        int count = call.arguments().size();
        return switch (call.name().toLowerCase(Locale.ROOT)) {
            case "dictionary" -> count == 1 ? withDottedName(call, 0) : call;
            case "merge" -> count == 2 ? withDatabase(call, 0) : call;
            case "cluster", "clusterallreplicas" ->
                count == 2 ? withDottedName(call, 1) : count == 3 ? withNameInTwo(call, 1) : call;
            default -> {
                // It may be a view with parameters.
                List<String> parts = List.of(call.name().split("\\.", 2));
                yield moved(parts)
                        .filter(next -> parts.size() == 2 || isObject.test(new QualifiedName(before, call.name())))
                        .map(next ->
                                new Expr.Call(next.database() + "." + next.table(), call.arguments(), call.position()))
                        .orElse(call);
            }
        };
    }

    private Expr.Call engine(Expr.Call engine) {
        return engine.name().equals(TableEngine.MERGE)
                ? withDatabase(engine, 0)
                : withNameInTwo(engine, engine.name().equals(TableEngine.DISTRIBUTED) ? 1 : 0);
    }

    private static Optional<String> word(Expr.Call call, int place) {
        Expr argument = call.arguments().get(place);
        return argument instanceof Expr.Identifier name
                ? Optional.of(String.join(".", name.parts()))
                : argument instanceof Expr.Literal literal && literal.value() instanceof String text
                        ? Optional.of(text)
                        : Optional.empty();
    }

    private Expr.Call withDottedName(Expr.Call call, int place) {
        return word(call, place)
                .map(text -> Stream.of(text.split("\\.", 2))
                        .map(part -> part.replaceAll("^[`\"]|[`\"]$", ""))
                        .toList())
                // A bare word that names no object is an alias.
                .filter(parts -> parts.size() == 2
                        || call.arguments().get(place) instanceof Expr.Literal
                        || isObject.test(new QualifiedName(before, parts.get(0))))
                .flatMap(this::moved)
                .map(next -> with(call, place, next.database() + "." + next.table()))
                .orElse(call);
    }

    private Expr.Call withNameInTwo(Expr.Call call, int place) {
        return word(call, place)
                .flatMap(database -> word(call, place + 1).flatMap(table -> moved(database, table)))
                .map(next -> with(with(call, place, next.database()), place + 1, next.table()))
                .orElse(call);
    }

    private Expr.Call withDatabase(Expr.Call call, int place) {
        return word(call, place)
                .filter(database -> !names.of(database).equals(database))
                .map(database -> with(call, place, names.of(database)))
                .orElse(call);
    }

    private static Expr.Call with(Expr.Call call, int place, String text) {
        return with(call, place, new Expr.Literal(text, text, Position.NONE));
    }

    private static Expr.Call with(Expr.Call call, int place, Expr argument) {
        List<Expr> arguments = new ArrayList<>(call.arguments());
        arguments.set(place, argument);
        return new Expr.Call(
                call.name(),
                call.parameters(),
                List.copyOf(arguments),
                call.distinct(),
                call.window(),
                call.position());
    }

    /** A column without an alias is named after its expression, and a view knows its columns by their names. */
    private static Object keepingColumnNames(Object old, Object next) {
        if (!(old instanceof Query.Select was && next instanceof Query.Select select)) {
            return next;
        }
        List<Expr> items = IntStream.range(0, select.items().size())
                .mapToObj(i -> {
                    Expr item = select.items().get(i);
                    String name = item instanceof Expr.Call
                            ? ColumnNames.of(was.items().get(i))
                            : null;
                    boolean isOwnName = name == null
                            || ColumnNames.of(item, References::lastPart)
                                    .equals(ColumnNames.of(was.items().get(i), References::lastPart));
                    return isOwnName ? item : new Expr.Aliased(item, requireNonNull(name), item.position());
                })
                .toList();
        return Trees.with(select, "items", items);
    }

    /** A column's qualifier does not enter a name, but a table's after IN does, and that has at most two parts. */
    private static String lastPart(List<String> parts) {
        return parts.size() > 2 ? parts.get(parts.size() - 1) : String.join(".", parts);
    }
}
