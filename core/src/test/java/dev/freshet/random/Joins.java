package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;

/** Joins of every kind. Where a join picks one of several partners, only what they all share can be read. */
final class Joins {
    private static final int MAX_ROWS = 400;

    /** About one pair of rows in so many has equal keys. */
    private static final int KEYS = 5;

    private final Dice dice;
    private final Expressions expressions;

    Joins(Dice dice) {
        this.dice = dice;
        expressions = new Expressions(dice);
    }

    From join(From left, Source source) {
        From right = From.of(source);
        int pairs = left.rows() * right.rows();
        int choice = pairs / KEYS > MAX_ROWS ? dice.between(12, 19) : dice.below(20);
        if (choice == 0 && pairs <= MAX_ROWS) {
            return joined(left, "CROSS", right, Text.of(""), both(left, right), pairs);
        }
        if (choice < 12) {
            String kind = dice.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL");
            return joined(
                    left,
                    kind,
                    right,
                    on(left, right, pairs <= MAX_ROWS),
                    both(left, right),
                    Math.max(left.rows(), pairs / KEYS));
        }
        if (choice < 16) {
            From kept = dice.percent(70) ? left : right;
            String kind = (kept.equals(left) ? "LEFT " : "RIGHT ") + dice.pick("SEMI", "ANTI");
            return joined(left, kind, right, on(left, right, true), kept.scope(), kept.rows());
        }
        return choice < 18 ? any(left, right) : asOf(left, right);
    }

    From arrayJoin(From input, String alias) {
        List<Value> arrays = Value.ofKind(input.scope(), Kind.ARRAY);
        String array = arrays.isEmpty() || input.rows() > MAX_ROWS / 4
                ? expressions
                        .number(input.scope())
                        .in("[toInt32($), 1]", Kind.ARRAY)
                        .sql()
                : dice.pick(arrays).sql();
        String clause = dice.use(dice.pick("ARRAY JOIN", "LEFT ARRAY JOIN")) + " " + array + " AS " + alias;
        return new From(
                Text.of("??", input.syntax(), Items.optional(Text.of(clause))),
                Value.concat(input.scope(), List.of(new Value(alias, Kind.NUMBER))),
                2 * input.rows());
    }

    private From any(From left, From right) {
        List<Value> keys = List.of(expressions.number(left.scope()), expressions.number(right.scope()));
        Syntax on = Text.of(" ON " + keys.get(0).sql() + " = " + keys.get(1).sql());
        return switch (dice.below(4)) {
            case 0 -> joined(left, "INNER ANY", right, on, keys, KEYS);
            case 1 -> joined(left, "RIGHT ANY", right, on, Value.concat(keys, right.scope()), right.rows());
            default -> joined(left, "LEFT ANY", right, on, Value.concat(keys, left.scope()), left.rows());
        };
    }

    private From asOf(From left, From right) {
        List<Value> keys = expressions.pair(left.scope(), right.scope());
        List<Value> order = expressions.pair(left.scope(), right.scope());
        if (order.get(0).kind() == Kind.STRING || order.get(1).equals(keys.get(1))) {
            return any(left, right);
        }
        Syntax on = Text.of(" ON %s = %s AND %s %s %s"
                .formatted(
                        keys.get(0).sql(),
                        keys.get(1).sql(),
                        order.get(0).sql(),
                        dice.pick(">=", ">", "<=", "<"),
                        order.get(1).sql()));
        List<Value> scope = Value.concat(left.scope(), List.of(keys.get(1), order.get(1), order.get(1)));
        return joined(left, dice.pick("ASOF", "ASOF LEFT"), right, on, scope, left.rows());
    }

    private Syntax on(From left, From right, boolean mayMatchMany) {
        List<Syntax> conditions = new ArrayList<>();
        String equality = expressions.comparison(left.scope(), right.scope(), "=");
        int choice = mayMatchMany ? dice.below(10) : 2;
        if (choice == 0) {
            conditions.add(inequality(left, right));
        } else if (choice == 1) {
            dice.use("join on OR");
            conditions.add(
                    Text.of("(" + equality + " OR " + expressions.comparison(left.scope(), right.scope(), "=") + ")"));
        } else {
            conditions.add(Text.of(equality));
        }
        switch (dice.below(10)) {
            case 0 -> conditions.add(Text.of(expressions.comparison(left.scope(), right.scope(), "=")));
            case 1, 2 -> conditions.add(inequality(left, right));
            case 3, 4 -> conditions.add(Text.of(expressions.test(dice.pick(both(left, right)))));
            default -> {}
        }
        return Items.conjuncts(" ON ", conditions);
    }

    private Syntax inequality(From left, From right) {
        dice.use("join on inequality");
        return Text.of(expressions.comparison(left.scope(), right.scope(), dice.pick("<", "<=", ">", ">=", "!=")));
    }

    private From joined(From left, String kind, From right, Syntax on, List<Value> scope, int rows) {
        Syntax join = Text.of(dice.use(kind + " JOIN") + " ??", right.syntax(), on);
        // Without its join, the side that is not picked from has the same rows on every run.
        return new From(Text.of("??", left.syntax(), Items.optional(join)), scope, rows);
    }

    private static List<Value> both(From left, From right) {
        return Value.concat(left.scope(), right.scope());
    }
}
