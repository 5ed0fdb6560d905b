package dev.freshet.random;

import java.util.List;

/** Aggregate calls whose results do not depend on the order of rows. */
final class Aggregates {
    private final Dice dice;
    private final Expressions expressions;

    Aggregates(Dice dice) {
        this.dice = dice;
        expressions = new Expressions(dice);
    }

    /** A result that can be compared, grouped and summed again: a float is cut to sixteenths, away from any likely value. */
    Value exact(List<Value> scope) {
        Value result = any(scope);
        return result.kind() == Kind.FLOAT && result.sql().matches("(avg|var|stddev|covar|median).*")
                ? result.in("(floor(ifNotFinite($, 0) * 16 + 0.377) / 16)", Kind.FLOAT)
                : result;
    }

    /** The last digits of a float may vary, so this is only for a query's final result. */
    Value any(List<Value> scope) {
        Value value = expressions.scalar(scope);
        Value amount = amount(scope);
        return switch (dice.below(16)) {
            case 0, 1 -> number(scope);
            case 2, 3, 4 -> call("sum", amount.sql(), amount.kind(), scope);
            case 5, 6, 7 -> call(dice.pick("min", "max"), value.sql(), value.kind(), scope);
            case 8, 9 -> call("avg", amount.sql(), Kind.FLOAT, scope);
            case 10 -> call(dice.pick("uniqExact", "uniq"), value.sql(), Kind.NUMBER, scope);
            case 11 -> {
                String order = "(" + expressions.scalar(scope).sql() + ", $)";
                yield value.in(use(dice.pick("argMin", "argMax")) + "($, " + order + ")", value.kind());
            }
            case 12 ->
                expressions
                        .number(scope)
                        .in(use(dice.pick("groupArray", "groupUniqArray")) + "(toInt32($))", Kind.ARRAY)
                        .in("arraySort($)", Kind.ARRAY);
            case 13 ->
                amount.in(use(dice.pick("varPop", "varSamp", "stddevPop", "median")) + "(toFloat64($))", Kind.FLOAT);
            case 14 -> rare(scope, amount);
            default -> ofArray(scope);
        };
    }

    Value number(List<Value> scope) {
        return switch (dice.below(8)) {
            case 0, 1, 2 -> new Value(use("count") + "()", Kind.NUMBER);
            case 3 -> call("count", expressions.scalar(scope).sql(), Kind.NUMBER, scope);
            case 4 -> expressions.scalar(scope).in(use("count") + "(DISTINCT $)", Kind.NUMBER);
            default ->
                call(dice.pick("sum", "min", "max"), expressions.number(scope).sql(), Kind.NUMBER, scope);
        };
    }

    Value amount(List<Value> scope) {
        return dice.pick(Value.ofKind(scope, Kind.NUMBER, Kind.DECIMAL, Kind.FLOAT));
    }

    private Value rare(List<Value> scope, Value amount) {
        Value number = expressions.number(scope);
        return switch (dice.below(5)) {
            case 0 -> amount.in(use("quantileExact") + "(0.5)($)", amount.kind());
            case 1 ->
                number.in(use(dice.pick("groupBitOr", "groupBitXor", "groupBitAnd")) + "(toUInt8($))", Kind.NUMBER);
            case 2 -> number.in(use("groupArraySorted") + "(2)(toInt32($))", Kind.ARRAY);
            case 3 -> amount.in(use("avgWeighted") + "(toFloat64($), abs(" + number.sql() + ") + 1)", Kind.FLOAT);
            default -> amount.in(use("covarPop") + "(toFloat64($), " + number.sql() + ")", Kind.FLOAT);
        };
    }

    private Value ofArray(List<Value> scope) {
        List<Value> arrays = Value.ofKind(scope, Kind.ARRAY);
        if (arrays.isEmpty()) {
            return number(scope);
        }
        return dice.pick(arrays).in(use(dice.pick("sumArray", "maxArray", "uniqExactArray")) + "($)", Kind.NUMBER);
    }

    private Value call(String function, String argument, Kind result, List<Value> scope) {
        String combinators = dice.percent(65)
                ? ""
                : dice.pick("If", "If", "Distinct", "OrNull", "OrDefault", "OrNullIf", "DistinctIf");
        if (!combinators.isEmpty()) {
            use("-" + combinators);
        }
        String condition = combinators.endsWith("If") ? ", " + expressions.condition(scope) : "";
        return new Value(use(function) + combinators + "(" + argument + condition + ")", result);
    }

    private String use(String function) {
        dice.use("aggregate " + function);
        return function;
    }
}
