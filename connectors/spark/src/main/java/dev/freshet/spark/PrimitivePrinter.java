package dev.freshet.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.external.spark.SparkPlan;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Prints a function's {@link Primitive} tree as Spark SQL. The tree already has ClickHouse's rules in it, so the two engines
 * agree wherever the few {@link Primitives} do. Anything else is {@link UnsupportedOnSpark}.
 */
final class PrimitivePrinter {
    private final Function<Primitive.Argument, Sql> arguments;
    private final Map<String, Sql> variables = new HashMap<>();

    /** Whether the tree changes the case only of ASCII text, which it shows by handling other text with translate. */
    private final boolean guardsCase;

    private PrimitivePrinter(Primitive tree, Function<Primitive.Argument, Sql> arguments) {
        this.arguments = arguments;
        guardsCase = tree.contains(
                node -> node instanceof Primitive.Call call && call.function().equals("translate"));
    }

    static Sql print(Primitive tree, Function<Primitive.Argument, Sql> arguments) {
        return new PrimitivePrinter(tree, arguments).print(tree);
    }

    static Sql literal(Type type, @Nullable Object value) {
        if (Bytes.areIn(value)) {
            throw UnsupportedOnSpark.of("a string that is not UTF-8 text");
        }
        return (value == null ? Sql.NULL : Sql.string(EngineText.scalar(value))).as(SparkPlan.held(type));
    }

    private Sql print(Primitive node) {
        if (node instanceof Primitive.Argument argument) {
            return arguments.apply(argument);
        } else if (node instanceof Primitive.Literal literal) {
            return literal(SqlTypes.storage(literal.type()), literal.value());
        } else if (node instanceof Primitive.Untyped constant) {
            return untyped(constant.value());
        } else if (node instanceof Primitive.Variable variable) {
            return requireNonNull(variables.get(variable.name()));
        } else if (node instanceof Primitive.Operation operation) {
            return operation(operation.operator(), operands(node));
        } else if (node instanceof Primitive.Call call && !call.operands().isEmpty()) {
            return Primitives.call(call.function(), operands(node), guardsCase);
        } else if (node instanceof Primitive.Cast cast) {
            Sql value = print(cast.value());
            return cast.tries() ? tryCast(value, cast.type()) : value.as(SparkPlan.held(cast.type()));
        } else if (node instanceof Primitive.Case) {
            return choice(operands(node));
        } else if (node instanceof Primitive.Let let) {
            Sql outer = variables.put(let.name(), print(let.value()));
            Sql body = print(let.body());
            variables.compute(let.name(), (name, own) -> outer);
            return body;
        } else if (node instanceof Primitive.Failure failure) {
            return Sql.of(Types.NOTHING, "raise_error(%s)", Sql.string(failure.message()));
        }
        throw new UnsupportedOnSpark();
    }

    private List<Sql> operands(Primitive node) {
        return node.operands().stream().map(this::print).toList();
    }

    private static Sql untyped(@Nullable Object value) {
        if (value instanceof String text) {
            return Sql.string(text);
        } else if (value instanceof BigDecimal number) {
            return Primitives.number(number.toPlainString());
        } else if (value instanceof Double) {
            return Sql.of(Types.FLOAT64, "(%sD)", value);
        }
        return value == null ? Sql.NULL : Sql.of(Types.BOOL, "%s", value);
    }

    private static Sql operation(Operator operator, List<Sql> operands) {
        Sql first = operands.get(0);
        return switch (operator) {
            case OR, AND ->
                Sql.of(
                        Types.BOOL,
                        "(%s)",
                        operands.stream().map(Sql::text).collect(joining(" " + operator.symbol() + " ")));
            case NOT -> Sql.of(Types.BOOL, "(NOT %s)", first);
            case IS_NULL, IS_NOT_NULL -> Sql.of(Types.BOOL, "(%s %s)", first, operator.symbol());
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                Primitives.compare(first, operator.symbol(), operands.get(1));
            case NOT_DISTINCT -> Primitives.compare(first, "<=>", operands.get(1));
            case DISTINCT -> Sql.of(Types.BOOL, "(NOT %s)", operation(Operator.NOT_DISTINCT, operands));
            case IN -> {
                List<Sql> all = Sql.alike(operands);
                yield Sql.of(Types.BOOL, "(%s IN (%s))", all.get(0), Sql.list(all.subList(1, all.size())));
            }
            // Spark's pattern has an escape even if none is named.
            case LIKE ->
                operands.size() > 2
                        ? Sql.of(Types.BOOL, "(%s LIKE %s ESCAPE %s)", operands.toArray())
                        : Sql.of(
                                Types.BOOL,
                                "(%s LIKE replace(%s, %s, %s))",
                                first,
                                operands.get(1),
                                Sql.string("\\"),
                                Sql.string("\\\\"));
            case NEGATE -> Primitives.negate(first);
            case CONCAT, BIT_AND, ADD, SUBTRACT, MULTIPLY, DIVIDE, INTEGER_DIVIDE, MODULO ->
                operands.stream()
                        .reduce((left, right) -> Primitives.arithmetic(left, operator.symbol(), right))
                        .orElseThrow();
            default -> throw new UnsupportedOnSpark();
        };
    }

    private static Sql choice(List<Sql> operands) {
        int last = operands.size() - 1;
        List<Sql> results = Sql.alike(IntStream.rangeClosed(0, last)
                .filter(i -> i % 2 == 1 || i == last)
                .mapToObj(operands::get)
                .toList());
        String branches = IntStream.range(0, last / 2)
                .mapToObj(i -> "WHEN %s THEN %s".formatted(operands.get(2 * i), results.get(i)))
                .collect(joining(" "));
        return Sql.of(results.get(0).type(), "CASE %s ELSE %s END", branches, results.get(last / 2));
    }

    private static Sql tryCast(Sql value, Type type) {
        if (type.equals(Types.INT128) && (value.isWhole() || Types.isFloat(value.type()))) {
            // Only comparisons use it, on floats that are whole numbers.
            return Sql.of(Sql.WIDE, "try_cast(%s AS %s)", value, Sql.spell(Sql.WIDE));
        }
        if (!value.isWhole() || !(type instanceof Type.Int range) || range.bits() > 64) {
            throw new UnsupportedOnSpark();
        }
        Type held = SparkPlan.held(type);
        return Sql.of(
                held, "CASE WHEN %s BETWEEN %s AND %s THEN %s END", value, range.min(), range.max(), value.as(held));
    }
}
