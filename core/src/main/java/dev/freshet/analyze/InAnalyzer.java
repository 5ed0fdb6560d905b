package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.Aliases;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.scalar.ComparisonFunctions;
import dev.freshet.function.scalar.ConstantSet;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Analyzes IN with a list, an array, a subquery or a table. */
final class InAnalyzer {
    /** From here on a list is looked up as a table. Tuples that are compared one by one cost far more than scalars. */
    private static final int LONG_LIST = 1000;

    private static final int LONG_LIST_OF_TUPLES = 32;
    private static final int MEMBERS_BETWEEN_CHECKS = 1024;

    private final ExpressionAnalyzer expressions;

    private final boolean findsNull;

    /** @param findsNull says that NULL is a value like any other */
    InAnalyzer(ExpressionAnalyzer expressions, boolean findsNull) {
        this.findsNull = findsNull;
        this.expressions = expressions;
    }

    Expression in(Expr left, Expr right, boolean negated) {
        Expression value = expressions.analyze(left);
        Optional<Plan> rows = rows(right);
        if (rows.isPresent()) {
            return inRows(value, rows.get(), negated);
        }
        if (findsNull) {
            Expression found = amongValues(value, expressions.analyze(right));
            return negated ? Expressions.call("not", found) : found;
        }
        Optional<List<Expr>> written = longList(value, right);
        if (written.isPresent()) {
            return inLongList(value, written.get().stream().map(expressions::analyze), negated);
        }
        Expression set = expressions.analyze(right);
        Optional<List<Expression>> members = members(value, set);
        if (members.isPresent()) {
            return isLong(value, members.get().size())
                    ? inLongList(value, members.get().stream(), negated)
                    : inList(value, members.get(), negated);
        }
        Expression found = Expressions.call("has", set, value);
        return unlessNull(value, negated ? Expressions.call("not", found) : found);
    }

    /** IN where NULL equals NULL. Only the members that can hold one are compared one by one. */
    private Expression amongValues(Expression value, Expression set) {
        List<Expression> members = members(value, set).orElse(null);
        if (members == null) {
            return Expressions.call("has", set, value);
        }
        Map<Boolean, List<Expression>> byNull =
                members.stream().collect(Collectors.partitioningBy(member -> holdsNull(member.type())));
        List<Expression> plain = requireNonNull(byNull.get(false));
        Expression inPlain =
                isLong(value, plain.size()) ? inLongList(value, plain.stream(), false) : inList(value, plain, false);
        return Expressions.or(Lists.concat(
                List.of(Expressions.call("ifNull", inPlain, Expressions.FALSE)),
                requireNonNull(byNull.get(true)).stream()
                        .map(member -> member.type().equals(Types.NULL)
                                ? Expressions.call("isNull", value)
                                : Expressions.call("isNotDistinctFrom", value, member))
                        .toList()));
    }

    private static boolean holdsNull(Type type) {
        return type.isNullable()
                || (type.plain() instanceof Type.Tuple tuple
                        && tuple.fields().stream().anyMatch(InAnalyzer::holdsNull));
    }

    /** A value as parts that are never NULL, and are all equal just if the values are the same. */
    private static List<Expression> withoutNull(Expression value) {
        return value.type().isNullable()
                ? List.of(
                        Expressions.call("isNull", value),
                        value.type().equals(Types.NULL) ? Expressions.FALSE : Expressions.call("assumeNotNull", value))
                : List.of(value);
    }

    /** {@code has(array, value)} as IN, if the array is long and NULL and nan, which only {@code has} finds, cannot be sought. */
    Optional<Expression> has(Expr array, Expr sought) {
        if (!(resolved(array) instanceof Expr.Call call
                && call.name().equals("array")
                && call.arguments().size() > LONG_LIST)) {
            return Optional.empty();
        }
        Expression value = expressions.analyze(sought);
        Type type = value.type();
        return type.canBeNull() && !type.isNullable() && !Types.isFloat(type) && !expressions.inLambda()
                ? Optional.of(in(sought, array, false))
                : Optional.empty();
    }

    private Expr resolved(Expr expression) {
        return expression instanceof Expr.Identifier name && name.parts().size() == 1
                ? expressions.aliasSyntax(name.parts().get(0)).orElse(expression)
                : expression;
    }

    /** The members of a long list as they are written. Analyzed as one tuple, they would all be in memory at once. */
    private Optional<List<Expr>> longList(Expression value, Expr right) {
        return resolved(right) instanceof Expr.Call call
                        && (Syntax.isTuple(call) || call.name().equals("array"))
                        && isLong(value, call.arguments().size())
                        && depth(expressions.analyze(call.arguments().get(0)).type()) == depth(value.type())
                ? Optional.of(call.arguments())
                : Optional.empty();
    }

    /** DuckDB takes no subquery inside a lambda. */
    private boolean isLong(Expression value, int members) {
        return !expressions.inLambda()
                && members > (value.type().plain() instanceof Type.Tuple ? LONG_LIST_OF_TUPLES : LONG_LIST);
    }

    private static Expression inList(Expression value, List<Expression> members, boolean negated) {
        return Expressions.call(negated ? "notIn" : "in", Lists.concat(List.of(value), members));
    }

    private Expression inLongList(Expression value, Stream<Expression> members, boolean negated) {
        ConstantSet set = new ConstantSet(value.type());
        List<Expression> others = new ArrayList<>();
        Iterator<Expression> each = members.iterator();
        for (int count = 0; each.hasNext(); count++) {
            if (count % MEMBERS_BETWEEN_CHECKS == 0) {
                expressions.context().analyzer().sources().checkCancelled();
            }
            Expression member = each.next();
            if (!(member instanceof Expression.Literal literal && set.add(literal.type(), literal.value()))) {
                others.add(member);
            }
        }
        if (set.parts().isEmpty()) {
            return inList(value, others, negated);
        }
        Plan parts = set.parts().size() == 1
                ? Plans.texts(set.parts())
                : expressions.context().analyzer().sources().texts(set.parts());
        Column member = new Column("member", set.type());
        Plan table = new Plan.Unnest(
                parts, member, Expressions.apply("CAST", parts.columns().get(0), set::members));
        Map<Column, Expression> columns = new LinkedHashMap<>();
        (set.type() instanceof Type.Tuple tuple && tuple.fields().size() > 1
                        ? fields(member, tuple.fields().size())
                        : List.<Expression>of(member))
                .forEach(field -> columns.put(new Column("member", field.type()), field));
        Expression found = inRows(value, Plans.project(table, columns), negated);
        return others.isEmpty()
                ? found
                : Expressions.call(negated ? "and" : "or", found, inList(value, others, negated));
    }

    private static Expression unlessNull(Expression value, Expression result) {
        return value.type().isNullable()
                ? Expressions.call(
                        "if", Expressions.call("isNotNull", value), result, new Expression.Literal(Types.NULL, null))
                : result;
    }

    /** The right side of IN, if it is a subquery or the name of a table. */
    private Optional<Plan> rows(Expr right) {
        if (right instanceof Expr.Subquery subquery) {
            return Optional.of(expressions.subqueries().plan(subquery.query()));
        }
        if (!(right instanceof Expr.Identifier identifier) || identifier.parts().size() > 2) {
            return Optional.empty();
        }
        List<String> parts = identifier.parts();
        if (expressions.aliasSyntax(parts.get(0)).orElse(null) instanceof Expr.Subquery aliased) {
            return Optional.of(expressions.subqueries().plan(aliased.query()));
        }
        if (expressions.find(parts).isPresent()) {
            return Optional.empty();
        }
        Name name =
                new Name(parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1), identifier.position());
        return Optional.of(FromAnalyzer.star(
                new FromAnalyzer(expressions.context(), Aliases.NONE, List.of()).analyze(new From.Table(name))));
    }

    /** The members of a list. A tuple is a list unless it is nested no deeper than the value; an array column has none. */
    private static Optional<List<Expression>> members(Expression value, Expression set) {
        if (set.type().plain() instanceof Type.Array array && depth(set.type()) > depth(value.type())) {
            if (set instanceof Expression.Literal literal && literal.value() instanceof List<?> values) {
                return Optional.of(values.stream()
                        .<Expression>map(each -> literal(array.element(), each))
                        .toList());
            }
            return Expressions.isCall(set, "array") ? Optional.of(set.children()) : Optional.empty();
        }
        if (!(set.type().plain() instanceof Type.Tuple tuple)
                || tuple.equals(value.type())
                || (!tuple.fields().isEmpty() && depth(tuple) <= depth(value.type()))) {
            return Optional.of(List.of(set));
        }
        if (set instanceof Expression.Literal literal && literal.value() instanceof List<?> values) {
            return Optional.of(IntStream.range(0, values.size())
                    .<Expression>mapToObj(i -> literal(tuple.fields().get(i), values.get(i)))
                    .toList());
        }
        return Optional.of(fields(set, tuple.fields().size()));
    }

    private static Expression.Literal literal(Type type, @Nullable Object value) {
        return new Expression.Literal(value == null ? Types.NULL : type.base(), value);
    }

    private static int depth(Type type) {
        if (type.plain() instanceof Type.Array array) {
            return 1 + depth(array.element());
        }
        return type.plain() instanceof Type.Tuple tuple
                ? 1 + tuple.fields().stream().mapToInt(InAnalyzer::depth).max().orElse(0)
                : 0;
    }

    private static List<Expression> fields(Expression tuple, int count) {
        return Expressions.isCall(tuple, "tuple")
                ? tuple.children()
                : IntStream.range(0, count)
                        .mapToObj(i -> Expressions.field(tuple, i))
                        .toList();
    }

    /** NULLs in the subquery match nothing. A NULL value gives NULL, but a tuple that holds one is simply not found. */
    private Expression inRows(Expression value, Plan rows, boolean negated) {
        int width = rows.columns().size();
        if (width == 1
                && rows.columns().get(0).type().plain() instanceof Type.Array array
                && !(value.type().plain() instanceof Type.Array)) {
            Column element = new Column("element", array.element());
            return inRows(
                    value,
                    Plans.select(new Plan.Unnest(rows, element, rows.columns().get(0)), List.of(element)),
                    negated);
        }
        boolean spread = width > 1
                && value.type().plain() instanceof Type.Tuple tuple
                && tuple.fields().size() == width;
        if (width > 1 && !spread) {
            throw new QueryException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The subquery of IN has %d columns, but the value is a %s".formatted(width, value.type()));
        }
        List<Expression> values = spread ? fields(value, width) : List.of(value);
        List<Expression> sought = new ArrayList<>();
        Map<Column, Expression> offered = new LinkedHashMap<>();
        for (int i = 0; i < width; i++) {
            Column column = rows.columns().get(i);
            Type common = ComparisonFunctions.commonType(values.get(i).type(), column.type())
                    .plain();
            Function<Expression, List<Expression>> parts = side ->
                    findsNull ? withoutNull(Expressions.cast(side, common)) : List.of(Expressions.cast(side, common));
            sought.addAll(parts.apply(values.get(i)));
            parts.apply(column).forEach(part -> offered.put(new Column(column.name(), part.type()), part));
        }
        if (findsNull) {
            Expression found = new Expression.Subquery(
                    Expression.Subquery.Kind.IN, sought, Plans.project(rows, offered), Types.UINT8);
            return negated ? Expressions.call("not", found) : found;
        }
        Plan set = Plans.project(Plans.filter(rows, Expressions.and(notNull(rows.columns()))), offered);
        Expression found = new Expression.Subquery(Expression.Subquery.Kind.IN, sought, set, Types.UINT8);
        if (spread) {
            found = Expressions.and(Lists.concat(notNull(values), List.of(found)));
        }
        Expression result = negated ? Expressions.call("not", found) : found;
        return spread ? result : unlessNull(value, result);
    }

    private static List<Expression> notNull(List<? extends Expression> values) {
        return values.stream()
                .filter(value -> value.type().isNullable())
                .map(value -> Expressions.call("isNotNull", value))
                .toList();
    }
}
