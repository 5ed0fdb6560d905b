package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;

import dev.freshet.error.QueryException;
import dev.freshet.function.ComparisonFunctions;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Expr;
import dev.freshet.sql.From;
import dev.freshet.sql.Name;
import dev.freshet.sql.Query;
import dev.freshet.sql.SqlText;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Analyzes scalar subqueries, EXISTS and IN. */
final class SubqueryAnalyzer {
    private final ExpressionAnalyzer expressions;
    // Subqueries that read alike share a plan, so that GROUP BY recognises a repeated one.
    private final Map<String, Plan> plans = new HashMap<>();

    SubqueryAnalyzer(ExpressionAnalyzer expressions) {
        this.expressions = expressions;
    }

    private Plan plan(Query query) {
        return plans.computeIfAbsent(
                SqlText.of(query),
                text -> QueryAnalyzer.analyze(query, expressions.context().inside(expressions.scope())));
    }

    /** Several columns make a tuple. No row gives NULL, or the default where the type cannot be Nullable. */
    Expression scalar(Query query) {
        Plan plan = plan(query);
        Expression value = plan.columns().size() == 1 ? plan.columns().get(0) : tupleOf(plan.columns());
        Type type = value.type().plain().orNull();
        Expression result = new Expression.Subquery(
                Expression.Subquery.Kind.SCALAR,
                List.of(),
                Plans.project(plan, Map.of(new Column("value", type), value)),
                type);
        return type.isNullable() ? result : Expressions.call("assumeNotNull", result);
    }

    /** Its fields have the columns' names, if those are distinct plain words. */
    private static Expression tupleOf(List<Column> columns) {
        Expression tuple = Expressions.call("tuple", columns);
        List<String> names = columns.stream()
                .map(Column::name)
                .filter(name -> Quoting.identifier(name).equals(name))
                .distinct()
                .toList();
        return names.size() < columns.size()
                ? tuple
                : Expressions.apply(
                        "CAST", tuple, term -> term.as(new Type.Tuple(((Type.Tuple) term.type()).fields(), names)));
    }

    Expression exists(Query query) {
        return new Expression.Subquery(Expression.Subquery.Kind.EXISTS, List.of(), plan(query), Types.UINT8);
    }

    Expression in(Expr left, Expr right, boolean negated) {
        Expression value = expressions.analyze(left);
        Optional<Plan> rows = rows(right);
        if (rows.isPresent()) {
            return inRows(value, rows.get(), negated);
        }
        Expression set = expressions.analyze(right);
        Optional<List<Expression>> members = members(value, set);
        if (members.isPresent()) {
            return Expressions.call(negated ? "notIn" : "in", Plans.concat(List.of(value), members.get()));
        }
        Expression found = Expressions.call("has", set, value);
        return negated ? Expressions.call("not", found) : found;
    }

    /** The right side of IN, if it is a subquery or the name of a table. */
    private Optional<Plan> rows(Expr right) {
        if (right instanceof Expr.Subquery subquery) {
            return Optional.of(plan(subquery.query()));
        }
        if (!(right instanceof Expr.Identifier identifier) || identifier.parts().size() > 2) {
            return Optional.empty();
        }
        List<String> parts = identifier.parts();
        if (expressions.aliasSyntax(parts.get(0)).orElse(null) instanceof Expr.Subquery aliased) {
            return Optional.of(plan(aliased.query()));
        }
        if (expressions.find(parts).isPresent()) {
            return Optional.empty();
        }
        Name name =
                new Name(parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1), identifier.position());
        return Optional.of(FromAnalyzer.star(new FromAnalyzer(expressions.context(), Aliases.NONE, List.of())
                .analyze(new From.Table(name, null, false))));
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
                ? 1
                        + tuple.fields().stream()
                                .mapToInt(SubqueryAnalyzer::depth)
                                .max()
                                .orElse(0)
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
    private static Expression inRows(Expression value, Plan rows, boolean negated) {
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
            sought.add(Expressions.cast(values.get(i), common));
            offered.put(new Column(column.name(), common), Expressions.cast(column, common));
        }
        Plan set = Plans.project(Plans.filter(rows, Expressions.and(notNull(rows.columns()))), offered);
        Expression found = new Expression.Subquery(Expression.Subquery.Kind.IN, sought, set, Types.UINT8);
        List<Expression> present = notNull(values);
        if (spread) {
            found = Expressions.and(Plans.concat(present, List.of(found)));
        }
        Expression result = negated ? Expressions.call("not", found) : found;
        return spread || present.isEmpty()
                ? result
                : Expressions.call("if", present.get(0), result, new Expression.Literal(Types.NULL, null));
    }

    private static List<Expression> notNull(List<? extends Expression> values) {
        return values.stream()
                .filter(value -> value.type().isNullable())
                .map(value -> Expressions.call("isNotNull", value))
                .toList();
    }
}
