package dev.freshet.plan;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A conjunct of a join's condition that says that a value of one side equals a value of the other. */
public record JoinKey(Expression left, Expression right, boolean matchesNull) {
    /** The right value uses the right side's columns and no others. The left value uses none of them. */
    public static Optional<JoinKey> of(Expression conjunct, Plan right) {
        boolean matchesNull = Expressions.isCall(conjunct, "isNotDistinctFrom");
        if (!matchesNull && !Expressions.isCall(conjunct, "equals")) {
            return Optional.empty();
        }
        List<Expression> sides = conjunct.children();
        return Stream.of(
                        new JoinKey(sides.get(0), sides.get(1), matchesNull),
                        new JoinKey(sides.get(1), sides.get(0), matchesNull))
                .filter(key -> uses(key.right, right) && Expressions.isOn(key.right, right) && !uses(key.left, right))
                .findFirst();
    }

    public static List<JoinKey> all(Expression condition, Plan right) {
        return Expressions.conjuncts(condition).stream()
                .flatMap(conjunct -> of(conjunct, right).stream())
                .toList();
    }

    /** Whether right rows with equal keys have the same partners. */
    public static boolean decide(Plan.Join join) {
        return Expressions.conjuncts(join.condition()).stream()
                .allMatch(each ->
                        !uses(each, join.right()) || of(each, join.right()).isPresent());
    }

    public static boolean uses(Expression expression, Plan side) {
        return !Collections.disjoint(Expressions.columns(expression), side.columns());
    }

    /** Whether the values are compared as they are, so that different right values never equal the same left one. */
    public boolean isExact() {
        Type one = left.type().base();
        Type other = right.type().base();
        return one.equals(other)
                || (Types.isInteger(one) && Types.isInteger(other))
                || (Types.isDate(one) && Types.isDate(other))
                || (one instanceof Type.DateTime && other instanceof Type.DateTime);
    }
}
