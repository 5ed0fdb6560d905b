package dev.freshet.engine.duckdb;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Tables that DuckDB does not have. Each is planned anew for every statement, which tells it what its rows will be tested for. */
public final class VirtualTables {
    public interface Source {
        /** A plan with the scan's columns. It may leave out rows that fail any of the conditions. */
        Plan rows(Plan.Scan scan, List<Expression> conditions);
    }

    private final Map<String, Source> sources = new HashMap<>();

    boolean isEmpty() {
        return sources.isEmpty();
    }

    public void put(String table, Source source) {
        sources.put(table, source);
    }

    /** The supplier gives the table's rows, with a column for each of the scan's. Other scans may read any of those. */
    public void put(Plan.Scan whole, Supplier<Plan> supplier) {
        List<String> names = List.copyOf(whole.stored().values());
        put(whole.table(), (scan, conditions) -> {
            Plan rows = supplier.get();
            return Plans.project(
                    rows,
                    Maps.zip(
                            scan.columns(),
                            scan.stored().values().stream()
                                    .map(name -> rows.columns().get(names.indexOf(name)))
                                    .toList()));
        });
    }

    /** Stops treating a table as virtual, so that its name means a real table from now on. */
    public void remove(String table) {
        sources.remove(table);
    }

    /** The plan with no virtual table left in it. */
    public Plan bind(Plan plan) {
        return isEmpty() ? plan : bind(plan, List.of(), new IdentityHashMap<>());
    }

    private Plan bind(Plan plan, List<Expression> above, IdentityHashMap<Plan, Plan> shared) {
        List<Expression> conditions = above.stream()
                .filter(condition -> Expressions.isOn(condition, plan))
                .toList();
        if (plan instanceof Plan.Scan scan) {
            Source source = sources.get(scan.table());
            return source == null ? scan : bind(source.rows(scan, conditions), List.of(), shared);
        }
        Plan bound = shared.get(plan);
        if (bound == null) {
            bound = plan.map(
                    input -> bind(input, passed(plan, input, conditions), shared),
                    expression -> Expressions.mapSubqueries(expression, query -> bind(query, List.of(), shared)));
        }
        if (plan instanceof Plan.Shared) {
            shared.put(plan, bound);
        }
        return bound;
    }

    /** The conditions that a row of the input must meet to count, given those on the node's own rows. */
    private static List<Expression> passed(Plan node, Plan input, List<Expression> conditions) {
        if (node instanceof Plan.Filter filter) {
            return Lists.concat(
                    conditions,
                    Expressions.conjuncts(filter.predicate()).stream()
                            .filter(each -> !Expressions.hasSubquery(each))
                            .toList());
        }
        if (node instanceof Plan.Project project) {
            return restated(conditions, project.outputs());
        }
        if (node instanceof Plan.Union union) {
            return restated(conditions, Maps.zip(union.columns(), input.columns()));
        }
        if (node instanceof Plan.Join join && join.left() != join.right()) {
            boolean keepsRows =
                    join.kind() == Plan.Join.Kind.INNER || (input == join.left() && join.kind() != Plan.Join.Kind.FULL);
            return keepsRows ? conditions : List.of();
        }
        return node instanceof Plan.Sort || node instanceof Plan.Unnest ? conditions : List.of();
    }

    /** Restates the conditions on the input's columns. One that would grow by a computed expression is dropped. */
    private static List<Expression> restated(List<Expression> conditions, Map<Column, ? extends Expression> values) {
        return conditions.stream()
                .filter(condition -> Expressions.columns(condition).stream()
                        .allMatch(column -> values.get(column) instanceof Column))
                .map(condition -> Expressions.substitute(condition, values))
                .toList();
    }
}
