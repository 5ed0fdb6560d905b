package dev.freshet.query;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A plan's operators as indented lines. Projections are left out, as they do next to no work. */
final class PlanOutline implements Plan.Visitor<String> {
    private final Map<String, String> tables = new HashMap<>();
    private final Set<Plan> shown = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Set<String> details;

    /** @param details are the options of EXPLAIN that add lines to each operator */
    PlanOutline(Schema schema, Predicate<QualifiedName> isShown, Set<String> details) {
        this.details = details;
        Function<Definition, String> nameOf =
                each -> isShown.test(each.name()) ? each.name().toString() : "[HIDDEN]";
        for (TableDefinition table : schema.tables()) {
            tables.put(table.storedName(), nameOf.apply(table));
            tables.put(TableDefinition.removedName(table.id()), "removed rows of " + nameOf.apply(table));
        }
        schema.all(ManagedView.class)
                .forEach(view -> tables.put(ViewDefinition.stageName(view.id(), 0), nameOf.apply(view)));
    }

    List<String> lines(Plan plan) {
        String line = plan.accept(this);
        Stream<String> below = inputs(plan).stream().flatMap(input -> lines(input).stream());
        Stream<String> own =
                details(plan).entrySet().stream().map(detail -> detail.getKey() + ": " + detail.getValue());
        return (line.isEmpty()
                        ? below
                        : Stream.concat(
                                Stream.of(line), Stream.concat(own, below).map(text -> "  " + text)))
                .toList();
    }

    /** The outline in the layout of ClickHouse's {@code json = 1}. */
    String json(Plan plan) {
        return new ObjectMapper()
                .valueToTree(
                        nodes(plan).stream().map(node -> Map.of("Plan", node)).toList())
                .toPrettyString();
    }

    private List<Map<String, Object>> nodes(Plan plan) {
        List<Map<String, Object>> below =
                inputs(plan).stream().flatMap(input -> nodes(input).stream()).toList();
        Map<String, Object> node = new LinkedHashMap<>(Map.of("Node Type", plan.accept(this)));
        node.putAll(details(plan));
        node.put("Plans", below);
        return plan.accept(this).isEmpty() ? below : List.of(node);
    }

    private List<Plan> inputs(Plan plan) {
        return plan instanceof Plan.Shared && !shown.add(plan)
                ? List.of()
                : Lists.concat(
                        plan.inputs(),
                        plan.expressions().stream().flatMap(Plans::subqueries).toList());
    }

    private Map<String, String> details(Plan plan) {
        Map<String, String> lines = new LinkedHashMap<>();
        if (details.contains("header")) {
            lines.put(
                    "Header",
                    plan.columns().stream()
                            .map(column -> column.name() + " " + column.type())
                            .collect(joining(", ")));
        }
        if (details.contains("actions")
                && !(plan instanceof Plan.Values)
                && !plan.expressions().isEmpty()) {
            lines.put("Actions", text(plan.expressions()));
        }
        if (details.contains("indexes") && plan instanceof Plan.Scan) {
            lines.put("Indexes", "the least and the greatest value of each column in each group of rows");
        }
        return lines;
    }

    /** A constant shows only as its type, since it may come from a view or a policy that the reader cannot see. */
    private static String text(List<Expression> expressions) {
        return expressions.stream()
                .map(each -> {
                    if (each instanceof Column column) {
                        return column.name();
                    }
                    String name = each instanceof Expression.Call call
                            ? call.name()
                            : each instanceof Expression.Transform ? "arrayMap" : "subquery";
                    return each instanceof Expression.Literal
                            ? "<" + each.type() + ">"
                            : name + "(" + text(each.children()) + ")";
                })
                .collect(joining(", "));
    }

    @Override
    public String scan(Plan.Scan scan) {
        return "Scan " + tableName(scan.table()).orElse(scan.table());
    }

    /** What the reader calls the table or the stage that has this name in DuckDB. */
    Optional<String> tableName(String stored) {
        Matcher stage = Pattern.compile("(v\\d+_)(\\d+)").matcher(stored);
        return stage.matches()
                ? Optional.of("stage %d of %s"
                        .formatted(Integer.parseInt(stage.group(2)) + 1, tables.get(stage.group(1) + 0)))
                : Optional.ofNullable(tables.get(stored));
    }

    @Override
    public String values(Plan.Values values) {
        return "Values (" + values.rows().size() + " rows)";
    }

    @Override
    public String numbers(Plan.Numbers numbers) {
        return "Numbers";
    }

    @Override
    public String fileScan(Plan.FileScan scan) {
        return "File";
    }

    @Override
    public String filter(Plan.Filter filter) {
        return "Filter";
    }

    @Override
    public String project(Plan.Project project) {
        return details.contains("actions") ? "Project" : "";
    }

    @Override
    public String aggregate(Plan.Aggregate aggregate) {
        return "Aggregate";
    }

    @Override
    public String join(Plan.Join join) {
        return "Join (" + join.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ') + ")";
    }

    @Override
    public String union(Plan.Union union) {
        return "Union";
    }

    @Override
    public String sort(Plan.Sort sort) {
        return "Sort";
    }

    @Override
    public String limit(Plan.Limit limit) {
        return "Limit";
    }

    @Override
    public String window(Plan.Windowed window) {
        return "Window";
    }

    @Override
    public String unnest(Plan.Unnest unnest) {
        return "Array join";
    }

    @Override
    public String arrival(Plan.Arrival arrival) {
        return "";
    }

    @Override
    public String shared(Plan.Shared shared) {
        return "Shared";
    }
}
