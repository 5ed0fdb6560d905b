package dev.freshet.engine.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.block.ColumnVector;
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
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Filters, orders and limits a few rows that are in memory, since DuckDB takes two milliseconds to plan even that. It knows
 * only columns, constants, {@link Totals} and comparisons that need no conversion. Any other plan is left to DuckDB.
 */
public final class RowEvaluator {
    /** Computes an expression for all the rows of a block. */
    private interface Value {
        ColumnVector of(Block block);
    }

    /** Tells for which rows of a block a condition is true. */
    private interface Condition {
        IntPredicate on(Block block);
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

    private final Function<Block, Block> steps;

    private RowEvaluator(Function<Block, Block> steps) {
        this.steps = steps;
    }

    /** An evaluator for the part of the plan that lies above one of its nodes, if that part is simple enough. */
    public static Optional<RowEvaluator> of(Plan plan, Plan source) {
        return steps(plan, source, Function.identity()).map(RowEvaluator::new);
    }

    /** The same for a plan above a scan, where the rows that are given have the columns of another scan of that table. */
    public static Optional<RowEvaluator> onTable(Plan plan, Plan.Scan scan, Plan.Scan given) {
        List<String> names = List.copyOf(given.stored().values());
        List<Value> columns = scan.stored().values().stream()
                .<Value>map(name -> block -> block.column(names.indexOf(name)))
                .toList();
        return names.containsAll(scan.stored().values())
                ? steps(plan, scan, block -> project(block, columns)).map(RowEvaluator::new)
                : Optional.empty();
    }

    public Block run(Block source) {
        return steps.apply(source);
    }

    private static Optional<Function<Block, Block>> steps(Plan plan, Plan source, Function<Block, Block> first) {
        if (plan.columns().equals(source.columns()) && plan.equals(source)) {
            return Optional.of(first);
        }
        return plan instanceof Plan.Unary node
                ? steps(node.input(), source, first).flatMap(below -> step(node).map(below::andThen))
                : Optional.empty();
    }

    private static Optional<Function<Block, Block>> step(Plan.Unary node) {
        List<Column> input = node.input().columns();
        if (node instanceof Plan.Project project) {
            return all(project.expressions(), value -> value(value, input))
                    .map(values -> block -> project(block, values));
        }
        if (node instanceof Plan.Filter filter) {
            return test(filter.predicate(), input)
                    .map(test -> block ->
                            block.take(rowsOf(block).filter(test.on(block)).toArray()));
        }
        if (node instanceof Plan.Limit limit) {
            return Optional.of(block -> block.take(
                    rowsOf(block).skip(limit.offset()).limit(limit.count()).toArray()));
        }
        if (node instanceof Plan.Sort sort) {
            return all(sort.keys(), key -> order(key, input)).map(keys -> block -> sort(block, keys));
        }
        return Optional.empty();
    }

    private static IntStream rowsOf(Block block) {
        return IntStream.range(0, block.size());
    }

    private static Block project(Block block, List<Value> values) {
        return new Block(values.stream().map(value -> value.of(block)).toList(), block.size());
    }

    private static Block sort(Block block, List<Function<Block, Comparator<Integer>>> keys) {
        return keys.stream()
                .map(key -> key.apply(block))
                .reduce(Comparator::thenComparing)
                .map(order -> block.take(
                        rowsOf(block).boxed().sorted(order).mapToInt(row -> row).toArray()))
                .orElse(block);
    }

    private static <T, R> Optional<List<R>> all(List<T> items, Function<T, Optional<R>> convert) {
        List<R> converted =
                items.stream().flatMap(item -> convert.apply(item).stream()).toList();
        return converted.size() == items.size() ? Optional.of(converted) : Optional.empty();
    }

    private static Optional<Value> value(Expression expression, List<Column> input) {
        if (expression instanceof Column column) {
            int index = input.indexOf(column);
            return index < 0 ? Optional.empty() : Optional.of(block -> block.column(index));
        }
        Type type = expression.type();
        if (expression instanceof Expression.Call call) {
            List<Expression> operands = call.children();
            if (call.name().equals("onlyIf")) {
                return test(operands.get(0), input)
                        .flatMap(test -> value(operands.get(1), input).map(value -> block -> {
                            IntPredicate holds = test.on(block);
                            ColumnVector values = value.of(block);
                            return ColumnVector.of(type, block.size(), row -> holds.test(row) ? values.get(row) : null);
                        }));
            }
            UnaryOperator<@Nullable Object> finisher = Totals.finisher(call).orElse(null);
            if (finisher != null) {
                return value(operands.get(0), input).map(state -> block -> {
                    ColumnVector states = state.of(block);
                    return ColumnVector.of(type, block.size(), row -> finisher.apply(states.get(row)));
                });
            }
        }
        return constant(expression).map(constant -> block -> ColumnVector.of(type, block.size(), row -> constant));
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

    private static Optional<Function<Block, Comparator<Integer>>> order(SortKey key, List<Column> input) {
        return value(key.expression(), input)
                .filter(value -> ValueOrder.covers(key.expression().type()))
                .map(value -> block -> order(key, value.of(block)));
    }

    private static Comparator<Integer> order(SortKey key, ColumnVector values) {
        return (left, right) -> {
            if (values.isNull(left) || values.isNull(right)) {
                return Boolean.compare(values.isNull(left), values.isNull(right)) * (key.nullsFirst() ? -1 : 1);
            }
            return key.descending() ? values.compare(right, values, left) : values.compare(left, values, right);
        };
    }

    /** Whether the condition is true. There is no NOT, so NULL may count as false. */
    private static Optional<Condition> test(Expression condition, List<Column> input) {
        if (!(condition instanceof Expression.Call call) || call.children().isEmpty()) {
            return Optional.empty();
        }
        List<Expression> operands = call.children();
        return switch (call.name()) {
            case "and" -> all(operands, operand -> test(operand, input)).map(tests -> combine(tests, true));
            case "or" -> all(operands, operand -> test(operand, input)).map(tests -> combine(tests, false));
            case "in" ->
                all(
                                operands.subList(1, operands.size()),
                                member -> comparison(operands.get(0), "equals", member, input))
                        .map(tests -> combine(tests, false));
            default ->
                COMPARISONS.containsKey(call.name())
                        ? comparison(operands.get(0), call.name(), operands.get(1), input)
                        : Optional.empty();
        };
    }

    private static Condition combine(List<Condition> conditions, boolean needsAll) {
        return block -> {
            List<IntPredicate> tests =
                    conditions.stream().map(each -> each.on(block)).toList();
            return needsAll
                    ? row -> tests.stream().allMatch(test -> test.test(row))
                    : row -> tests.stream().anyMatch(test -> test.test(row));
        };
    }

    private static Optional<Condition> comparison(Expression left, String name, Expression right, List<Column> input) {
        IntPredicate accepts = requireNonNull(COMPARISONS.get(name));
        return value(left, input)
                .flatMap(value -> operand(right, left.type().base()).map(constant -> block -> {
                    ColumnVector values = value.of(block);
                    ColumnVector operand = ColumnVector.of(values.type(), 1, row -> constant);
                    return row -> !values.isNull(row) && accepts.test(values.compare(row, operand, 0));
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
