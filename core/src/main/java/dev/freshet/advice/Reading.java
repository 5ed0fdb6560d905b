package dev.freshet.advice;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinGraph;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.Spine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A block, divided into what a view would compute and what the query would still do above it. The view either has the block's table
 * alone, or has its joins too.
 */
final class Reading {
    private final QueryPart block;
    private final Study study;
    private final boolean hasJoins;
    private final ExpressionWriter writer = new ExpressionWriter();
    private final StringBuilder from = new StringBuilder();
    private final List<TableDefinition> tables = new ArrayList<>();
    private final List<Expression> conditions = new ArrayList<>();
    private final List<Expression> joinConditions = new ArrayList<>();

    /** Gives the columns that projections compute inside the FROM clause. */
    private final Map<Column, Expression> computed = new HashMap<>();

    private Reading(QueryPart block, Study study, boolean hasJoins) {
        this.block = block;
        this.study = study;
        this.hasJoins = hasJoins;
    }

    /** There is none if the FROM clause cannot be written. */
    static Optional<Reading> of(QueryPart block, Study study, boolean hasJoins) {
        Reading reading = new Reading(block, study, hasJoins);
        return Optional.of(reading).filter(Reading::read);
    }

    private boolean read() {
        if (!base(block.spine().base())) {
            return false;
        }
        List<Expression> open = new ArrayList<>(block.spine().conditions());
        conditions.addAll(conjuncts(Spine.take(open, block.spine().base().columns())));
        List<Column> present = new ArrayList<>(block.spine().base().columns());
        for (Spine.Step step : block.spine().steps()) {
            present.addAll(step.other().columns());
            if (!hasJoins) {
                joinConditions.addAll(conjuncts(step.condition()));
            } else if (!join(step, open, present)) {
                return false;
            }
        }
        open.forEach(condition -> conditions.addAll(conjuncts(condition)));
        return true;
    }

    private boolean base(Plan plan) {
        if (!(plan instanceof Plan.Unnest unnest)) {
            return table((Plan.Scan) plan, false);
        }
        Spine below = Spine.of(unnest.input(), block.table().storedName()).orElseThrow();
        if (!base(below.base())) {
            return false;
        }
        below.conditions().forEach(condition -> conditions.add(inFull(condition)));
        computed.putAll(Maps.mapValues(below.outputs(), this::inFull));
        String element = "array_element_"
                + Plans.nodes(unnest).stream()
                        .filter(Plan.Unnest.class::isInstance)
                        .count();
        Optional<String> array = writer.text(inFull(unnest.array()));
        writer.name(unnest.element(), ExpressionWriter.identifier(element), false);
        array.ifPresent(
                text -> from.append(" ARRAY JOIN ").append(text).append(" AS ").append(element));
        return array.isPresent();
    }

    private boolean join(Spine.Step step, List<Expression> open, List<Column> present) {
        JoinGraph other = JoinGraph.of(step.other());
        boolean isInner = step.kind() == Plan.Join.Kind.INNER;
        boolean isPlainLeft = step.kind() == Plan.Join.Kind.LEFT
                && other.conditions().isEmpty()
                && other.outputs().values().stream().allMatch(Column.class::isInstance);
        from.append(isInner ? " INNER JOIN " : " LEFT JOIN ");
        if (!(isInner || isPlainLeft)
                || other.inputs().size() != 1
                || !(other.inputs().get(0) instanceof Plan.Scan scan && table(scan, !isInner))) {
            return false;
        }
        computed.putAll(other.outputs());
        conditions.addAll(other.conditions());
        List<Expression> on = !isInner
                ? List.of(step.condition())
                : open.stream()
                        .filter(each -> Expressions.isCall(each, "equals")
                                && present.containsAll(Expressions.columns(each))
                                && !Expressions.isOn(each, step.other())
                                && !Collections.disjoint(
                                        Expressions.columns(each), step.other().columns()))
                        .toList();
        if (isInner) {
            open.removeAll(on);
        }
        Optional<String> text = on.isEmpty() ? Optional.empty() : writer.text(inFull(Expressions.and(on)));
        text.ifPresent(each -> from.append(" ON ").append(each));
        return text.isPresent();
    }

    /** A view's own table is left out, as it goes by a name that only lasts as long as that view. */
    private boolean table(Plan.Scan scan, boolean isPadded) {
        TableDefinition table = study.table(scan).orElse(null);
        if (table == null || table.name().table().startsWith(ViewDefinition.INNER_PREFIX)) {
            return false;
        }
        tables.add(table);
        String alias = "t" + tables.size();
        from.append(table.name()).append(hasJoins ? " AS " + alias : "");
        Map<String, String> names = new HashMap<>();
        table.storedColumns().forEach(column -> names.put(column.storedName(), column.name()));
        scan.stored().forEach((column, stored) -> {
            String name = names.get(stored);
            if (name != null) {
                writer.name(
                        column,
                        hasJoins ? ExpressionWriter.identifier(alias, name) : ExpressionWriter.identifier(name),
                        isPadded);
            }
        });
        return true;
    }

    private List<Expression> conjuncts(Expression condition) {
        return Expressions.conjuncts(inFull(condition)).stream()
                .filter(each -> !Expressions.columns(each).isEmpty())
                .toList();
    }

    private Expression inFull(Expression expression) {
        return Expressions.substitute(expression, computed);
    }

    private Expression ofAggregate(Expression expression) {
        return inFull(block.spine().restate(expression));
    }

    QueryPart block() {
        return block;
    }

    Source source() {
        return new Source(from.toString(), List.copyOf(tables), block.variant().settings());
    }

    /** The expression's text, if the view could compute it. */
    Optional<String> text(Expression expression) {
        return Expressions.columns(expression).isEmpty() ? Optional.empty() : writer.text(expression);
    }

    ExpressionWriter writer() {
        return writer;
    }

    List<Expression> conditions() {
        return conditions;
    }

    /** What the query groups by, and joins by above the view. */
    List<Expression> keys() {
        return Lists.concat(
                block.aggregate().keys().values().stream()
                        .map(this::ofAggregate)
                        .toList(),
                joinConditions);
    }

    /** Each accumulator, under a column that has the name of its function. */
    Map<Column, AggregateCall> calls() {
        return Maps.mapValues(block.aggregate().calls(), call -> call.map(this::ofAggregate));
    }

    /** The rows of the tables that the query would still join at each read. */
    long joinedRows() {
        return hasJoins
                ? 0
                : block.spine().steps().stream()
                        .filter(step -> !Plans.has(step.other(), Plan.Aggregate.class))
                        .flatMap(step -> Plans.scans(step.other()).stream())
                        .flatMap(scan -> study.table(scan).stream())
                        .mapToLong(study::rows)
                        .sum();
    }
}
