package dev.freshet.plan;

import static dev.freshet.error.ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY;
import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns subqueries into joins. One whose tie to its enclosing query cannot be pulled out of it stays as it is. Sorts must
 * have been lifted, as a join keeps no order.
 */
final class SubqueriesToJoins {
    /** The input of one node, with the joins that its subqueries have added so far. */
    private Plan rows;

    private SubqueriesToJoins(Plan rows) {
        this.rows = rows;
    }

    static Plan of(Plan original) {
        Plan plan = Plans.mapBelow(original, SubqueriesToJoins::of);
        if (plan.expressions().stream().noneMatch(Expressions::hasSubquery)) {
            return plan;
        }
        return Plans.select(lower(plan), plan.columns());
    }

    private static Plan lower(Plan plan) {
        if (plan instanceof Plan.Filter filter) {
            return new SubqueriesToJoins(filter.input()).filter(filter.predicate());
        }
        if (plan instanceof Plan.Unary node) {
            SubqueriesToJoins input =
                    new SubqueriesToJoins(node.input() instanceof Plan.Sort sort ? sort.input() : node.input());
            Plan.Unary joined = (Plan.Unary) node.map(same -> same, input::withValues);
            return joined.withInput(node.input() instanceof Plan.Sort sort ? sort.withInput(input.rows) : input.rows);
        }
        if (plan instanceof Plan.Join join) {
            if (join.kind() == Plan.Join.Kind.INNER) {
                return new SubqueriesToJoins(new Plan.Join(join.kind(), join.left(), join.right(), Expressions.TRUE))
                        .filter(join.condition());
            }
            SubqueriesToJoins left = new SubqueriesToJoins(join.left());
            SubqueriesToJoins right = new SubqueriesToJoins(join.right());
            Expression condition = right.withValues(
                    left.withValues(join.condition(), join.right().columns()), left.rows.columns());
            return new Plan.Join(join.kind(), left.rows, right.rows, condition);
        }
        return plan;
    }

    private Plan filter(Expression predicate) {
        List<Expression> conjuncts = conjuncts(predicate).toList();
        rows = Plans.filter(
                rows,
                Expressions.and(conjuncts.stream()
                        .filter(each -> !Expressions.hasSubquery(each))
                        .toList()));
        for (Expression conjunct : conjuncts) {
            if (Expressions.hasSubquery(conjunct) && !joinAsFilter(conjunct)) {
                Expression condition = withValues(conjunct);
                rows = Plans.filter(rows, condition);
            }
        }
        return rows;
    }

    /** IN on a Nullable value is {@code if(present, found, NULL)}, which is true just where both are. */
    private static Stream<Expression> conjuncts(Expression predicate) {
        return Expressions.conjuncts(predicate).stream()
                .flatMap(each -> Expressions.isCall(each, "if")
                                && Expressions.hasSubquery(each)
                                && each.children().get(2) instanceof Expression.Literal otherwise
                                && otherwise.value() == null
                        ? each.children().subList(0, 2).stream().flatMap(SubqueriesToJoins::conjuncts)
                        : Stream.of(each));
    }

    /** IN and EXISTS as a whole conjunct are a semi join, and under NOT an anti join. */
    private boolean joinAsFilter(Expression conjunct) {
        boolean negated = Expressions.isCall(conjunct, "not");
        if (!((negated ? conjunct.children().get(0) : conjunct) instanceof Expression.Subquery subquery)
                || subquery.kind() == Expression.Subquery.Kind.SCALAR
                || subquery.children().stream().anyMatch(Expressions::hasSubquery)) {
            return false;
        }
        Optional<Correlation> partners = partners(subquery);
        partners.ifPresent(found -> rows = join(negated ? Plan.Join.Kind.ANTI : Plan.Join.Kind.SEMI, found));
        return partners.isPresent();
    }

    private Plan join(Plan.Join.Kind kind, Correlation right) {
        return new Plan.Join(kind, rows, right.rows(), Expressions.and(right.conditions()));
    }

    private static Optional<Correlation> partners(Expression.Subquery subquery) {
        List<Column> offered = subquery.query().columns();
        return Correlation.of(subquery.query())
                .map(found -> found.and(IntStream.range(0, subquery.children().size())
                        .mapToObj(i -> Expressions.plainlyEqual(
                                subquery.children().get(i),
                                requireNonNull(found.outputs().get(offered.get(i)))))
                        .toList()));
    }

    private Expression withValues(Expression expression) {
        return withValues(expression, List.of());
    }

    /** The expression with joined columns in place of its subqueries, but for those that need columns which the rows lack. */
    private Expression withValues(Expression expression, List<Column> lacking) {
        List<Column> below = expression instanceof Expression.Transform lambda
                ? Lists.concat(lacking, List.of(lambda.element()))
                : lacking;
        Expression inner = expression.withChildren(expression.children().stream()
                .map(child -> withValues(child, below))
                .toList());
        if (!(inner instanceof Expression.Subquery subquery)
                || !Collections.disjoint(Expressions.columns(subquery), lacking)
                || subquery.children().stream().anyMatch(Expressions::hasSubquery)) {
            return inner;
        }
        return (subquery.kind() == Expression.Subquery.Kind.SCALAR
                        ? scalar(subquery)
                        : partners(subquery).map(this::mark))
                .orElse(subquery);
    }

    /** Whether a row has a partner: a left join to the partners' distinct keys, or else a semi and an anti join. */
    private Expression mark(Correlation partners) {
        Optional<Correlation> keyed = partners.keyed();
        Column found = new Column("found", Types.UINT8);
        if (keyed.isEmpty()) {
            Plan with = Plans.extend(join(Plan.Join.Kind.SEMI, partners), Map.of(found, Expressions.TRUE));
            Plan without = Plans.extend(join(Plan.Join.Kind.ANTI, partners), Map.of(found, Expressions.FALSE));
            rows = Plans.union(with.columns(), List.of(with, without));
            return found;
        }
        Expression present = Expressions.call("materialize", Expressions.TRUE);
        rows = join(
                Plan.Join.Kind.LEFT,
                keyed.get().grouped(new Plan.Aggregate(partners.rows(), Map.of(found, present), Map.of())));
        return orZero(found);
    }

    private static Expression orZero(Column padded) {
        return Expressions.call("assumeNotNull", padded);
    }

    /** A left join to the subquery's aggregate, grouped by what ties it to the enclosing row. */
    private Optional<Expression> scalar(Expression.Subquery subquery) {
        JoinGraph graph = JoinGraph.of(subquery.query());
        if (!(graph.inputs().size() == 1
                && graph.inputs().get(0) instanceof Plan.Aggregate aggregate
                && aggregate.keys().isEmpty())) {
            return scalar(
                    new Expression.Subquery(subquery.kind(), List.of(), onlyRow(subquery.query()), subquery.type()));
        }
        if (!aggregate.expressions().stream().allMatch(each -> Expressions.isOn(each, aggregate.input()))) {
            return Optional.empty();
        }
        return Correlation.withColumns(aggregate.input())
                .flatMap(Correlation::keyed)
                .map(input -> {
                    // Over no rows an accumulator is NULL, as a left join pads it, unless it counts.
                    Map<Column, Expression> counts = new HashMap<>();
                    aggregate
                            .calls()
                            .forEach((column, call) ->
                                    counts.put(column, call.reduction() == Reduction.COUNT ? orZero(column) : column));
                    rows = join(
                            input.conditions().isEmpty() ? Plan.Join.Kind.INNER : Plan.Join.Kind.LEFT,
                            input.grouped(aggregate));
                    Expression value = graph.restate(subquery.query().columns().get(0));
                    return Expressions.substitute(
                            Expressions.onlyIf(Expressions.and(graph.conditions()), value, subquery.type()), counts);
                });
    }

    /** An aggregate that gives the query's one value, and fails if there are more. */
    private static Plan onlyRow(Plan query) {
        AggregateCall first =
                AggregateCall.folding(Reduction.FIRST, query.columns().get(0));
        Column value = new Column("value", first.type());
        Column count = new Column("rows", Types.INT64);
        Primitive failure =
                Primitive.failure(INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row");
        Expression single = Expressions.primitive(
                "require", Term.condition("CASE WHEN $1 <= 1 THEN true ELSE %s END", failure), count);
        return new Plan.Project(
                new Plan.Aggregate(
                        query, Map.of(), Maps.zip(List.of(value, count), List.of(first, AggregateCall.countRows()))),
                Map.of(value.copy(), Expressions.onlyIf(single, value, value.type())));
    }
}
