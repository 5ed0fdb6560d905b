package dev.freshet.plan;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A tree of inner joins, filters and projections, flattened: the inputs' product, filtered and then projected. No column
 * may occur in two inputs, which {@link PruneColumns} ensures.
 *
 * @param outputs give the tree's columns from the inputs'
 */
public record JoinGraph(List<Plan> inputs, List<Expression> conditions, Map<Column, Expression> outputs) {
    /** Projections that build on each other could double an expression at each level. */
    private static final int MAX_NODES = 500;

    public static JoinGraph of(Plan plan) {
        if (plan.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return leaf(plan);
        }
        if (plan instanceof Plan.Project project) {
            JoinGraph below = of(project.input());
            Map<Column, Expression> outputs = Maps.mapValues(project.outputs(), below::restate);
            return outputs.values().stream().anyMatch(value -> value.size() > MAX_NODES)
                    ? leaf(plan)
                    : new JoinGraph(below.inputs, below.conditions, outputs);
        }
        if (plan instanceof Plan.Filter filter) {
            return of(filter.input()).where(filter.predicate());
        }
        if (plan instanceof Plan.Join join && join.kind() == Plan.Join.Kind.INNER) {
            JoinGraph left = of(join.left());
            JoinGraph right = of(join.right());
            Map<Column, Expression> outputs = new LinkedHashMap<>(left.outputs);
            outputs.putAll(right.outputs);
            return new JoinGraph(
                            Lists.concat(left.inputs, right.inputs),
                            Lists.concat(left.conditions, right.conditions),
                            outputs)
                    .where(join.condition());
        }
        return leaf(plan);
    }

    private static JoinGraph leaf(Plan plan) {
        return new JoinGraph(List.of(plan), List.of(), Plans.identity(plan.columns()));
    }

    /** An expression on the tree's columns as one on the inputs'. */
    public Expression restate(Expression expression) {
        return Expressions.substitute(expression, outputs);
    }

    private JoinGraph where(Expression condition) {
        List<Expression> more = Expressions.conjuncts(restate(condition)).stream()
                .filter(conjunct -> !conjunct.equals(Expressions.TRUE))
                .toList();
        return new JoinGraph(inputs, Lists.concat(conditions, more), outputs);
    }

    /**
     * The filtered product as a left-deep tree, with each condition as low as it can go. It takes the preferred inputs as
     * early as it can without a cross product.
     */
    public Plan joined(Predicate<Plan> preferred) {
        List<Plan> rest = new ArrayList<>(inputs);
        rest.sort(Comparator.comparing(input -> !preferred.test(input)));
        List<Expression> open = new ArrayList<>(conditions);
        Plan tree = filtered(rest.remove(0), open);
        while (!rest.isEmpty()) {
            Plan left = tree;
            int next = IntStream.range(0, rest.size())
                    .filter(i -> open.stream().anyMatch(condition -> connects(condition, left, rest.get(i))))
                    .findFirst()
                    .orElse(0);
            Plan right = filtered(rest.remove(next), open);
            tree = new Plan.Join(
                    Plan.Join.Kind.INNER, left, right, take(open, Lists.concat(left.columns(), right.columns())));
        }
        return Plans.filter(tree, Expressions.and(open));
    }

    private static boolean connects(Expression condition, Plan left, Plan right) {
        return !Expressions.isOn(condition, right)
                && Lists.concat(left.columns(), right.columns()).containsAll(Expressions.columns(condition));
    }

    private static Plan filtered(Plan input, List<Expression> open) {
        return Plans.filter(input, take(open, input.columns()));
    }

    private static Expression take(List<Expression> open, List<Column> available) {
        List<Expression> ready = open.stream()
                .filter(condition -> available.containsAll(Expressions.columns(condition)))
                .toList();
        open.removeAll(ready);
        return Expressions.and(ready);
    }
}
