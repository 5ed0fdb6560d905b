package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** IN, EXISTS and scalar subqueries, correlated or not. */
final class Subqueries {
    private final Dice dice;
    private final Expressions expressions;
    private final Aggregates aggregates;
    private final Supplier<Source> sources;

    Subqueries(Dice dice, Supplier<Source> sources) {
        this.dice = dice;
        this.sources = sources;
        expressions = new Expressions(dice);
        aggregates = new Aggregates(dice);
    }

    /** Tests one of the operands. The subquery may refer to the outer columns, if there are any. */
    Syntax condition(List<Value> operands, List<Value> outer) {
        int choice = dice.below(10);
        if (choice < 3) {
            String comparison =
                    expressions.number(operands).sql() + dice.pick(" >= ?", " <= ?", " != ?", " > ?", " = ?");
            return Text.of(comparison, scalar(outer).syntax());
        }
        From from = From.of(sources.get());
        if (choice < 6) {
            return Text.of(dice.use(dice.pick("EXISTS", "NOT EXISTS")) + " (SELECT 1?)", clauses(from, outer, 90));
        }
        List<Value> pair = expressions.pair(operands, from.scope());
        String in = dice.use(dice.pick("IN", "IN", "NOT IN"));
        if (choice == 9) {
            dice.use("IN of tuples");
            List<Value> second = expressions.pair(operands, from.scope());
            String template = "(%s, %s) %s (SELECT %s, %s?)"
                    .formatted(
                            pair.get(0).sql(),
                            second.get(0).sql(),
                            in,
                            pair.get(1).sql(),
                            second.get(1).sql());
            return Text.of(template, clauses(from, outer, 0));
        }
        return Text.of(pair.get(0).sql() + " " + in + " (SELECT " + pair.get(1).sql() + "?)", clauses(from, outer, 30));
    }

    Value scalar(List<Value> outer) {
        dice.use("scalar subquery");
        From from = From.of(sources.get());
        if (dice.percent(12)) {
            String column = expressions.number(from.scope()).sql();
            String template = "(SELECT %s? ORDER BY %s DESC LIMIT 1)".formatted(column, column);
            return new Value(Text.of(template, clauses(from, outer, 0)), Kind.NUMBER);
        }
        String aggregate = aggregates.number(from.scope()).sql();
        return new Value(Text.of("(SELECT " + aggregate + "?)", clauses(from, outer, 55)), Kind.NUMBER);
    }

    private Syntax clauses(From from, List<Value> outer, int percentCorrelated) {
        List<Syntax> conditions = new ArrayList<>();
        if (!Value.ofKind(outer, Kind.NUMBER).isEmpty() && dice.percent(percentCorrelated)) {
            dice.use("correlated subquery");
            conditions.add(Text.of(expressions.comparison(from.scope(), outer, dice.percent(85) ? "=" : "<")));
            if (dice.percent(25)) {
                conditions.add(Text.of(expressions.comparison(from.scope(), outer, dice.pick("!=", ">", "<=", "="))));
            }
        }
        // With all of its rows, a subquery would hold every value of so small a domain.
        conditions.addAll(
                dice.several(conditions.isEmpty() ? 1 : 0, 2, () -> Text.of(expressions.condition(from.scope()))));
        return from.where(conditions);
    }
}
