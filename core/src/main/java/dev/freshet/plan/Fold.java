package dev.freshet.plan;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Applies a step to each element of an array in turn, with the result of the step before. A plan has no node for that, so
 * the step's expression becomes one tree of primitives. Its parts that use neither of the two values become that tree's arguments.
 */
public final class Fold {
    private final List<Expression> arguments = new ArrayList<>();
    private final String suffix;
    private Stability stability = Stability.IMMUTABLE;

    private Fold(int depth) {
        suffix = "_" + depth;
    }

    /**
     * The value after the last step, or the initial one for an empty array.
     *
     * @param step gives the next value, and has the type of the initial one
     * @param depth is the number of lambdas around this one, which keeps the names of their parameters apart
     */
    public static Expression of(
            Expression array, Expression initial, Column previous, Column element, Expression step, int depth) {
        Fold fold = new Fold(depth);
        Term elements = fold.argument(array);
        Term first = fold.argument(initial);
        List<String> names = List.of("previous" + fold.suffix, "element" + fold.suffix);
        Term body = fold.inline(
                step, Map.of(previous, variable(previous, names.get(0)), element, variable(element, names.get(1))));
        Term result = Term.of(
                initial.type(),
                Primitive.call("list_reduce", elements, new Primitive.Lambda(names, body.value()), first));
        return new Expression.Call("arrayFold", fold.arguments, result, fold.stability);
    }

    private static Term variable(Column column, String name) {
        return Term.of(column.type(), new Primitive.Variable(name));
    }

    private Term argument(Expression value) {
        arguments.add(value);
        return Term.argument(arguments.size(), value.type(), null);
    }

    private Term inline(Expression expression, Map<Column, Term> variables) {
        if (Collections.disjoint(Expressions.columns(expression), variables.keySet())
                && !Expressions.has(expression, Stability.VOLATILE)) {
            return argument(expression);
        }
        if (expression instanceof Column column) {
            return requireNonNull(variables.get(column));
        }
        if (expression instanceof Expression.Transform transform) {
            String name = "each" + variables.size() + suffix;
            Map<Column, Term> more = new HashMap<>(variables);
            more.put(transform.element(), variable(transform.element(), name));
            return Term.of(
                    transform.type(),
                    Primitive.call(
                            "list_transform",
                            inline(transform.array(), variables),
                            new Primitive.Lambda(
                                    List.of(name),
                                    inline(transform.body(), more).value())));
        }
        if (!(expression instanceof Expression.Call call)) {
            throw new QueryException(NOT_IMPLEMENTED, "A subquery or a lookup cannot use the values of a fold");
        }
        stability = Collections.max(List.of(stability, call.stability()));
        return withOperands(
                call.term(),
                call.children().stream().map(child -> inline(child, variables)).toList(),
                0);
    }

    /** An operand that the function uses several times gets a name, or the tree would double with each level. */
    private static Term withOperands(Term function, List<Term> operands, int from) {
        for (int i = from; i < operands.size(); i++) {
            if (uses(function.value(), i) > 1) {
                int place = i;
                return operands.get(i).let(named -> {
                    List<Term> others = new ArrayList<>(operands);
                    others.set(place, named);
                    return withOperands(function, others, place + 1);
                });
            }
        }
        return function.on(operands);
    }

    private static int uses(Primitive node, int index) {
        return node instanceof Primitive.Argument argument && argument.index() == index
                ? 1
                : node.operands().stream()
                        .mapToInt(operand -> uses(operand, index))
                        .sum();
    }
}
