package dev.freshet.analyze.expired;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Takes folded rows over into the layout of a changed query or table. It is possible only if neither layout knows more than the other. */
public final class FoldChange {
    /** These give the same for a number in a wider type. */
    private static final Set<String> IGNORE_WIDTH =
            Set.of("equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals", "in", "notIn");

    /** Says what would be lost, or what the folded rows lack. */
    public static final class Impossible extends Exception {
        private Impossible(String reason) {
            super(reason, null, false, false);
        }
    }

    private final TableFold from;
    private final TableFold to;

    private FoldChange(TableFold from, TableFold to) {
        this.from = from;
        this.to = to;
    }

    /**
     * The rows of each of the new folds that has a forerunner, from the table of the old ones.
     *
     * @param sameQuery says that only the definition of a table has changed
     */
    public static Map<TableFold, Plan> between(
            KeptTable before, TableDefinition stored, KeptTable after, boolean sameQuery) throws Impossible {
        Map<TableFold, Plan> rows = new LinkedHashMap<>();
        for (TableFold old : before.folds()) {
            Plan source = Plans.filter(before.scan(stored, old), old.isOwn());
            TableFold next = after.folds().stream()
                    .filter(each -> !rows.containsKey(each)
                            && ((sameQuery && new FoldChange(old, each).onlyWidens())
                                    || each.own().meaning().equals(old.own().meaning())))
                    .findFirst()
                    .orElseThrow(() -> new Impossible(
                            "the history of %s was kept for other rows, or other types, than the view would then read"
                                    .formatted(old.table().name())));
            FoldChange change = new FoldChange(old, next);
            rows.put(
                    next,
                    Plans.project(source, sameQuery && change.onlyWidens() ? change.byPlace() : change.byMeaning()));
        }
        for (TableFold next : after.folds()) {
            if (!rows.containsKey(next)
                    && before.folds().stream()
                            .anyMatch(old -> old.table().id() == next.table().id())) {
                throw new Impossible("the history of %s lacks some of the rows that the view would then read"
                        .formatted(next.table().name()));
            }
        }
        return rows;
    }

    private Map<Column, Expression> byMeaning() throws Impossible {
        Map<Column, Expression> outputs = start();
        for (Map.Entry<Expression, Column> key : to.keys().entrySet()) {
            outputs.put(
                    key.getValue(),
                    onKeys(key.getKey(), to, from)
                            .orElseThrow(() -> lacking("a key on " + describe(List.of(key.getKey())))));
        }
        for (Expression key : from.keys().keySet()) {
            if (onKeys(key, from, to).isEmpty()) {
                throw lost("the key on " + describe(List.of(key)));
            }
        }
        Map<Object, Column> known = from.contents();
        Map<Object, Column> wanted = to.contents();
        for (Map.Entry<Object, Column> each : wanted.entrySet()) {
            outputs.put(
                    each.getValue(),
                    Optional.ofNullable(known.get(each.getKey()))
                            .orElseThrow(() -> lacking(describe(to, each.getValue()))));
        }
        for (Map.Entry<Object, Column> each : known.entrySet()) {
            if (!wanted.containsKey(each.getKey())) {
                throw lost(describe(from, each.getValue()));
            }
        }
        // The number of a part is the place of its values, which may have moved.
        List<Expression> parts = new ArrayList<>(List.of(Expressions.literal(0)));
        List<Expression> order = to.values().values().stream()
                .map(value -> requireNonNull(outputs.get(value)))
                .toList();
        from.values().values().forEach(value -> parts.add(Expressions.literal(order.indexOf(value) + 1L)));
        outputs.put(
                partOf(to),
                Expressions.call(
                        "arrayElement",
                        Expressions.call("array", parts),
                        Expressions.call("plus", partOf(from), Expressions.literal(1))));
        return outputs;
    }

    private Map<Column, Expression> start() {
        List<Column> columns = List.copyOf(to.allNames().keySet());
        return Maps.zip(columns.subList(0, 2), List.of(Expressions.literal(to.number()), partOf(from)));
    }

    private static Column partOf(TableFold fold) {
        return List.copyOf(fold.allNames().keySet()).get(1);
    }

    /** Restates an expression on one fold's rows on the keys of another. */
    private static Optional<Expression> onKeys(Expression expression, TableFold own, TableFold other) {
        Map<String, Column> keys = new HashMap<>();
        other.keys().forEach((key, column) -> keys.put(other.own().meaning(key), column));
        Map<Expression, Column> found = new HashMap<>();
        Expressions.largestParts(expression, part -> keys.containsKey(own.own().meaning(part)))
                .forEach(part ->
                        found.put(part, requireNonNull(keys.get(own.own().meaning(part)))));
        return Optional.of(Expressions.replace(expression, found))
                .filter(each -> keys.values().containsAll(Expressions.columns(each)));
    }

    /** Whether the folds are the same but for columns of the table that now hold more values. */
    private boolean onlyWidens() {
        if (from.number() != to.number()
                || from.table().id() != to.table().id()
                || !List.copyOf(from.names().values())
                        .equals(List.copyOf(to.names().values()))
                || !aliases(from.table()).equals(aliases(to.table()))) {
            return false;
        }
        List<Expression> used = new ArrayList<>(from.keys().keySet());
        Plans.nodes(from.own().plan()).forEach(node -> used.addAll(node.expressions()));
        from.values().keySet().forEach(values -> used.addAll(List.of(values.value(), values.condition())));
        from.states().all().keySet().forEach(call -> used.addAll(call.expressions()));
        boolean widens = false;
        for (Column column : Expressions.columns(used)) {
            ColumnDefinition old = from.source().stored().containsKey(column)
                    ? from.table().find(column.name()).orElse(null)
                    : null;
            ColumnDefinition next = to.table().find(column.name()).orElse(null);
            if (old == null
                    || (next != null && next.id() == old.id() && next.type().equals(old.type()))) {
                continue;
            }
            // A column keeps its id as long as its stored values stay as they are.
            if (next == null
                    || (next.id() != old.id() && !(isWider(next.type(), old.type()) && isOnlyCompared(column, used)))) {
                return false;
            }
            widens = true;
        }
        return widens;
    }

    private static List<String> aliases(TableDefinition table) {
        return table.columns().stream()
                .filter(column -> !column.isStored())
                .flatMap(column -> Stream.ofNullable(column.declaration().expression())
                        .map(value -> column.field() + SqlText.of(value)))
                .toList();
    }

    private static boolean isWider(Type wide, Type narrow) {
        return wide.isNullable() == narrow.isNullable()
                && ((wide.base() instanceof Type.Int now
                                && narrow.base() instanceof Type.Int before
                                && now.holds(before.min())
                                && now.holds(before.max()))
                        || (wide.base() instanceof Type.Decimal after
                                && narrow.base() instanceof Type.Decimal earlier
                                && after.scale() == earlier.scale()
                                && after.precision() >= earlier.precision()));
    }

    /** Arithmetic and hashes depend on a number's width, so what they gave before would not agree with what they give now. */
    private static boolean isOnlyCompared(Column column, List<Expression> used) {
        return used.stream()
                .noneMatch(expression -> Expressions.contains(
                        expression,
                        part -> part.children().contains(column)
                                && !(part instanceof Expression.Call call && IGNORE_WIDTH.contains(call.name()))));
    }

    private Map<Column, Expression> byPlace() {
        Map<Column, Expression> outputs = start();
        Maps.zip(List.copyOf(to.names().keySet()), List.copyOf(from.names().keySet()))
                .forEach((column, old) ->
                        outputs.put(column, Expressions.primitive("CAST", Term.cast(column.type(), "$1"), old)));
        return outputs;
    }

    private Impossible lacking(String what) {
        return new Impossible(
                "the history of %s was kept without %s".formatted(from.table().name(), what));
    }

    private Impossible lost(String what) {
        return new Impossible(
                "the history of %s would lose %s".formatted(from.table().name(), what));
    }

    private static String describe(TableFold fold, Column column) {
        return Stream.concat(
                        fold.values().entrySet().stream()
                                .filter(values -> values.getValue().equals(column))
                                .map(values -> "the distinct values of "
                                        + describe(List.of(
                                                values.getKey().value(),
                                                values.getKey().condition()))),
                        fold.states().all().entrySet().stream()
                                .filter(state -> state.getValue().column().equals(column))
                                .map(state -> "the %s of %s"
                                        .formatted(
                                                state.getKey().reduction().sqlName(),
                                                describe(state.getKey().expressions()))))
                .findFirst()
                .orElseThrow();
    }

    private static String describe(List<Expression> expressions) {
        return Expressions.columns(expressions).stream()
                .map(column -> Quoting.backQuoted(column.name()))
                .collect(joining(", "));
    }
}
