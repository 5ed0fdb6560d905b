package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Window functions over one source. */
final class Windows {
    private final Dice dice;
    private final Expressions expressions;

    Windows(Dice dice) {
        this.dice = dice;
        expressions = new Expressions(dice);
    }

    /** At most one tells equal rows apart, since two might number them in different orders. */
    List<Value> over(Source source) {
        List<Value> values = dice.several(0, 1, () -> byPeers(source.columns()));
        values.add(dice.percent(60) ? byPosition(source) : byPeers(source.columns()));
        return values;
    }

    private Value byPeers(List<Value> scope) {
        String order = "ORDER BY " + sortKey(scope);
        if (dice.percent(35)) {
            dice.use("window rank");
            return new Value(
                    dice.pick("rank", "dense_rank") + "() OVER (" + partition(scope) + order + ")", Kind.NUMBER);
        }
        dice.use("window aggregate");
        Value call = aggregate(scope);
        return call.in("$ OVER (" + (partition(scope) + dice.pick("", order)).strip() + ")", call.kind());
    }

    private Value byPosition(Source source) {
        List<Value> scope = source.columns();
        Value value = expressions.scalar(scope);
        Value call;
        String frame = "";
        switch (dice.below(3)) {
            case 0 -> call = new Value("row_number()", Kind.NUMBER);
            case 1 -> call = value.in(dice.pick("lag($)", "lead($)", "lagInFrame($)", "first_value($)"), value.kind());
            default -> {
                call = aggregate(scope);
                frame = " ROWS BETWEEN " + dice.pick("1", "2", "UNBOUNDED") + " PRECEDING AND "
                        + dice.pick("CURRENT ROW", "1 FOLLOWING");
            }
        }
        dice.use(frame.isEmpty() ? "window position" : "window frame");
        String template = "%s OVER (%sORDER BY %s, ?%s)".formatted(call.sql(), partition(scope), sortKey(scope), frame);
        return new Value(Text.of(template, new Source.TotalOrder(source)), call.kind());
    }

    private Value aggregate(List<Value> scope) {
        Value amount = dice.pick(Value.ofKind(scope, Kind.NUMBER, Kind.DECIMAL, Kind.FLOAT));
        return dice.percent(25)
                ? new Value("count()", Kind.NUMBER)
                : amount.in(dice.pick("sum($)", "min($)", "max($)"), amount.kind());
    }

    private String partition(List<Value> scope) {
        return dice.percent(20)
                ? ""
                : dice.several(1, 2, () -> expressions.scalar(scope).sql()).stream()
                        .collect(joining(", ", "PARTITION BY ", " "));
    }

    private String sortKey(List<Value> scope) {
        return expressions.scalar(scope).sql() + dice.pick("", " DESC");
    }
}
