package dev.freshet.query.profile;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.engine.duckdb.Profile;
import dev.freshet.engine.memory.operator.Meter;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns what either engine has measured into steps. */
public final class Steps {
    private static final Map<String, String> DUCKDB_NAMES = Map.of(
            "TOP_N", "Sort and limit",
            "ORDER_BY", "Sort",
            "UNNEST", "Array join",
            "CROSS_PRODUCT", "Join (cross)",
            "CTE", "Shared",
            "CTE_SCAN", "Scan of shared rows",
            "COLUMN_DATA_SCAN", "Values",
            "DUMMY_SCAN", "Values");

    private final Function<String, Optional<String>> tableNames;
    private final Map<String, Map<String, String>> columnNames = new HashMap<>();

    /** The function gives the name to show for a stored or a virtual table. */
    public Steps(Schema schema, Function<String, Optional<String>> tableNames) {
        this.tableNames = tableNames;
        for (TableDefinition table : schema.tables()) {
            columnNames.put(
                    table.storedName(),
                    table.storedColumns().stream()
                            .collect(Collectors.toMap(ColumnDefinition::storedName, ColumnDefinition::name)));
        }
    }

    /** The steps of a plan that the memory engine has run. The function names a node, and gives no name to one that is not shown. */
    public Step inMemory(Plan plan, Meter meter, Function<Plan, String> names) {
        return step(plan, meter, names, new ColumnLabels(plan));
    }

    private Step step(Plan plan, Meter meter, Function<Plan, String> names, ColumnLabels labels) {
        Meter.Reading reading = meter.of(plan);
        List<Step> inputs = Stream.concat(
                        plan.inputs().stream(), plan.expressions().stream().flatMap(Plans::subqueries))
                .map(input -> step(input, meter, names, labels))
                .toList();
        String name = names.apply(plan);
        if (plan instanceof Plan.Scan scan) {
            Map<String, String> own = columnNames.getOrDefault(scan.table(), Map.of());
            List<String> columns = scan.stored().values().stream()
                    .flatMap(stored -> Stream.ofNullable(own.get(stored)))
                    .toList();
            return new Step(
                    "Scan",
                    tableNames.apply(scan.table()).orElse(""),
                    columns,
                    reading.rows(),
                    reading.nanos(),
                    inputs);
        } else if (name.isEmpty() && inputs.size() == 1) {
            return inputs.get(0).plus(reading.nanos());
        }
        List<Expression> used = plan instanceof Plan.Aggregate aggregate
                ? List.copyOf(aggregate.keys().values())
                : plan.expressions();
        return new Step(
                name.isEmpty() ? "Project" : name,
                "",
                Expressions.columns(used).stream().map(labels::of).distinct().toList(),
                reading.rows(),
                reading.nanos(),
                inputs);
    }

    public Optional<Step> inDuckDb(Profile profile) {
        ColumnLabels labels = new ColumnLabels(profile.plan());
        Map<String, String> names = new HashMap<>();
        profile.columns().forEach((name, column) -> names.put(name, labels.of(column)));
        return Optional.ofNullable(profile.top()).map(top -> step(top, names));
    }

    private Step step(Profile.Operator operator, Map<String, String> labels) {
        List<Step> inputs =
                operator.inputs().stream().map(input -> step(input, labels)).toList();
        if (inputs.size() == 1 && operator.type().matches("PROJECTION|.*_COLLECTOR|EXECUTE")) {
            return inputs.get(0).plus(operator.nanos());
        }
        // A stage's stored columns are only numbered, and could be taken for a table's.
        List<String> tables = tables(operator).toList();
        Map<String, String> names = new HashMap<>(labels);
        if (columnNames.keySet().containsAll(tables)) {
            tables.forEach(table -> names.putAll(requireNonNull(columnNames.get(table))));
        }
        return new Step(
                name(operator),
                tableNames.apply(operator.table()).orElse(""),
                operator.columns().stream()
                        .flatMap(column -> Stream.ofNullable(names.get(column)))
                        .distinct()
                        .toList(),
                operator.rows(),
                operator.nanos(),
                inputs);
    }

    private static Stream<String> tables(Profile.Operator operator) {
        return Stream.concat(
                Stream.of(operator.table()).filter(table -> !table.isEmpty()),
                operator.inputs().stream().flatMap(Steps::tables));
    }

    private static String name(Profile.Operator operator) {
        String type = operator.type();
        if (!operator.joinType().isEmpty()) {
            return "Join (" + words(operator.joinType()) + ")";
        } else if (type.endsWith("GROUP_BY") || type.endsWith("AGGREGATE")) {
            return "Aggregate";
        }
        String words = words(type.replaceFirst("^(TABLE|STREAMING)_", ""));
        return DUCKDB_NAMES.getOrDefault(type, words.substring(0, 1).toUpperCase(Locale.ROOT) + words.substring(1));
    }

    private static String words(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
