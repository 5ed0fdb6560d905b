package dev.freshet.engine.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.SortKey;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueOrder;
import dev.freshet.type.ValueParser;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Filters, orders and limits a few rows that are in memory, since DuckDB takes two milliseconds to plan even that. It knows
 * only columns, constants, {@link Totals} and comparisons that need no conversion. Any other plan is left to DuckDB.
 */
public final class RowEvaluator {
    private interface Getter {
        @Nullable
        Object get(List<@Nullable Object> row);
    }

    /** The rows are always the source's own: a projection only changes how a column is got from one. */
    private record Step(Map<Column, Getter> columns, UnaryOperator<Stream<List<@Nullable Object>>> rows) {
        Step then(UnaryOperator<Stream<List<@Nullable Object>>> next) {
            return new Step(columns, input -> next.apply(rows.apply(input)));
        }
    }

    private static final Map<String, IntPredicate> COMPARISONS = Map.of(
            "equals",
            order -> order == 0,
            "notEquals",
            order -> order != 0,
            "less",
            order -> order < 0,
            "lessOrEquals",
            order -> order <= 0,
            "greater",
            order -> order > 0,
            "greaterOrEquals",
            order -> order >= 0);

    private final Step step;
    private final List<Getter> outputs;

    private RowEvaluator(Step step, List<Column> columns) {
        this.step = step;
        this.outputs = columns.stream()
                .map(column -> requireNonNull(step.columns().get(column)))
                .toList();
    }

    /** An evaluator for the part of the plan that lies above one of its nodes, if that part is simple enough. */
    public static Optional<RowEvaluator> of(Plan plan, Plan source) {
        return of(plan, source, IntStream.range(0, source.columns().size()));
    }

    /** The same for a plan above a scan, where the rows that are given have the columns of another scan of that table. */
    public static Optional<RowEvaluator> onTable(Plan plan, Plan.Scan scan, Plan.Scan given) {
        List<String> names = List.copyOf(given.stored().values());
        return names.containsAll(scan.stored().values())
                ? of(plan, scan, scan.stored().values().stream().mapToInt(names::indexOf))
                : Optional.empty();
    }

    private static Optional<RowEvaluator> of(Plan plan, Plan source, IntStream places) {
        List<Getter> getters = places.<Getter>mapToObj(i -> row -> row.get(i)).toList();
        return step(plan, source, new Step(Maps.zip(source.columns(), getters), rows -> rows))
                .map(step -> new RowEvaluator(step, plan.columns()));
    }

    public void run(List<List<@Nullable Object>> sourceRows, Consumer<@Nullable Object[]> consumer) {
        @Nullable Object[] values = new Object[outputs.size()];
        step.rows().apply(sourceRows.stream()).forEachOrdered(row -> {
            for (int i = 0; i < values.length; i++) {
                values[i] = outputs.get(i).get(row);
            }
            consumer.accept(values);
        });
    }

    private static Optional<Step> step(Plan plan, Plan source, Step first) {
        if (plan.columns().equals(source.columns()) && plan.equals(source)) {
            return Optional.of(first);
        }
        return plan instanceof Plan.Unary node
                ? step(node.input(), source, first).flatMap(input -> step(node, input))
                : Optional.empty();
    }

    private static Optional<Step> step(Plan.Unary node, Step input) {
        if (node instanceof Plan.Project project) {
            return all(project.expressions(), value -> value(value, input))
                    .map(getters -> new Step(Maps.zip(project.columns(), getters), input.rows()));
        }
        if (node instanceof Plan.Filter filter) {
            return test(filter.predicate(), input).map(test -> input.then(rows -> rows.filter(test)));
        }
        if (node instanceof Plan.Limit limit) {
            return Optional.of(input.then(rows -> rows.skip(limit.offset()).limit(limit.count())));
        }
        if (node instanceof Plan.Sort sort) {
            return all(sort.keys(), key -> order(key, input))
                    .flatMap(keys -> keys.stream().reduce(Comparator::thenComparing))
                    .map(order -> input.then(rows -> rows.sorted(order)));
        }
        return Optional.empty();
    }

    private static <T, R> Optional<List<R>> all(List<T> items, Function<T, Optional<R>> convert) {
        List<R> converted =
                items.stream().flatMap(item -> convert.apply(item).stream()).toList();
        return converted.size() == items.size() ? Optional.of(converted) : Optional.empty();
    }

    private static Optional<Getter> value(Expression expression, Step input) {
        if (expression instanceof Column column) {
            return Optional.ofNullable(input.columns().get(column));
        }
        if (expression instanceof Expression.Call call) {
            List<Expression> operands = call.children();
            if (call.name().equals("onlyIf")) {
                return test(operands.get(0), input)
                        .flatMap(test -> value(operands.get(1), input)
                                .map(getter -> row -> test.test(row) ? getter.get(row) : null));
            }
            UnaryOperator<@Nullable Object> finisher = Totals.finisher(call).orElse(null);
            if (finisher != null) {
                return value(operands.get(0), input).map(state -> row -> finisher.apply(state.get(row)));
            }
        }
        return constant(expression).map(constant -> row -> constant);
    }

    /** A literal other than NULL, the clock, or some days before or after such a date. */
    private static Optional<Object> constant(Expression expression) {
        if (expression instanceof Expression.Literal literal) {
            return Optional.ofNullable(literal.value());
        }
        if (!(expression instanceof Expression.Call call)) {
            return Optional.empty();
        }
        if (call.term().constant() != null) {
            return Optional.ofNullable(call.term().constant().value());
        }
        if ((call.name().equals("plus") || call.name().equals("minus"))
                && constant(call.children().get(0)).orElse(null) instanceof LocalDate date
                && Types.isInteger(call.children().get(1).type())
                && constant(call.children().get(1)).orElse(null) instanceof Long days
                && days == days.shortValue()) {
            return Optional.of(date.plusDays(call.name().equals("plus") ? days : -days));
        }
        return Optional.empty();
    }

    private static Optional<Comparator<List<@Nullable Object>>> order(SortKey key, Step input) {
        return value(key.expression(), input)
                .filter(getter -> ValueOrder.covers(key.expression().type()))
                .map(getter -> (left, right) -> {
                    Object a = getter.get(left);
                    Object b = getter.get(right);
                    if (a == null || b == null) {
                        return Boolean.compare(a == null, b == null) * (key.nullsFirst() ? -1 : 1);
                    }
                    return key.descending() ? ValueOrder.compare(b, a) : ValueOrder.compare(a, b);
                });
    }

    /** Whether the condition is true. There is no NOT, so NULL may count as false. */
    private static Optional<Predicate<List<@Nullable Object>>> test(Expression condition, Step input) {
        if (!(condition instanceof Expression.Call call) || call.children().isEmpty()) {
            return Optional.empty();
        }
        List<Expression> operands = call.children();
        return switch (call.name()) {
            case "and" ->
                all(operands, operand -> test(operand, input))
                        .map(tests -> row -> tests.stream().allMatch(test -> test.test(row)));
            case "or" -> anyOf(all(operands, operand -> test(operand, input)));
            case "in" ->
                anyOf(all(
                        operands.subList(1, operands.size()),
                        member -> comparison(operands.get(0), "equals", member, input)));
            default ->
                COMPARISONS.containsKey(call.name())
                        ? comparison(operands.get(0), call.name(), operands.get(1), input)
                        : Optional.empty();
        };
    }

    private static Optional<Predicate<List<@Nullable Object>>> anyOf(
            Optional<List<Predicate<List<@Nullable Object>>>> found) {
        return found.map(tests -> row -> tests.stream().anyMatch(test -> test.test(row)));
    }

    private static Optional<Predicate<List<@Nullable Object>>> comparison(
            Expression left, String name, Expression right, Step input) {
        IntPredicate accepts = requireNonNull(COMPARISONS.get(name));
        return value(left, input)
                .flatMap(getter -> operand(right, left.type().base()).map(constant -> row -> {
                    Object value = getter.get(row);
                    return value != null && accepts.test(ValueOrder.compare(value, constant));
                }));
    }

    /** The constant in the Java class of the type that it is compared with, if it fits that exactly. */
    private static Optional<Object> operand(Expression expression, Type type) {
        Type own = expression.type().base();
        return constant(expression).filter(value -> ValueOrder.covers(type)).map(value -> {
            if (own == Types.STRING && Types.isTemporal(type)) {
                return ValueParser.parse(type, (String) value);
            }
            if (own instanceof Type.Int && type instanceof Type.Decimal) {
                return new BigDecimal(value.toString());
            }
            if (own instanceof Type.Int && type instanceof Type.Int integer) {
                BigInteger number = new BigInteger(value.toString());
                return integer.holds(number) ? integer.box(number) : null;
            }
            boolean alike = own.equals(type)
                    || (Types.isDecimal(own) && Types.isDecimal(type))
                    || (Types.isMoment(own) && Types.isMoment(type));
            return alike ? value : null;
        });
    }
}
