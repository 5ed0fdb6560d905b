package dev.freshet.iceberg;

import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.rewrite.Comparison;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;

/** Conditions as a filter by which the library skips files. Whatever it cannot say exactly, it lets through. */
record Filters(Plan.Scan scan, Map<String, NestedField> fields, Transaction transaction) {
    org.apache.iceberg.expressions.Expression of(List<Expression> conditions) {
        return conditions.stream().map(this::of).reduce(Expressions.alwaysTrue(), Expressions::and);
    }

    private org.apache.iceberg.expressions.Expression of(Expression condition) {
        if (!(condition instanceof Expression.Call call)) {
            return Expressions.alwaysTrue();
        }
        List<Expression> parts = call.children();
        return switch (call.name()) {
            case "and" -> of(parts);
            case "or" -> parts.stream().map(this::of).reduce(Expressions.alwaysFalse(), Expressions::or);
            case "isNull", "isNotNull" ->
                field(parts.get(0))
                        .<org.apache.iceberg.expressions.Expression>map(
                                field -> call.name().equals("isNull")
                                        ? Expressions.isNull(field.name())
                                        : Expressions.notNull(field.name()))
                        .orElse(Expressions.alwaysTrue());
            case "equals", "in", "less", "lessOrEquals", "greater", "greaterOrEquals" ->
                parts.stream().noneMatch(part -> field(part).isPresent())
                        ? Expressions.alwaysTrue()
                        : Comparison.of(call.withChildren(
                                        parts.stream().map(this::folded).toList()))
                                .flatMap(this::of)
                                .orElse(Expressions.alwaysTrue());
            default -> Expressions.alwaysTrue();
        };
    }

    private Optional<NestedField> field(Expression value) {
        return Optional.ofNullable(
                        value instanceof Column column ? scan.stored().get(column) : null)
                .map(fields::get)
                .filter(field -> field.type().isPrimitiveType());
    }

    /** As in {@code day >= today() - 7}. */
    private Expression folded(Expression value) {
        boolean isConstant = value instanceof Expression.Call
                && dev.freshet.plan.Expressions.columns(value).isEmpty()
                && !dev.freshet.plan.Expressions.has(value, Stability.VOLATILE);
        return isConstant ? new Expression.Literal(value.type(), transaction.evaluate(value)) : value;
    }

    private Optional<org.apache.iceberg.expressions.Expression> of(Comparison comparison) {
        return field(comparison.subject()).flatMap(field -> {
            List<Object> values = comparison.constants().stream()
                    .flatMap(constant -> exactly(field, constant).stream())
                    .toList();
            return values.size() < comparison.constants().size()
                    ? Optional.empty()
                    : Optional.of(
                            switch (comparison.operator()) {
                                case "less" -> Expressions.lessThan(field.name(), values.get(0));
                                case "lessOrEquals" -> Expressions.lessThanOrEqual(field.name(), values.get(0));
                                case "greater" -> Expressions.greaterThan(field.name(), values.get(0));
                                case "greaterOrEquals" -> Expressions.greaterThanOrEqual(field.name(), values.get(0));
                                default -> Expressions.in(field.name(), values);
                            });
        });
    }

    /** Floats are left out: the two systems order NaN and -0 differently. */
    private static Optional<Object> exactly(NestedField field, Object constant) {
        try {
            return Optional.ofNullable(
                    switch (field.type().typeId()) {
                        case INTEGER, LONG ->
                            constant instanceof BigDecimal number
                                    ? Scalars.stored(field, number.longValueExact())
                                    : null;
                        case DECIMAL ->
                            constant instanceof BigDecimal number
                                    ? number.setScale(
                                            ((Type.Decimal) Columns.type(field).base()).scale(),
                                            RoundingMode.UNNECESSARY)
                                    : null;
                        case TIMESTAMP ->
                            ((Instant) constant).truncatedTo(ChronoUnit.MICROS).equals(constant)
                                    ? Scalars.stored(field, constant)
                                    : null;
                        case DATE -> Scalars.stored(field, constant);
                        case STRING -> ByteStrings.isText((String) constant) ? constant : null;
                        default -> null;
                    });
        } catch (ArithmeticException inexact) {
            return Optional.empty();
        }
    }
}
