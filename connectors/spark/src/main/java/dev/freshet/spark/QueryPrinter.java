package dev.freshet.spark;

import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Maps;
import dev.freshet.external.spark.SparkPlan;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints a plan as Spark SQL: a WITH query for each node, which Spark merges again. Visiting a node gives its SELECT. */
final class QueryPrinter implements Plan.Visitor<String> {
    private final Function<Plan.Scan, String> relations;
    private final Map<Column, String> columns = new HashMap<>();
    private final IdentityHashMap<Plan, String> names = new IdentityHashMap<>();
    private final List<String> queries = new ArrayList<>();
    private final ValuePrinter values = new ValuePrinter(this::name);

    /** The function gives what follows FROM for a scan. */
    QueryPrinter(Function<Plan.Scan, String> relations) {
        this.relations = relations;
    }

    /** The columns are named c0, c1 and so on. */
    String print(Plan plan) {
        String top = name(plan);
        return "WITH %s SELECT %s FROM %s"
                .formatted(
                        String.join(", ", queries),
                        list(IntStream.range(0, plan.columns().size())
                                .mapToObj(i -> name(plan.columns().get(i)) + " AS c" + i)),
                        top);
    }

    private String name(Column column) {
        return columns.computeIfAbsent(column, key -> "v" + columns.size());
    }

    private String name(Plan plan) {
        String name = names.get(plan);
        if (name == null) {
            String query = plan.accept(this);
            name = "q" + queries.size();
            names.put(plan, name);
            queries.add(name + " AS (" + query + ")");
        }
        return name;
    }

    /** Joins the items of a SELECT, and adds a constant if there is none, since SQL needs one. */
    private static String list(Stream<String> items) {
        String list = items.collect(joining(", "));
        return list.isEmpty() ? "1 AS nothing" : list;
    }

    private Stream<String> passed(List<Column> own) {
        return own.stream().map(this::name);
    }

    private <T> Stream<String> computed(Map<Column, T> items, Function<T, Sql> printer) {
        return items.entrySet().stream()
                .map(item -> printer.apply(item.getValue())
                                .as(SparkPlan.held(item.getKey().type())) + " AS " + name(item.getKey()));
    }

    private String select(Stream<String> items, Plan input) {
        return "SELECT " + list(items) + " FROM " + name(input);
    }

    @Override
    public String scan(Plan.Scan scan) {
        Stream<String> items = scan.stored().entrySet().stream()
                .map(column -> "CAST(%s AS %s) AS %s"
                        .formatted(
                                column.getValue().equals(SparkPlan.FILE)
                                        ? "conv(substr(md5(_file), 1, 15), 16, 10)"
                                        : Sql.name(column.getValue()),
                                Sql.spell(SparkPlan.held(column.getKey().type())),
                                name(column.getKey())));
        return "SELECT " + list(items) + " FROM " + relations.apply(scan);
    }

    @Override
    public String values(Plan.Values rows) {
        Function<List<? extends Expression>, String> select =
                row -> "SELECT " + list(computed(Maps.<Column, Expression>zip(rows.columns(), row), values::value));
        return rows.rows().isEmpty()
                ? select.apply(rows.columns().stream()
                                .map(column -> new Expression.Literal(column.type(), null))
                                .toList())
                        + " WHERE false"
                : rows.rows().stream().map(select).collect(joining(" UNION ALL "));
    }

    @Override
    public String numbers(Plan.Numbers numbers) {
        return "SELECT CAST(id AS %s) AS %s FROM range(%d, %d, %d)"
                .formatted(Sql.spell(Sql.WIDE), name(numbers.number()), numbers.start(), numbers.end(), numbers.step());
    }

    @Override
    public String fileScan(Plan.FileScan scan) {
        throw UnsupportedOnSpark.of("file");
    }

    @Override
    public String filter(Plan.Filter filter) {
        return select(passed(filter.columns()), filter.input()) + " WHERE " + values.test(filter.predicate());
    }

    @Override
    public String project(Plan.Project project) {
        return select(computed(project.outputs(), values::value), project.input());
    }

    /** Spark takes a name in GROUP BY for the input's column before an alias, so the keys are computed first. */
    @Override
    public String aggregate(Plan.Aggregate aggregate) {
        if (!aggregate.groupingSets().isEmpty()) {
            throw UnsupportedOnSpark.of("GROUPING SETS");
        }
        Map<Column, Expression> keys = new LinkedHashMap<>();
        Map<Column, Expression> renamed = new LinkedHashMap<>();
        aggregate.keys().forEach((column, value) -> {
            Column key = column.copy();
            keys.put(key, value);
            renamed.put(column, key);
        });
        Stream<String> calls = aggregate.columns().isEmpty()
                ? Stream.of("count(*) AS nothing")
                : computed(aggregate.calls(), values::aggregate);
        return select(Stream.concat(computed(renamed, values::value), calls), Plans.extend(aggregate.input(), keys))
                + (keys.isEmpty() ? "" : " GROUP BY " + list(passed(List.copyOf(keys.keySet()))));
    }

    @Override
    public String join(Plan.Join join) {
        if (join.isAsOf()) {
            throw UnsupportedOnSpark.of("ASOF JOIN");
        }
        return "SELECT %s FROM %s AS l %s JOIN %s AS r ON %s"
                .formatted(
                        list(passed(join.columns())),
                        name(join.left()),
                        join.kind(),
                        name(join.right()),
                        values.test(join.condition()));
    }

    @Override
    public String union(Plan.Union union) {
        return union.inputs().stream()
                .map(input -> select(
                        computed(Maps.<Column, Expression>zip(union.columns(), input.columns()), values::value), input))
                .collect(joining(" UNION ALL "));
    }

    @Override
    public String sort(Plan.Sort sort) {
        return select(passed(sort.columns()), sort.input()) + values.order(sort.keys());
    }

    @Override
    public String limit(Plan.Limit limit) {
        return select(passed(limit.columns()), limit.input())
                + (limit.count() >= Integer.MAX_VALUE ? "" : " LIMIT " + limit.count())
                + (limit.offset() == 0 ? "" : " OFFSET " + limit.offset());
    }

    @Override
    public String window(Plan.Windowed window) {
        return select(
                Stream.concat(passed(window.input().columns()), computed(window.calls(), values::window)),
                window.input());
    }

    @Override
    public String unnest(Plan.Unnest unnest) {
        throw UnsupportedOnSpark.of("ARRAY JOIN");
    }

    @Override
    public String arrival(Plan.Arrival arrival) {
        throw UnsupportedOnSpark.of("the order in which rows arrive, which needs an ORDER BY,");
    }

    @Override
    public String shared(Plan.Shared shared) {
        return select(passed(shared.columns()), shared.input());
    }
}
