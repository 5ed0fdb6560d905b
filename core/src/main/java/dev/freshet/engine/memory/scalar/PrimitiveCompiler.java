package dev.freshet.engine.memory.scalar;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a {@link Primitive} tree, and works out the type of each node on the way.
 *
 * @param width is the number of columns that the rows have here. A named value becomes one more.
 */
record PrimitiveCompiler(Function<Primitive.Argument, Scalar> arguments, Map<String, Scalar> variables, int width) {
    /** Each operand of a CASE or a chain takes a further level of the stack when it is evaluated. */
    private static final int MAX_OPERANDS = 2000;

    /** Evaluates the body on rows that have the value as the column with this index. The value is computed at most once, and only if it is used. */
    static Scalar binding(int index, Scalar value, Scalar body) {
        Batch.Rule extended = (input, column) -> column < index ? input.column(column) : value.on(input);
        return new Scalar(body.type(), rows -> body.on(rows.derive(index + 1, extended)));
    }

    Scalar compile(Primitive node) {
        if (node.operands().size() > MAX_OPERANDS) {
            throw new Declined("an expression has more than " + MAX_OPERANDS + " operands");
        } else if (node instanceof Primitive.Argument argument) {
            return arguments.apply(argument);
        } else if (node instanceof Primitive.Literal literal) {
            return literal(literal.type(), literal.value());
        } else if (node instanceof Primitive.Untyped constant) {
            return untyped(constant.value());
        } else if (node instanceof Primitive.Variable variable && variables.containsKey(variable.name())) {
            return requireNonNull(variables.get(variable.name()));
        } else if (node instanceof Primitive.Operation operation) {
            return operation(operation.operator(), operation.operands());
        } else if (node instanceof Primitive.Call call) {
            return call.function().equals("coalesce")
                    ? Branches.coalesce(branches(call.operands()))
                    : Calls.named(call.function()).apply(all(call.operands()));
        } else if (node instanceof Primitive.Cast cast) {
            return cast(cast);
        } else if (node instanceof Primitive.Case) {
            return choice(node.operands());
        } else if (node instanceof Primitive.Let let) {
            Scalar value = compile(let.value());
            Map<String, Scalar> more = new HashMap<>(variables);
            more.put(let.name(), new Scalar(value.type(), rows -> rows.column(width)));
            return binding(width, value, new PrimitiveCompiler(arguments, more, width + 1).compile(let.body()));
        } else if (node instanceof Primitive.Failure) {
            return Scalar.declining(Types.NOTHING, new Declined("an expression fails"));
        }
        throw Coercions.unsupported("lists and structures");
    }

    private List<Scalar> all(List<Primitive> nodes) {
        List<Scalar> compiled = new ArrayList<>(nodes.size());
        for (Primitive node : nodes) {
            compiled.add(compile(node));
        }
        return compiled;
    }

    static Scalar literal(Type type, @Nullable Object value) {
        Type storage = LongForm.of(type);
        try {
            return Scalar.constant(storage, LongForm.constant(storage, value), false);
        } catch (Declined | ArithmeticException failure) {
            return Scalar.declining(storage, Declined.outOfRange());
        }
    }

    private static Scalar untyped(@Nullable Object value) {
        if (value == null) {
            return Scalar.constant(Types.NOTHING, LongVector.nulls(1), false);
        } else if (value instanceof Boolean truth) {
            return Scalar.constant(Types.BOOL, LongVector.constant(truth ? 1 : 0, 1, null), false);
        } else if (value instanceof String text) {
            return literal(Types.STRING, EngineStrings.decode(text));
        } else if (value instanceof Double) {
            return literal(Types.FLOAT64, value);
        }
        BigDecimal number = (BigDecimal) value;
        int scale = Math.max(0, number.scale());
        BigInteger unscaled = number.setScale(scale).unscaledValue();
        if (unscaled.bitLength() >= Long.SIZE
                || (scale > 0 && Math.max(number.precision(), scale + 1) > LongForm.MAX_DIGITS)) {
            throw Declined.outOfRange();
        }
        Type type = scale > 0
                ? new Type.Decimal(LongForm.MAX_DIGITS, scale)
                : unscaled.bitLength() < Integer.SIZE ? Types.INT32 : Types.INT64;
        return Scalar.constant(type, LongVector.constant(unscaled.longValue(), 1, null), true);
    }

    /** A cast's type is known whatever is under it, so one that cannot be compiled need be declined only if a row reaches it. */
    private Scalar cast(Primitive.Cast cast) {
        if (!LongForm.holds(cast.type())) {
            throw Coercions.unsupported("lists and structures");
        }
        try {
            Scalar value = compile(cast.value());
            return cast.tries() ? Coercions.tryCast(value, cast.type()) : Coercions.cast(value, cast.type());
        } catch (Declined declined) {
            return Scalar.declining(cast.type(), declined);
        }
    }

    /** Compiles values that will take one type. Beside a string only a string can stand, so there the same holds as for a cast. */
    private List<Scalar> branches(List<Primitive> nodes) {
        List<Scalar> compiled = new ArrayList<>(nodes.size());
        Declined failure = null;
        for (Primitive node : nodes) {
            try {
                compiled.add(compile(node));
            } catch (Declined declined) {
                failure = declined;
                compiled.add(Scalar.declining(Types.NOTHING, declined));
            }
        }
        if (failure != null && Coercions.common(compiled) != Types.STRING) {
            throw failure;
        }
        return compiled;
    }

    private Scalar choice(List<Primitive> operands) {
        List<Primitive> tests = new ArrayList<>();
        List<Primitive> results = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            (i % 2 == 0 && i < operands.size() - 1 ? tests : results).add(operands.get(i));
        }
        return Branches.choice(all(tests), branches(results));
    }

    private Scalar operation(Operator operator, List<Primitive> nodes) {
        if (operator == Operator.SWITCH) {
            List<Primitive> cases = new ArrayList<>(nodes.subList(1, nodes.size()));
            for (int i = 0; i < cases.size() - 1; i += 2) {
                cases.set(i, Operator.EQUAL.of(nodes.get(0), cases.get(i)));
            }
            return choice(cases);
        }
        List<Scalar> operands = all(nodes);
        Scalar first = operands.get(0);
        return switch (operator) {
            case AND, OR -> Comparisons.logic(operator == Operator.AND, operands);
            case NOT -> Comparisons.not(first);
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                Comparisons.compare(operator, first, operands.get(1));
            case IS_NULL -> first.then(Types.BOOL, LongVector::areNull);
            case IS_NOT_NULL -> Comparisons.not(first.then(Types.BOOL, LongVector::areNull));
            case NOT_DISTINCT -> Comparisons.notDistinct(first, operands.get(1));
            case DISTINCT -> Comparisons.not(Comparisons.notDistinct(first, operands.get(1)));
            case BETWEEN -> {
                List<Scalar> unified = Coercions.unify(operands);
                yield Comparisons.logic(
                        true,
                        List.of(
                                Comparisons.compare(Operator.GREATER_OR_EQUAL, unified.get(0), unified.get(1)),
                                Comparisons.compare(Operator.LESS_OR_EQUAL, unified.get(0), unified.get(2))));
            }
            case IN -> Comparisons.in(operands);
            case LIKE -> TextCalls.like(operands);
            case CONCAT -> operands.stream().reduce(TextCalls::concat).orElseThrow();
            case NEGATE -> Arithmetic.negate(first);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, INTEGER_DIVIDE, MODULO, BIT_AND, BIT_OR ->
                operands.stream()
                        .reduce((left, right) -> Arithmetic.binary(operator, left, right))
                        .orElseThrow();
            case ILIKE, SHIFT_LEFT, SHIFT_RIGHT, JSON_TEXT, BIT_NOT, SWITCH ->
                throw Coercions.unsupported(operator.symbol());
        };
    }
}
