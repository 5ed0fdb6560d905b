package dev.freshet.query;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

    PlanOutline(Schema schema, Predicate<QualifiedName> isShown) {
        Function<Definition, String> nameOf =
                each -> isShown.test(each.name()) ? each.name().toString() : "[HIDDEN]";
        for (TableDefinition table : schema.tables()) {
            tables.put(table.storedName(), nameOf.apply(table));
            tables.put(TableDefinition.removedName(table.id()), "removed rows of " + nameOf.apply(table));
        }
        schema.all(ManagedView.class)
                .forEach(view -> tables.put(ViewDefinition.stageName(view.id(), 0), nameOf.apply(view)));
    }

    public List<String> lines(Plan plan) {
        String line = plan.accept(this);
        List<Plan> below = plan instanceof Plan.Shared && !shown.add(plan)
                ? List.of()
                : Lists.concat(
                        plan.inputs(),
                        plan.expressions().stream().flatMap(Plans::subqueries).toList());
        Stream<String> inputs = below.stream().flatMap(input -> lines(input).stream());
        return (line.isEmpty() ? inputs : Stream.concat(Stream.of(line), inputs.map(text -> "  " + text))).toList();
    }

    @Override
    public String scan(Plan.Scan scan) {
        Matcher stage = Pattern.compile("(v\\d+_)(\\d+)").matcher(scan.table());
        return stage.matches()
                ? "Scan stage %d of %s".formatted(Integer.parseInt(stage.group(2)) + 1, tables.get(stage.group(1) + 0))
                : "Scan " + tables.getOrDefault(scan.table(), scan.table());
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
        return "";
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
