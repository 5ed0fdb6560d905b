package dev.freshet.random;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;

/** Makes one deterministic query, with the views under it. */
final class QueryGenerator {
    /** The query as a view, and queries on tables that might be answered from it. */
    record Generated(Named view, List<Select> nearMatches) {}

    private static final List<Integer> DEPTHS = List.of(1, 1, 2, 2, 2, 3, 3, 4);

    /** Bounds the joins, subqueries and set operations, each of which multiplies the size of a change plan. */
    private static final int MAX_BRANCHES = 4;

    private final Dice dice;
    private final String name;
    private final Expressions expressions;
    private final Aggregates aggregates;
    private final Joins joins;
    private final List<Named> reusable = new ArrayList<>();
    private int aliases;
    private int branches;

    QueryGenerator(Dice dice, String name) {
        this.dice = dice;
        this.name = name;
        expressions = new Expressions(dice);
        aggregates = new Aggregates(dice);
        joins = new Joins(dice);
    }

    Generated generate() {
        if (dice.percent(75)) {
            return new Generated(new Named(name, true, build(dice.pick(DEPTHS), 8)), List.of());
        }
        // Most views that are meant to answer queries are shallow, as they are in practice.
        int depth = dice.percent(75) ? 1 : dice.between(2, 4);
        From from = from(depth);
        Grouping grouping = grouping(from, where(from, depth, 12), depth, aggregates::any);
        NearMatches matches = new NearMatches(dice);
        return new Generated(new Named(name, true, grouping.select()), dice.several(2, 3, () -> matches.of(grouping)));
    }

    private Relation relation(int depth) {
        if (depth == 0) {
            Table table = dice.pick(
                    List.of(Table.A, Table.A, Table.B, Table.B, dice.pick(List.of(Table.REPLACING, Table.SUMMING))));
            if (table.merges()) {
                dice.use("FINAL");
            }
            return table;
        }
        Relation relation = build(depth, 1);
        if (dice.percent(65)) {
            return relation;
        }
        boolean view = dice.percent(55);
        dice.use(view ? "view on view" : "CTE");
        Named named = new Named(name + (view ? "_v" : "_w") + (reusable.size() + 1), view, relation);
        reusable.add(named);
        return named;
    }

    /** A further input of an operator at this depth. */
    private Source branch(int depth) {
        branches++;
        List<Named> fitting =
                reusable.stream().filter(named -> named.depth() < depth).toList();
        if (!fitting.isEmpty() && dice.percent(60)) {
            Named again = dice.pick(fitting);
            dice.use(again.view() ? "diamond of views" : "CTE used twice");
            // Reading it through a query of its own makes the two paths differ.
            return source(again.depth() + 1 < depth && dice.percent(60) ? lift(again) : again);
        }
        return source(relation(dice.percent(55) ? 0 : dice.below(depth)));
    }

    private Relation lift(Named input) {
        From from = From.of(source(input));
        Relation query = grouping(from, List.of(), 1, aggregates::exact).select();
        return input.view() ? new Named(name + "_d" + ++aliases, true, query) : query;
    }

    private boolean mayBranch(int percent) {
        return branches < MAX_BRANCHES && dice.percent(percent);
    }

    private Source source(Relation relation) {
        return new Source(relation, "q" + ++aliases);
    }

    private Relation build(int depth, int percentRolling) {
        if (mayBranch(13)) {
            return setOperation(depth);
        }
        if (dice.percent(13)) {
            return window(depth);
        }
        From from = from(depth);
        List<Syntax> where = where(from, depth, percentRolling);
        Select select = dice.percent(40)
                ? grouping(from, where, depth, aggregates::exact).select()
                : project(from, where, depth);
        return dice.percent(18) ? limit(select) : select;
    }

    private From from(int depth) {
        Source first = source(relation(depth - 1));
        From from = From.of(first);
        for (int chance = 42; mayBranch(chance); chance = 15) {
            Source other = branch(depth);
            if (other.relation().equals(first.relation())) {
                dice.use("self join");
            }
            from = joins.join(from, other);
        }
        return dice.percent(10) ? joins.arrayJoin(from, "e" + ++aliases) : from;
    }

    private List<Syntax> where(From from, int depth, int percentRolling) {
        List<Value> scope = from.scope();
        List<Syntax> where = new ArrayList<>();
        for (int chance = 35; dice.percent(chance); chance = 20) {
            dice.use("WHERE");
            where.add(Text.of(expressions.condition(scope)));
        }
        if (mayBranch(20)) {
            Syntax subquery = subqueries(depth).condition(scope, scope);
            boolean underOr = dice.percent(35);
            dice.use(underOr ? "subquery under OR" : "subquery in WHERE");
            where.add(
                    underOr
                            ? Text.of(
                                    "(?)",
                                    new Items(
                                            "", " OR ", List.of(subquery, Text.of(expressions.test(dice.pick(scope))))))
                            : subquery);
        }
        if (dice.percent(percentRolling)) {
            expressions.rollingFilter(scope).ifPresent(where::add);
        }
        return where;
    }

    private Subqueries subqueries(int depth) {
        return new Subqueries(dice, () -> branch(depth));
    }

    private List<Value> someValues(List<Value> scope, int most) {
        List<Value> values = dice.several(1, most, () -> expressions.any(scope));
        values.add(0, expressions.number(scope));
        return new ArrayList<>(new LinkedHashSet<>(values));
    }

    private Select project(From from, List<Syntax> where, int depth) {
        boolean distinct = dice.percent(18);
        List<Value> values = someValues(from.scope(), distinct ? 2 : 4);
        if (mayBranch(14)) {
            dice.use("subquery in SELECT");
            Subqueries subqueries = subqueries(depth);
            values.add(
                    dice.percent(60)
                            ? subqueries.scalar(from.scope())
                            : new Value(Text.of("(?)", subqueries.condition(from.scope(), from.scope())), Kind.NUMBER));
        }
        Select select = Select.of(values, from.where(where), from.rows());
        dice.use(distinct ? "DISTINCT" : "projection");
        return distinct ? select.asDistinct() : select;
    }

    private Grouping grouping(From from, List<Syntax> where, int depth, Function<List<Value>, Value> aggregate) {
        List<Value> scope = from.scope();
        List<Value> keys = dice.percent(15)
                ? List.of()
                : dice.several(1, 2, () -> expressions.any(scope)).stream()
                        .distinct()
                        .toList();
        String modifier = !keys.isEmpty() && dice.percent(12) ? dice.use(dice.pick("ROLLUP", "CUBE")) : "";
        dice.use(keys.isEmpty() ? "aggregate without keys" : "GROUP BY");
        List<Value> results = dice.several(0, 3, () -> aggregate.apply(scope));
        results.add(0, aggregates.number(scope));
        List<Syntax> having = new ArrayList<>();
        if (!keys.isEmpty() && dice.percent(15)) {
            dice.use("HAVING");
            having.add(Text.of(expressions.test(aggregates.exact(scope))));
        }
        if (!keys.isEmpty() && mayBranch(9)) {
            dice.use("subquery in HAVING");
            List<Value> plainKeys = keys.stream().filter(scope::contains).toList();
            having.add(subqueries(depth).condition(List.of(aggregates.number(scope)), plainKeys));
        }
        return new Grouping(
                from, where, keys, modifier, results.stream().distinct().toList(), having);
    }

    private Select window(int depth) {
        Source source = source(relation(depth - 1));
        From from = From.of(source);
        List<Value> values = Value.concat(someValues(from.scope(), 2), new Windows(dice).over(source));
        Select select = Select.of(values, from.where(where(from, depth, 1)), from.rows());
        Value last = select.columns().get(values.size() - 1);
        return dice.percent(25)
                ? select.followedBy(dice.use("QUALIFY") + " " + expressions.test(last), from.rows())
                : select;
    }

    private Select limit(Select select) {
        String order = "ORDER BY " + dice.pick(select.columns()).sql() + dice.pick("", " DESC", " DESC", " NULLS FIRST")
                + ", " + Select.ALL_COLUMNS;
        String offset =
                select.rows() > 1 && dice.percent(35) ? " " + dice.use("OFFSET") + " " + dice.between(1, 2) : "";
        if (dice.percent(45)) {
            dice.use("LIMIT BY");
            String key = dice.pick(select.columns()).sql();
            return select.followedBy(
                    order + " LIMIT " + dice.between(1, 2) + offset + " BY " + key, Math.min(select.rows(), 15));
        }
        dice.use("top-N");
        int count = dice.between(1, 8);
        return select.followedBy(order + " LIMIT " + count + offset, count);
    }

    private Relation setOperation(int depth) {
        From left = From.of(source(relation(depth - 1)));
        From right = From.of(branch(depth));
        String operator = dice.use(dice.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + dice.pick(" ALL", " DISTINCT"));
        List<List<Value>> pairs = dice.several(
                operator.startsWith("UNION") ? 1 : 0,
                operator.startsWith("UNION") ? 3 : 1,
                () -> expressions.pair(left.scope(), right.scope()));
        pairs.add(0, List.of(expressions.number(left.scope()), expressions.number(right.scope())));
        return new SetOperation(side(left, pairs, 0, depth), operator, side(right, pairs, 1, depth));
    }

    /** Numbers are cast, since UInt64 has no common type with a signed one. */
    private Select side(From from, List<List<Value>> pairs, int side, int depth) {
        List<Value> values = pairs.stream()
                .map(pair -> pair.get(side))
                .map(value -> value.kind() == Kind.NUMBER ? value.in("toInt64($)", Kind.NUMBER) : value)
                .toList();
        return Select.of(values, from.where(where(from, depth, 1)), from.rows());
    }
}
