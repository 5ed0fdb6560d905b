package dev.freshet.random;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** Scalar expressions and conditions. None can fail, and each takes a Nullable argument as well as a plain one. */
final class Expressions {
    private final Dice dice;

    Expressions(Dice dice) {
        this.dice = dice;
    }

    Value number(List<Value> scope) {
        return dice.pick(Value.ofKind(scope, Kind.NUMBER));
    }

    Value scalar(List<Value> scope) {
        Value column = dice.pick(Value.scalars(scope));
        return dice.percent(75) ? column : derive(column, scope);
    }

    Value any(List<Value> scope) {
        Value column = dice.pick(scope);
        return dice.percent(75) ? column : derive(column, scope);
    }

    /** A function of the value that gives several values one result. */
    Value coarser(Value value) {
        return switch (value.kind()) {
            case NUMBER -> value.in(dice.pick("($ % 2)", "intDiv($, 2)", "ifNull($, 0)"), Kind.NUMBER);
            case STRING -> value.in("substring($, 1, 1)", Kind.STRING);
            case DATE -> value.in(dice.pick("toStartOfMonth($)", "toStartOfQuarter($)"), Kind.DATE);
            case TIME -> value.in(dice.pick("toDate($)", "toDate($, " + zone() + ")", "toStartOfMonth($)"), Kind.DATE);
            case DECIMAL, FLOAT -> value.in("abs($)", value.kind());
            case ARRAY -> value.in("length($)", Kind.NUMBER);
        };
    }

    /** Their clocks skip midnight, or stand or move by parts of an hour. */
    private String zone() {
        return dice.pick("'America/Santiago'", "'Africa/Cairo'", "'Asia/Kathmandu'", "'Australia/Lord_Howe'");
    }

    private Value derive(Value value, List<Value> scope) {
        if (dice.percent(45)) {
            return coarser(value);
        }
        String choice = "if(%s, $, %s)".formatted(condition(scope), value.kind().literal(dice));
        String pattern = switch (value.kind()) {
            case NUMBER ->
                dice.pick(
                        "($ + 1)",
                        "nullIf($, 1)",
                        "(toInt32($) + " + number(scope).sql() + " % 3)",
                        choice);
            case STRING -> dice.pick("concat($, 'b')", "nullIf($, 'a')", choice);
            case DATE -> dice.pick("($ + 12)", choice);
            case TIME ->
                dice.pick(
                        "toStartOfDay($)",
                        "toStartOfDay($, " + zone() + ")",
                        "toStartOfHour($, " + zone() + ")",
                        "($ + INTERVAL 12 HOUR)");
            case DECIMAL -> dice.pick("($ * 2)", "($ - 1)", choice);
            case FLOAT -> dice.pick("($ * 2)", "($ + 0.25)", choice);
            case ARRAY -> dice.pick("arrayMap(x -> x + 1, $)", "arrayFilter(x -> x != 1, $)");
        };
        return value.in(pattern, value.kind());
    }

    /** Most rows pass, so that several conditions in a row still leave some. */
    String condition(List<Value> scope) {
        return switch (dice.below(10)) {
            case 0, 1 -> "(" + test(dice.pick(scope)) + " OR " + test(dice.pick(scope)) + ")";
            case 2 -> comparison(scope, scope, dice.pick("<=", ">=", "!="));
            default -> test(dice.pick(scope));
        };
    }

    String test(Value value) {
        String literal = value.kind().literal(dice);
        String general = dice.pick("$ != ", "$ != ", "$ >= ", "$ <= ") + literal;
        String pattern = switch (value.kind()) {
            case NUMBER ->
                dice.pick(
                        general,
                        general,
                        "$ > 0",
                        "$ > 1",
                        "$ % 3 != 1",
                        "$ NOT IN (0, 3)",
                        "$ BETWEEN 1 AND 9",
                        "$ IS NOT NULL",
                        "($ IS NULL OR $ < 3)");
            case STRING -> dice.pick(general, general, "$ LIKE '%b'", "$ IN ('', 'a', 'ab')");
            case DATE, TIME -> dice.pick(general, general, "toMonth($) != 4", "$ >= '2025-04-01'", "$ < '2025-05-01'");
            case DECIMAL, FLOAT -> general;
            case ARRAY -> dice.pick("notEmpty($)", "NOT has($, 2)", "length($) < 3");
        };
        return value.in(pattern, Kind.NUMBER).sql();
    }

    /** A column of each side, of one kind. Numbers come most often, since they match best. */
    List<Value> pair(List<Value> left, List<Value> right) {
        Value first = dice.percent(50) ? number(left) : dice.pick(Value.scalars(left));
        List<Value> partners = Value.ofKind(right, first.kind());
        return partners.isEmpty() ? List.of(number(left), number(right)) : List.of(first, dice.pick(partners));
    }

    String comparison(List<Value> left, List<Value> right, String operator) {
        List<Value> pair = pair(left, right);
        return pair.get(0).sql() + " " + operator + " " + pair.get(1).sql();
    }

    /** The cut-off falls among the data whenever the test runs, and days from any value, so no row crosses it meanwhile. */
    Optional<Syntax> rollingFilter(List<Value> scope) {
        List<Value> moments = Value.ofKind(scope, Kind.DATE, Kind.TIME);
        if (moments.isEmpty()) {
            return Optional.empty();
        }
        dice.use("rolling filter");
        Value moment = dice.pick(moments);
        Instant cutOff =
                Kind.day(dice).minusDays(4).atStartOfDay(ZoneOffset.UTC).toInstant();
        long days = Duration.between(cutOff, Instant.now()).toDays();
        String bound = moment.kind() == Kind.DATE ? "today() - " + days : "now() - INTERVAL " + days + " DAY";
        return Optional.of(Text.of(moment.sql() + dice.pick(" >= ", " >= ", " > ", " < ") + bound));
    }
}
