package dev.freshet.rewrite;

import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinGraph;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import dev.freshet.type.ValueOrder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a normalized plan reads and filters, in terms that are equal for equal meanings, however the query was written.
 *
 * @param inputs stand for the tables and for the operators that a filter cannot pass
 * @param meanings give each of the plan's columns
 */
record CanonicalForm(
        Set<Object> inputs, Set<Expression> conditions, Map<Column, Expression> meanings, Vocabulary vocabulary) {
    /** A table's column, by the stored names of both. */
    record Origin(String table, String column) {}

    /** One column for each thing that can be meant. Forms can be compared only if they share it. */
    static final class Vocabulary {
        private final Map<Object, Column> columns = new HashMap<>();
        private final Map<Expression, Origin> origins = new HashMap<>();

        @Nullable
        Origin origin(Expression meaning) {
            return origins.get(meaning);
        }

        Column of(Type type, Object... meaning) {
            return columns.computeIfAbsent(
                    List.of(type, List.of(meaning)), key -> new Column(Integer.toString(columns.size()), type));
        }
    }

    /** The form of a plan. One with a union, a limit or the like has none. */
    static Optional<CanonicalForm> of(Plan plan, Vocabulary vocabulary) {
        return of(plan, vocabulary, new HashMap<>());
    }

    private static Optional<CanonicalForm> of(Plan plan, Vocabulary vocabulary, Map<Object, Integer> occurrences) {
        JoinGraph graph = JoinGraph.of(plan);
        CanonicalForm all = new CanonicalForm(new HashSet<>(), new LinkedHashSet<>(), new HashMap<>(), vocabulary);
        for (Plan input : graph.inputs()) {
            List<CanonicalForm> below = input.inputs().stream()
                    .flatMap(each -> of(each, vocabulary, occurrences).stream())
                    .toList();
            if (below.size() < input.inputs().size()
                    || input.expressions().stream().anyMatch(Expressions::hasSubquery)
                    || !all.add(input, below, occurrences)) {
                return Optional.empty();
            }
        }
        graph.conditions().forEach(condition -> all.conditions.addAll(all.conjuncts(condition)));
        return Optional.of(new CanonicalForm(
                all.inputs, all.conditions, Maps.mapValues(graph.outputs(), all::meaning), vocabulary));
    }

    private boolean add(Plan node, List<CanonicalForm> below, Map<Object, Integer> occurrences) {
        below.forEach(shape -> meanings.putAll(shape.meanings));
        if (node instanceof Plan.Scan scan) {
            Object input = List.of(scan.table(), occurrences.merge(scan.table(), 1, Integer::sum));
            scan.stored().forEach((column, name) -> {
                Column meaning = vocabulary.of(column.type(), input, name);
                meanings.put(column, meaning);
                vocabulary.origins.put(meaning, new Origin(scan.table(), name));
            });
            inputs.add(input);
        } else if (node instanceof Plan.Join join) {
            addOuterJoin(join, below.get(0), below.get(1));
        } else if (node instanceof Plan.Unnest unnest) {
            Expression array = meaning(unnest.array());
            Object input = List.of(array, occurrences.merge(array, 1, Integer::sum));
            meanings.put(unnest.element(), vocabulary.of(unnest.element().type(), input));
            inputs.add(input);
            inputs.addAll(below.get(0).inputs);
            conditions.addAll(below.get(0).conditions);
        } else if (node instanceof Plan.Aggregate aggregate) {
            Object input = List.of(
                    below.get(0).whole(),
                    aggregate.keys().values().stream().map(this::meaning).collect(Collectors.toSet()));
            aggregate
                    .keys()
                    .forEach((column, key) -> meanings.put(column, vocabulary.of(column.type(), input, meaning(key))));
            aggregate
                    .calls()
                    .forEach((column, call) ->
                            meanings.put(column, vocabulary.of(column.type(), input, call.map(this::meaning))));
            inputs.add(input);
        } else if (node instanceof Plan.Windowed window) {
            Object input = below.get(0).whole();
            window.calls()
                    .forEach((column, call) ->
                            meanings.put(column, vocabulary.of(column.type(), input, call.map(this::meaning))));
            inputs.add(input);
        } else {
            return false;
        }
        return true;
    }

    /** A filter on a side that is never padded is the same below the join and above it. */
    private void addOuterJoin(Plan.Join join, CanonicalForm left, CanonicalForm right) {
        boolean padsLeft = join.kind() == Plan.Join.Kind.FULL;
        Object input = List.of(
                join.kind(),
                padsLeft ? left.whole() : left.inputs,
                right.whole(),
                Set.copyOf(conjuncts(join.condition())));
        inputs.add(input);
        if (!padsLeft) {
            conditions.addAll(left.conditions);
        }
        // A value that is computed and then padded differs from one that is computed from padding.
        (padsLeft ? List.of(left, right) : List.of(right))
                .forEach(side -> side.meanings.forEach(
                        (column, value) -> meanings.put(column, vocabulary.of(column.type(), input, value))));
    }

    private Object whole() {
        return List.of(inputs, conditions);
    }

    private List<Expression> conjuncts(Expression condition) {
        return Expressions.conjuncts(meaning(condition)).stream()
                .filter(conjunct -> !conjunct.equals(Expressions.TRUE))
                .map(conjunct -> isSymmetric(conjunct)
                        ? conjunct.withChildren(conjunct.children().stream()
                                .sorted(Comparator.comparing(Expression::toString))
                                .toList())
                        : conjunct)
                .toList();
    }

    private static boolean isSymmetric(Expression conjunct) {
        return conjunct instanceof Expression.Call call
                && call.name().equals("equals")
                && call.term().test().equals(Primitive.of("$1 = $2"));
    }

    /** An expression on the plan's columns, in the vocabulary. */
    Expression meaning(Expression expression) {
        return withCommonElements(Expressions.substitute(expression, meanings));
    }

    /** Lambdas that differ only in the identity of their parameter become equal. */
    private Expression withCommonElements(Expression expression) {
        Expression inner = expression.withChildren(
                expression.children().stream().map(this::withCommonElements).toList());
        if (!(inner instanceof Expression.Transform transform)) {
            return inner;
        }
        Column element = vocabulary.of(
                transform.element().type(), "element", transform.body().size());
        return new Expression.Transform(
                element,
                transform.array(),
                Expressions.substitute(transform.body(), Map.of(transform.element(), element)));
    }

    /** Replaces columns that the conditions make equal by one of them. */
    UnaryOperator<Expression> unifier() {
        Map<Column, Expression> same = new HashMap<>();
        for (Expression condition : conditions) {
            if (isSymmetric(condition)
                    && Expressions.substitute(condition.children().get(0), same) instanceof Column kept
                    && Expressions.substitute(condition.children().get(1), same) instanceof Column dropped
                    && kept.type().equals(dropped.type())
                    && ValueOrder.covers(kept.type())) {
                same.replaceAll((column, value) -> value.equals(dropped) ? kept : value);
                same.put(dropped, kept);
            }
        }
        return expression -> Expressions.substitute(expression, same);
    }
}
