package dev.freshet.engine.duckdb.print;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints one DuckDB statement. It makes up every name but those of a Parquet file's columns. */
public final class SqlPrinter {
    private final Map<Expression, String> names = new HashMap<>();
    private final IdentityHashMap<Plan.Shared, String> sharedNames = new IdentityHashMap<>();
    private final List<String> sharedQueries = new ArrayList<>();
    private String prefix = "c";
    private int aliases;
    private @Nullable Plan top;

    private final ByteFlow flow;

    private SqlPrinter(ByteFlow flow, Plan plan) {
        this.flow = flow;
        flow.follow(plan);
    }

    public static String query(Plan plan, ByteFlow flow) {
        SqlPrinter printer = new SqlPrinter(flow, plan);
        return printer.withShared(printer.select(plan, Map.of()));
    }

    /** As {@link #query}, with made-up names that start with the prefix. The map is given the column behind each. */
    public static String labeledQuery(Plan plan, ByteFlow flow, String prefix, Map<String, Column> columns) {
        SqlPrinter printer = new SqlPrinter(flow, plan);
        printer.prefix = prefix;
        String sql = printer.withShared(printer.select(plan, Map.of()));
        printer.names.forEach((value, name) -> {
            if (value instanceof Column column) {
                columns.put(name, column);
            }
        });
        return sql;
    }

    public static String createTable(String table, Map<String, Type> columns) {
        return columns.entrySet().stream()
                .map(column -> column.getKey() + " " + SqlTypes.of(column.getValue()))
                .collect(joining(", ", "CREATE OR REPLACE TABLE " + table + " (", ")"));
    }

    public static String createTemporary(Plan.Scan table, Plan rows, ByteFlow flow) {
        SqlPrinter printer = new SqlPrinter(flow, rows);
        printer.top = rows;
        while (printer.top instanceof Plan.Project project) {
            printer.top = project.input();
        }
        return "CREATE TEMP TABLE %s (%s) AS %s"
                .formatted(
                        table.table(),
                        String.join(", ", table.stored().values()),
                        printer.withShared(printer.select(rows, Map.of())));
    }

    public static String insert(String table, Collection<String> columns, Plan rows, ByteFlow flow) {
        return "INSERT INTO %s (%s) %s".formatted(table, String.join(", ", columns), query(rows, flow));
    }

    /** The steps read the deleted rows from {@code moved}. All but the last are insertions, and the last one gives the result. */
    public static String move(
            Plan.Scan table,
            @Nullable Plan using,
            Expression condition,
            Plan.Scan moved,
            List<String> steps,
            ByteFlow flow) {
        StringBuilder sql = new StringBuilder("WITH %s(%s) AS MATERIALIZED (%s)"
                .formatted(
                        moved.table(),
                        String.join(", ", moved.stored().values()),
                        delete(table, using, condition, moved, flow)));
        String last = steps.get(steps.size() - 1);
        // The driver gives a query's rows only if every statement inside it returns some too.
        String returning = last.startsWith("INSERT") ? "" : " RETURNING true";
        for (int i = 0; i < steps.size() - 1; i++) {
            sql.append(", inserted%d AS (%s%s)".formatted(i, steps.get(i), returning));
        }
        return sql + " " + last;
    }

    /** The RETURNING clause of an INSERT, for a plan that is the scan of its table or a projection of that. */
    public static String returning(Plan.Scan table, Plan result, ByteFlow flow) {
        Map<Expression, Printed> names = new HashMap<>();
        table.stored().forEach((column, name) -> names.put(column, Printed.name(name)));
        return returning(result, new ExpressionPrinter(new SqlPrinter(flow, result), names));
    }

    private static String returning(Plan result, ExpressionPrinter expressions) {
        return " RETURNING "
                + expressions.list(result instanceof Plan.Project ? result.expressions() : result.columns());
    }

    /** Inserts the rows of one parameter, which is a JSON document of the given type. */
    public static String insertDocument(Plan.Scan table, Type document) {
        return "INSERT INTO %s (%s) SELECT unnest(?::VARCHAR::JSON::%s, max_depth := 2)"
                .formatted(table.table(), String.join(", ", table.stored().values()), SqlTypes.of(document));
    }

    public static String copyToParquet(Plan rows, String path, List<String> options, ByteFlow flow) {
        return "COPY (FROM (%s) AS result(%s)) TO %s (FORMAT parquet, COMPRESSION zstd%s)"
                .formatted(
                        query(rows, flow),
                        rows.columns().stream()
                                .map(column -> SqlLiterals.name(column.name()))
                                .collect(joining(", ")),
                        SqlLiterals.string(path),
                        options.stream().map(option -> ", " + option).collect(joining()));
    }

    public static String delete(Plan.Scan table, @Nullable Plan using, Expression condition, ByteFlow flow) {
        return delete(table, using, condition, null, flow);
    }

    /** A DELETE that gives the deleted rows back, as a scan of the table or a projection of one has them. With null it gives none. */
    public static String delete(
            Plan.Scan table, @Nullable Plan using, Expression condition, @Nullable Plan returned, ByteFlow flow) {
        SqlPrinter printer = new SqlPrinter(
                flow,
                using == null
                        ? new Plan.Filter(table, condition)
                        : new Plan.Join(Plan.Join.Kind.SEMI, table, using, condition));
        Set<Column> needed = Expressions.columns(condition);
        SelectBlock target = printer.block(table, needed, Map.of());
        String other = "";
        if (using != null) {
            SelectBlock rows = printer.wrap(printer.block(using, needed, Map.of()), using, needed, Map.of());
            target.values.putAll(rows.values);
            other = " USING " + rows.from;
        }
        ExpressionPrinter expressions = new ExpressionPrinter(printer, target.values);
        return printer.withShared("DELETE FROM " + target.from + other + " WHERE " + expressions.test(condition)
                + (returned == null ? "" : returning(returned, expressions)));
    }

    private String withShared(String statement) {
        return sharedQueries.isEmpty() ? statement : "WITH " + String.join(", ", sharedQueries) + " " + statement;
    }

    /** For a plan that is printed in the place of a node. */
    void follow(Plan plan) {
        flow.follow(plan);
    }

    Term spelling(Expression.Call call) {
        return flow.spelling(call);
    }

    String name(Expression value) {
        return names.computeIfAbsent(value, key -> prefix + names.size());
    }

    /** Whether the node is known to have nothing but projections above it. */
    boolean isTop(Plan node) {
        return node == top;
    }

    String alias() {
        return "s" + aliases++;
    }

    SelectBlock block(Plan plan, Set<Column> needed, Map<Expression, Printed> outer) {
        return plan.accept(new PlanPrinter(this, needed, outer));
    }

    String select(Plan plan, Map<Expression, Printed> outer) {
        return select(plan, plan.columns(), outer);
    }

    String select(Plan plan, List<Column> columns, Map<Expression, Printed> outer) {
        SelectBlock block = block(plan, new HashSet<>(columns), outer);
        return block.render(
                columns.stream()
                        .map(column -> requireNonNull(block.values.get(column), column::name))
                        .toList(),
                "");
    }

    /** The name of a WITH query for the node, whose columns are the plan's under their usual names. */
    String shared(Plan.Shared plan) {
        String name = sharedNames.get(plan);
        if (name == null) {
            String query = select(plan.input(), Map.of());
            name = alias();
            sharedNames.put(plan, name);
            sharedQueries.add("%s(%s) AS MATERIALIZED (%s)"
                    .formatted(name, plan.columns().stream().map(this::name).collect(joining(", ")), query));
        }
        return name;
    }

    /** A block that reads from a relation whose columns, in order, are the given values. */
    SelectBlock over(String relation, List<? extends Expression> columns, Map<Expression, Printed> outer) {
        String alias = alias();
        String list = columns.isEmpty() ? "" : columns.stream().map(this::name).collect(joining(", ", "(", ")"));
        SelectBlock block = new SelectBlock(relation + " AS " + alias + list, outer);
        columns.forEach(column -> block.values.put(column, Printed.name(alias + "." + name(column))));
        block.all = columns.stream()
                .map(column -> Printed.name(alias + "." + name(column)))
                .toList();
        return block;
    }

    /** Closes a block as a subquery with the given items, and opens one on top of it. */
    SelectBlock close(
            SelectBlock inner,
            Map<? extends Expression, Printed> items,
            String groupBy,
            Map<Expression, Printed> outer) {
        return over("(" + inner.render(List.copyOf(items.values()), groupBy) + ")", List.copyOf(items.keySet()), outer);
    }

    SelectBlock wrap(SelectBlock inner, Plan plan, Set<Column> needed, Map<Expression, Printed> outer) {
        return close(inner, passedOn(inner, plan, needed), "", outer);
    }

    static Map<Expression, Printed> passedOn(SelectBlock block, Plan plan, Set<Column> needed) {
        Map<Expression, Printed> items = new LinkedHashMap<>();
        plan.columns().stream()
                .filter(needed::contains)
                .forEach(column -> items.put(column, requireNonNull(block.values.get(column), column::name)));
        return items;
    }
}
