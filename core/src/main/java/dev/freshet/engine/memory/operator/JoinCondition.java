package dev.freshet.engine.memory.operator;

import dev.freshet.collect.Lists;
import dev.freshet.engine.memory.scalar.Coercions;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A join's condition, divided into keys and the rest. Keys are found in the primitive trees, so they mean just what DuckDB would compare. */
final class JoinCondition {
    final List<Scalar> leftKeys = new ArrayList<>();
    final List<Scalar> rightKeys = new ArrayList<>();
    final List<Boolean> matchesNull = new ArrayList<>();
    final @Nullable Scalar rest;

    private final List<Column> leftColumns;
    private final List<Column> rightColumns;
    private final Function<List<Column>, ExpressionCompiler> compilers;

    JoinCondition(Plan.Join join, Function<List<Column>, ExpressionCompiler> compilers) {
        this.leftColumns = join.left().columns();
        this.rightColumns = join.right().columns();
        this.compilers = compilers;
        List<Expression> others = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(join.condition())) {
            if (!conjunct.equals(Expressions.TRUE) && !addKey(conjunct)) {
                others.add(conjunct);
                common(conjunct).forEach(this::addKey);
            }
        }
        rest = others.isEmpty()
                ? null
                : compilers.apply(Lists.concat(leftColumns, rightColumns)).test(Expressions.and(others));
    }

    /** What all the choices of an OR demand. A key among that still finds the partners. */
    private static List<Expression> common(Expression condition) {
        return !Expressions.isCall(condition, "or")
                ? List.of()
                : Expressions.conjuncts(condition.children().get(0)).stream()
                        .filter(part -> condition.children().stream()
                                .allMatch(
                                        choice -> Expressions.conjuncts(choice).contains(part)))
                        .toList();
    }

    private boolean addKey(Expression conjunct) {
        if (!(conjunct instanceof Expression.Call call
                && call.term().textOnly() == null
                && call.term().test() instanceof Primitive.Operation test
                && (test.operator() == Operator.EQUAL || test.operator() == Operator.NOT_DISTINCT))) {
            return false;
        }
        for (int first = 0; first < 2; first++) {
            Primitive one = test.operands().get(first);
            Primitive other = test.operands().get(1 - first);
            Set<Column> onRight = columns(call, other);
            // A column that both sides have means the left one, as in DuckDB's SQL.
            if (leftColumns.containsAll(columns(call, one))
                    && !onRight.isEmpty()
                    && rightColumns.containsAll(onRight)
                    && Collections.disjoint(leftColumns, onRight)) {
                List<Scalar> sides = Coercions.unify(List.of(
                        compilers.apply(leftColumns).part(call, one),
                        compilers.apply(rightColumns).part(call, other)));
                leftKeys.add(sides.get(0).asKey());
                rightKeys.add(sides.get(1).asKey());
                matchesNull.add(test.operator() == Operator.NOT_DISTINCT);
                return true;
            }
        }
        return false;
    }

    private static Set<Column> columns(Expression.Call call, Primitive part) {
        return Expressions.columns(IntStream.range(0, call.children().size())
                .filter(i ->
                        part.contains(node -> node instanceof Primitive.Argument argument && argument.index() == i))
                .mapToObj(call.children()::get)
                .toList());
    }
}
