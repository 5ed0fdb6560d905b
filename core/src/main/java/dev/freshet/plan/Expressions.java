package dev.freshet.plan;

import dev.freshet.collect.Lists;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.primitive.Constant;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds and walks expressions. */
public final class Expressions {
    public static final Expression TRUE = new Expression.Literal(Types.UINT8, 1L);
    public static final Expression FALSE = new Expression.Literal(Types.UINT8, 0L);

    private Expressions() {}

    public static Expression literal(long value) {
        return new Expression.Literal(Types.INT64, value);
    }

    public static Expression literal(String value) {
        return new Expression.Literal(Types.STRING, value);
    }

    public static Expression defaultOf(Type type) {
        return new Expression.Literal(type, Types.defaultValue(type));
    }

    public static Expression call(String function, Expression... arguments) {
        return call(function, List.of(arguments));
    }

    /** Calls a function of the table that needs nothing from the statement. */
    public static Expression call(String function, List<? extends Expression> arguments) {
        ScalarFunction declared = Functions.scalar(function);
        Invocation invocation = Invocation.internal(function, terms(arguments));
        return apply(declared.name(), arguments, declared.bind(invocation), declared.stability());
    }

    /** The arguments as a function's declaration sees them. */
    public static List<Term> terms(List<? extends Expression> arguments) {
        return IntStream.range(0, arguments.size())
                .mapToObj(i -> Term.argument(
                        i + 1,
                        arguments.get(i).type(),
                        arguments.get(i) instanceof Expression.Literal literal ? new Constant(literal.value()) : null))
                .toList();
    }

    /** The expression for a term on the given arguments. */
    public static Expression apply(String name, List<? extends Expression> arguments, Term term, Stability stability) {
        if (term.constant() != null && stability == Stability.IMMUTABLE) {
            return new Expression.Literal(term.type(), term.constant().value());
        }
        Expression passed =
                term.value() instanceof Primitive.Argument argument ? arguments.get(argument.index()) : null;
        if (passed != null && term.type().equals(passed.type()) && !(passed instanceof Expression.Literal)) {
            return passed;
        }
        return new Expression.Call(name, List.copyOf(arguments), term, stability);
    }

    public static Expression apply(String name, Expression argument, UnaryOperator<Term> function) {
        return apply(
                name, List.of(argument), function.apply(terms(List.of(argument)).get(0)), Stability.IMMUTABLE);
    }

    /** A term that no function declares. The name is only a label, by which planners can recognise it. */
    public static Expression primitive(String name, Term term, Expression... arguments) {
        return new Expression.Call(name, List.of(arguments), term, Stability.IMMUTABLE);
    }

    public static Expression cast(Expression value, Type type) {
        return value.type().equals(type)
                ? value
                : apply(
                        "CAST",
                        value,
                        term -> Casts.to(term, type)
                                .signed(Functions.scalar("CAST").signature(List.of(term))));
    }

    /** A field of a tuple, counted from 0. */
    public static Expression field(Expression tuple, int index) {
        return call("tupleElement", tuple, literal(index + 1L));
    }

    public static Expression and(List<Expression> conditions) {
        List<Expression> real =
                conditions.stream().filter(condition -> !condition.equals(TRUE)).toList();
        return real.isEmpty() ? TRUE : real.size() == 1 ? real.get(0) : call("and", real);
    }

    public static Expression or(List<Expression> conditions) {
        return conditions.isEmpty() ? FALSE : conditions.size() == 1 ? conditions.get(0) : call("or", conditions);
    }

    public static Expression isPositive(Expression number) {
        return call("greater", number, literal(0));
    }

    /** True where the condition is false or NULL. */
    public static Expression isNotTrue(Expression condition) {
        return call("not", condition.type().isNullable() ? call("ifNull", condition, FALSE) : condition);
    }

    public static List<Expression> conjuncts(Expression condition) {
        return isCall(condition, "and")
                ? condition.children().stream()
                        .flatMap(child -> conjuncts(child).stream())
                        .toList()
                : List.of(condition);
    }

    /** Whether two values fall in one group. Plain equality is used where it means the same, since DuckDB prunes by it. */
    public static Expression sameGroup(Expression left, Expression right) {
        Type type = left.type();
        if (Types.isDynamic(type)) {
            // The function refuses such values, since 1 and 1.0 are equal but are not one group.
            return primitive("isNotDistinctFrom", Term.condition("$1 IS NOT DISTINCT FROM $2"), left, right);
        }
        return call(
                type.isNullable() || Types.isFloat(type) || !type.canBeNull() ? "isNotDistinctFrom" : "equals",
                left,
                right);
    }

    public static Expression sameGroup(List<? extends Expression> left, List<? extends Expression> right) {
        return sameGroup(left, right, true);
    }

    /**
     * Whether two lists of values fall in one group. DuckDB spends up to 10 ms on building a filter for a string key that is
     * joined with {@code =}. That pays only for the leading key of many rows, so other strings use IS NOT DISTINCT FROM.
     */
    public static Expression sameGroup(
            List<? extends Expression> left, List<? extends Expression> right, boolean manyRows) {
        return and(IntStream.range(0, left.size())
                .mapToObj(i -> Types.isString(left.get(i).type()) && (i > 0 || !manyRows)
                        ? call("isNotDistinctFrom", left.get(i), right.get(i))
                        : sameGroup(left.get(i), right.get(i)))
                .toList());
    }

    /** The values, and then what else must agree for two rows to print alike. */
    public static List<Expression> exactly(List<? extends Expression> values) {
        return Lists.concat(
                values,
                values.stream()
                        .filter(value -> SqlTypes.holdsFloats(value.type()))
                        .map(value -> apply("zeroSigns", value, SignedZeros::signs))
                        .toList());
    }

    /** Replaces the largest subexpressions that are keys of the map. */
    public static Expression replace(
            Expression expression, Map<? extends Expression, ? extends Expression> replacements) {
        Expression replacement = replacements.get(expression);
        if (replacement != null) {
            return replacement;
        }
        return replacements.isEmpty() || expression.children().isEmpty()
                ? expression
                : expression.withChildren(expression.children().stream()
                        .map(child -> replace(child, replacements))
                        .toList());
    }

    /** Replaces columns, outside subqueries' plans. */
    public static Expression substitute(Expression expression, Map<Column, ? extends Expression> values) {
        if (expression instanceof Column column) {
            Expression value = values.get(column);
            return value == null ? column : value;
        }
        return expression.withChildren(expression.children().stream()
                .map(child -> substitute(child, values))
                .toList());
    }

    public static Expression mapSubqueries(Expression expression, UnaryOperator<Plan> change) {
        List<Expression> children = expression.children().stream()
                .map(child -> mapSubqueries(child, change))
                .toList();
        return expression instanceof Expression.Subquery subquery
                ? new Expression.Subquery(subquery.kind(), children, change.apply(subquery.query()), subquery.type())
                : expression.withChildren(children);
    }

    /** The largest parts that use a column and pass the test. Parts of a lambda's body are taken only as columns. */
    public static Stream<Expression> largestParts(Expression expression, Predicate<Expression> test) {
        if (columns(expression).isEmpty()) {
            return Stream.empty();
        }
        if (test.test(expression)) {
            return Stream.of(expression);
        }
        return expression instanceof Expression.Transform
                ? columns(expression).stream().map(Expression.class::cast).filter(test)
                : expression.children().stream().flatMap(child -> largestParts(child, test));
    }

    /** Whether the expression needs no other columns than the plan's. */
    public static boolean isOn(Expression expression, Plan plan) {
        return plan.columns().containsAll(columns(expression));
    }

    public static boolean isCall(Expression expression, String name) {
        return expression instanceof Expression.Call call && call.name().equals(name);
    }

    /** The value where the condition is true, and NULL elsewhere, whatever the type. */
    public static Expression onlyIf(Expression condition, Expression value, Type type) {
        return primitive("onlyIf", Term.of(type, "CASE WHEN ?1 THEN $2 END"), condition, value);
    }

    /** DuckDB's own {@code =}, for values of one type. NULL equals nothing, and NaN equals itself. */
    public static Expression plainlyEqual(Expression left, Expression right) {
        return primitive("equals", Term.condition("$1 = $2"), left, right);
    }

    /** Whether the test holds for the expression or a part of it, outside subqueries' plans. */
    public static boolean contains(Expression expression, Predicate<Expression> test) {
        return test.test(expression) || expression.children().stream().anyMatch(child -> contains(child, test));
    }

    public static boolean hasSubquery(Expression expression) {
        return contains(expression, Expression.Subquery.class::isInstance);
    }

    /** Whether it gives the same value whenever it is evaluated on the same row. */
    public static boolean dependsOnRowAlone(Expression expression) {
        return !hasSubquery(expression)
                && !has(expression, Stability.VOLATILE)
                && !has(expression, Stability.STATEMENT);
    }

    public static boolean has(Expression expression, Stability stability) {
        return contains(expression, part -> part instanceof Expression.Call call && call.stability() == stability);
    }

    /** The columns that the expressions take from outside themselves, in the order of first use. */
    public static Set<Column> columns(Collection<? extends Expression> expressions) {
        Set<Column> found = new LinkedHashSet<>();
        expressions.forEach(expression -> collect(expression, found));
        return found;
    }

    public static Set<Column> columns(Expression expression) {
        return columns(List.of(expression));
    }

    private static void collect(Expression expression, Set<Column> found) {
        if (expression instanceof Column column) {
            found.add(column);
        } else if (expression instanceof Expression.Transform transform) {
            collect(transform.array(), found);
            columns(transform.body()).stream()
                    .filter(column -> !column.equals(transform.element()))
                    .forEach(found::add);
        } else {
            expression.children().forEach(child -> collect(child, found));
            if (expression instanceof Expression.Subquery subquery) {
                found.addAll(Plans.outerColumns(subquery.query()));
            }
        }
    }
}
