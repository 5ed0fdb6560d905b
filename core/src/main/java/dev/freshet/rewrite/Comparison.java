package dev.freshet.rewrite;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.scalar.ComparisonFunctions;
import dev.freshet.plan.Expression;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueOrder;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A condition that compares a value with constants, each in a form in which Java orders them as the query would.
 *
 * @param operator is a comparison's name, {@code in} or {@code notIn}; {@code =} and {@code !=} are lists of one
 */
public record Comparison(Expression subject, String operator, List<Object> constants) {
    private static final Map<String, String> MIRRORED = Map.of(
            "less",
            "greater",
            "lessOrEquals",
            "greaterOrEquals",
            "greater",
            "less",
            "greaterOrEquals",
            "lessOrEquals",
            "equals",
            "equals",
            "notEquals",
            "notEquals");

    /** Every kind of float holds the integers up to this one exactly. */
    private static final double EXACT_IN_FLOATS = 1 << 24;

    public static Optional<Comparison> of(Expression condition) {
        if (!(condition instanceof Expression.Call call)
                || !(MIRRORED.containsKey(call.name()) || call.name().matches("in|notIn"))) {
            return Optional.empty();
        }
        List<Expression> parts = call.children();
        boolean mirrored = MIRRORED.containsKey(call.name()) && parts.get(0) instanceof Expression.Literal;
        Expression subject = parts.get(mirrored ? 1 : 0);
        List<Expression> others = mirrored ? parts.subList(0, 1) : parts.subList(1, parts.size());
        List<Object> constants = others.stream()
                .flatMap(other -> constant(other, subject.type().base()).stream())
                .toList();
        String name = mirrored ? requireNonNull(MIRRORED.get(call.name())) : call.name();
        String operator = name.equals("equals") ? "in" : name.equals("notEquals") ? "notIn" : name;
        return constants.isEmpty() || constants.size() < others.size()
                ? Optional.empty()
                : Optional.of(new Comparison(subject, operator, constants));
    }

    /** A Double stands for a comparison that is made in floats. */
    private static Optional<Object> constant(Expression other, Type subject) {
        if (!(other instanceof Expression.Literal literal) || literal.value() == null) {
            return Optional.empty();
        }
        Object value = literal.value();
        Type type = literal.type().base();
        if (Types.isTemporal(subject) && type == Types.STRING) {
            ComparisonFunctions.Read read = ComparisonFunctions.read((String) value, subject);
            return Optional.ofNullable(read.value()).filter(each -> read.type().equals(subject));
        }
        if (Types.isNumber(subject) && Types.isNumber(type) && value instanceof Number number) {
            if (Types.isFloat(type)) {
                // Adding zero turns -0 into 0.
                return Optional.<Object>of(number.doubleValue() + 0.0)
                        .filter(each -> Double.isFinite(number.doubleValue()));
            }
            return Types.isFloat(subject)
                    ? Optional.<Object>of(number.doubleValue())
                            .filter(each -> Types.isInteger(type) && Math.abs(number.doubleValue()) <= EXACT_IN_FLOATS)
                    : Optional.of(new BigDecimal(number.toString()));
        }
        boolean alike = (subject == Types.STRING && type == Types.STRING)
                || (Types.isDate(subject) && Types.isDate(type))
                || (Types.isMoment(subject) && Types.isMoment(type));
        return alike ? Optional.of(value) : Optional.empty();
    }

    private static int compare(Object left, Object right) {
        return left instanceof Double number ? number.compareTo((Double) right) : ValueOrder.compare(left, right);
    }

    private boolean accepts(Object value) {
        int order = compare(value, constants.get(0));
        return switch (operator) {
            case "less" -> order < 0;
            case "lessOrEquals" -> order <= 0;
            case "greater" -> order > 0;
            case "greaterOrEquals" -> order >= 0;
            default -> constants.stream().anyMatch(each -> compare(value, each) == 0) == operator.equals("in");
        };
    }

    private boolean areAll(Class<?> kind) {
        for (Object constant : constants) {
            if (constant.getClass() != kind) {
                return false;
            }
        }
        return true;
    }

    /** Whether the other is true wherever this is. */
    boolean implies(Comparison other) {
        Class<?> kind = constants.get(0).getClass();
        if (!subject.equals(other.subject) || !areAll(kind) || !other.areAll(kind)) {
            return false;
        }
        if (operator.equals("in")) {
            return constants.stream().allMatch(other::accepts);
        }
        if (other.operator.equals("notIn")) {
            return other.constants.stream().noneMatch(this::accepts);
        }
        boolean sameDirection = Stream.of("less", "greater")
                .anyMatch(side -> operator.startsWith(side) && other.operator.startsWith(side));
        Object bound = constants.get(0);
        return sameDirection
                && (other.accepts(bound) || (compare(bound, other.constants.get(0)) == 0 && !accepts(bound)));
    }
}
