package dev.freshet.view.triggered;

import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.error.Position;
import dev.freshet.function.Aggregates;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the designs of triggered views that are known to give wrong totals. Each message names the fix. */
public final class DesignChecks {
    private static final Pattern ADDS_UP = Pattern.compile("(?i)(sum|count)(?!.*distinct).*");

    private final TriggeredView view;
    private final TableDefinition target;
    private final Plan rows;
    /** What each column that the query computes stands for. */
    private final Map<Column, Expression> meanings = new HashMap<>();

    public DesignChecks(TriggeredView view, TableDefinition target, Plan rows) {
        this.view = view;
        this.target = target;
        this.rows = rows;
        Plans.nodes(rows).stream()
                .filter(Plan.Project.class::isInstance)
                .forEach(project -> ((Plan.Project) project).outputs().forEach((column, value) -> {
                    if (!value.equals(column)) {
                        meanings.put(column, value);
                    }
                }));
    }

    public static String notPopulated(TriggeredView view, QualifiedName source, long rows) {
        return "View %s was created without POPULATE, so it will never see the %d rows that %s already has. Run REFRESH MATERIALIZED VIEW %s FULL, or backfill %s with INSERT .. SELECT"
                .formatted(view.name(), rows, source, view.name(), view.to() == null ? view.name() : view.to());
    }

    public static String neverFires(TriggeredView view, QualifiedName source) {
        return "View %s reads from the view %s, which takes no inserts, so it will never fire. Read from the table under it, or from its target"
                .formatted(view.name(), source);
    }

    public static String missesChange(TriggeredView view, QualifiedName source, String statement) {
        return ("The %s on %s is not seen by view %s, which fires on inserts alone, so its totals may now differ. CHECK VIEW %3$s tells, and REFRESH MATERIALIZED VIEW %3$s FULL repairs them. "
                        + "Or use a managed view (one without TO or ENGINE), which follows every change")
                .formatted(statement, source, view.name());
    }

    /** Whether the query, run on the whole source, gives no two rows that the target would merge. */
    public boolean givesEachKeyOnce() {
        Plan.Aggregate groups = topAggregate();
        Set<String> inKeys = Stream.concat(
                        target.sortingKey().stream(),
                        Stream.ofNullable(target.layout().partitionBy()))
                .map(SqlText::of)
                .collect(Collectors.toSet());
        return groups != null
                && groups.groupingSets().isEmpty()
                && groups.keys().entrySet().stream()
                        .filter(key -> !Expressions.columns(key.getValue()).isEmpty())
                        .allMatch(key -> rows.columns().stream()
                                .anyMatch(column -> inKeys.contains(
                                                SqlText.of(new Expr.Identifier(List.of(column.name()), Position.NONE)))
                                        && parts(column).anyMatch(key.getKey()::equals)));
    }

    public boolean aggregates() {
        return topAggregate() != null;
    }

    private Plan.@Nullable Aggregate topAggregate() {
        Plan plan = rows;
        while (!(plan instanceof Plan.Aggregate) && plan instanceof Plan.Unary node) {
            plan = node.input();
        }
        return plan instanceof Plan.Aggregate groups ? groups : null;
    }

    public List<String> findings() {
        return Stream.concat(summedNonSums(), missingKeys()).toList();
    }

    private Stream<String> summedNonSums() {
        List<String> summed =
                ColumnMerges.summed(target).stream().map(ColumnDefinition::name).toList();
        return rows.columns().stream()
                .filter(column -> summed.contains(column.name()))
                .flatMap(column -> notASum(column).stream()
                        .map(what ->
                                ("View %s writes %s into the column %s, which the SummingMergeTree %s adds up across inserts, so the merged value will be wrong. Store its state: "
                                                + "an AggregateFunction column in an AggregatingMergeTree, written with -State (avgState, uniqState, quantileState) and read with -Merge")
                                        .formatted(
                                                view.name(), what, Quoting.backQuoted(column.name()), target.name())));
    }

    private Optional<String> notASum(Expression value) {
        return parts(value)
                .filter(Expression.Call.class::isInstance)
                .map(Expression.Call.class::cast)
                .<String>mapMulti((call, found) -> {
                    if (isAggregate(call) && !ADDS_UP.matcher(call.name()).matches()) {
                        found.accept(call.name() + "()");
                    }
                    if (call.name().equals("divide")
                            && parts(call.children().get(1)).anyMatch(DesignChecks::isAggregate)) {
                        found.accept("an average or a ratio");
                    }
                })
                .findFirst();
    }

    private static boolean isAggregate(Expression part) {
        return part instanceof Expression.Call call && Aggregates.isAggregate(call.name());
    }

    private Stream<String> missingKeys() {
        Plan.Aggregate groups = topAggregate();
        if (groups == null || !target.tableEngine().merges()) {
            return Stream.empty();
        }
        Set<String> inKeys = Identifiers.keyColumns(target).stream()
                .map(ColumnDefinition::name)
                .collect(Collectors.toSet());
        return groups.keys().entrySet().stream()
                .filter(key -> !Expressions.columns(key.getValue()).isEmpty())
                .flatMap(key -> {
                    List<String> carriers = rows.columns().stream()
                            .filter(column -> parts(column).anyMatch(key.getKey()::equals))
                            .map(Column::name)
                            .toList();
                    return carriers.isEmpty() || carriers.stream().anyMatch(inKeys::contains)
                            ? Stream.empty()
                            : Stream.of(
                                    "View %s groups by %s, which is not in the sorting key of %s, so merges will mix different groups. Add it to that table's ORDER BY"
                                            .formatted(
                                                    view.name(), Quoting.backQuoted(carriers.get(0)), target.name()));
                });
    }

    /** The expression's parts, through the projections that it was computed by. */
    private Stream<Expression> parts(Expression expression) {
        Set<Expression> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Expression> found = new ArrayList<>(List.of(expression));
        for (int i = 0; i < found.size(); i++) {
            Expression part = found.get(i);
            Stream.concat(
                            part.children().stream(),
                            Stream.ofNullable(part instanceof Column column ? meanings.get(column) : null))
                    .filter(seen::add)
                    .forEach(found::add);
        }
        return found.stream();
    }
}
