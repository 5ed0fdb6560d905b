package dev.freshet.plan;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Copies a plan without the columns that nothing uses. In the copy, every column is made by exactly one node, also where
 * the original used a subplan twice or gave a column a new value. Grouping sets are lowered on the way.
 */
public final class PruneColumns implements Plan.Visitor<Plan> {
    private final Set<Column> needed;

    /** Maps the original's columns to the copy's: first those of enclosing queries, and then the node's own. */
    private final Map<Column, Column> names;

    private final Map<Column, Column> outer;

    private PruneColumns(Set<Column> needed, Map<Column, Column> outer) {
        this.needed = needed;
        this.outer = outer;
        this.names = new HashMap<>(outer);
    }

    /** The copy's columns stand for the original's by position. */
    public static Plan copy(Plan plan) {
        return copy(plan, plan.columns(), Map.of());
    }

    private static Plan copy(Plan plan, List<Column> columns, Map<Column, Column> outer) {
        PruneColumns copier = new PruneColumns(Set.copyOf(columns), outer);
        Plan copy = plan.accept(copier);
        return Plans.select(copy, columns.stream().map(copier::name).toList());
    }

    private Column name(Column column) {
        return requireNonNull(names.get(column), column::name);
    }

    private Column create(Column column) {
        Column copy = column.copy();
        names.put(column, copy);
        return copy;
    }

    private Plan input(Plan input, Collection<Column> passed, Collection<? extends Expression> expressions) {
        Set<Column> wanted = Expressions.columns(expressions);
        wanted.addAll(passed);
        PruneColumns below = new PruneColumns(wanted, outer);
        Plan copy = input.accept(below);
        input.columns().stream().filter(wanted::contains).forEach(column -> names.put(column, below.name(column)));
        return copy;
    }

    private Expression rename(Expression expression) {
        if (expression instanceof Column column) {
            return names.getOrDefault(column, column);
        }
        List<Expression> children =
                expression.children().stream().map(this::rename).toList();
        if (expression instanceof Expression.Subquery subquery) {
            Plan query = subquery.query();
            List<Column> used = subquery.kind() == Expression.Subquery.Kind.EXISTS ? List.of() : query.columns();
            return new Expression.Subquery(subquery.kind(), children, copy(query, used, names), subquery.type());
        }
        return expression.withChildren(children);
    }

    private <V> Map<Column, V> onlyNeeded(Map<Column, V> values) {
        Map<Column, V> kept = new LinkedHashMap<>(values);
        kept.keySet().retainAll(needed);
        return kept;
    }

    /** The values must have been renamed already, since a node may reuse an input's column for its own. */
    private <V> Map<Column, V> created(Map<Column, V> values) {
        Map<Column, V> copies = new LinkedHashMap<>();
        values.forEach((column, value) -> copies.put(create(column), value));
        return copies;
    }

    private Plan passing(Plan.Unary node) {
        Plan input = input(node.input(), needed, node.expressions());
        return node.map(old -> input, this::rename);
    }

    @Override
    public Plan scan(Plan.Scan scan) {
        return new Plan.Scan(scan.tableId(), scan.table(), created(onlyNeeded(scan.stored())));
    }

    @Override
    public Plan fileScan(Plan.FileScan scan) {
        return new Plan.FileScan(scan.layout(), scan.paths(), created(scan.stored()));
    }

    @Override
    public Plan values(Plan.Values values) {
        List<Integer> places = Plans.places(values, needed);
        List<List<Expression>> rows = values.rows().stream()
                .map(row -> places.stream().map(row::get).map(this::rename).toList())
                .toList();
        return new Plan.Values(
                places.stream().map(values.columns()::get).map(this::create).toList(), rows);
    }

    @Override
    public Plan numbers(Plan.Numbers numbers) {
        return new Plan.Numbers(create(numbers.number()), numbers.start(), numbers.end(), numbers.step());
    }

    @Override
    public Plan filter(Plan.Filter filter) {
        return passing(filter);
    }

    @Override
    public Plan project(Plan.Project project) {
        Map<Column, Expression> outputs = onlyNeeded(project.outputs());
        Plan input = input(project.input(), List.of(), outputs.values());
        return new Plan.Project(input, created(Maps.mapValues(outputs, this::rename)));
    }

    @Override
    public Plan aggregate(Plan.Aggregate whole) {
        if (!whole.groupingSets().isEmpty()) {
            return LowerGroupingSets.of(whole).accept(this);
        }
        Plan.Aggregate aggregate = new Plan.Aggregate(whole.input(), whole.keys(), onlyNeeded(whole.calls()));
        Plan input = input(aggregate.input(), List.of(), aggregate.expressions());
        Map<Column, Expression> keys = Maps.mapValues(aggregate.keys(), this::rename);
        Map<Column, AggregateCall> calls = Maps.mapValues(aggregate.calls(), call -> call.map(this::rename));
        return new Plan.Aggregate(input, created(keys), created(calls));
    }

    @Override
    public Plan join(Plan.Join join) {
        Plan right = input(join.right(), needed, join.expressions());
        Plan left = input(join.left(), needed, join.expressions());
        return new Plan.Join(join.kind(), left, right, rename(join.condition()));
    }

    @Override
    public Plan union(Plan.Union union) {
        List<Integer> places = Plans.places(union, needed);
        List<Plan> inputs = union.inputs().stream()
                .map(input ->
                        copy(input, places.stream().map(input.columns()::get).toList(), outer))
                .toList();
        return new Plan.Union(
                places.stream().map(union.columns()::get).map(this::create).toList(), inputs);
    }

    @Override
    public Plan sort(Plan.Sort sort) {
        return passing(sort);
    }

    @Override
    public Plan limit(Plan.Limit limit) {
        return passing(limit);
    }

    @Override
    public Plan window(Plan.Windowed whole) {
        Plan.Windowed window = new Plan.Windowed(whole.input(), onlyNeeded(whole.calls()));
        Plan input = input(window.input(), needed, window.expressions());
        return window.calls().isEmpty()
                ? input
                : new Plan.Windowed(input, created(Maps.mapValues(window.calls(), call -> call.map(this::rename))));
    }

    @Override
    public Plan unnest(Plan.Unnest unnest) {
        Plan input = input(unnest.input(), needed, unnest.expressions());
        Expression array = rename(unnest.array());
        return new Plan.Unnest(input, create(unnest.element()), array);
    }

    @Override
    public Plan arrival(Plan.Arrival arrival) {
        Plan input = input(arrival.input(), needed, List.of());
        return needed.contains(arrival.number()) ? new Plan.Arrival(input, create(arrival.number())) : input;
    }

    @Override
    public Plan shared(Plan.Shared shared) {
        return input(shared.input(), needed, List.of());
    }
}
