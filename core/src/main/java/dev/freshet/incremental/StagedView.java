package dev.freshet.incremental;

import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A view's plan, split into stored stages and a remainder that runs at each read. A scan of a stage has its view's id.
 *
 * @param result gives the view's columns from the stages
 * @param definition is the normalized plan
 * @param groups and {@code rows} describe the stages from which other queries can be answered
 */
public record StagedView(
        long id, List<Stage> stages, Plan result, Plan definition, List<StoredGroups> groups, List<StoredRows> rows) {
    /**
     * Splits a view's plan.
     *
     * @param below finds the stages of the views that this one reads, by the names of their tables
     */
    public static StagedView compile(long id, Plan plan, Function<String, Optional<Stage>> below) {
        Stages stages = new Stages(id, below);
        StageSplitter splitter = new StageSplitter(stages);
        Plan definition = Normalizer.of(plan);
        Plan result = splitter.split(definition);
        return new StagedView(
                id, stages.all(), Plans.rename(result, plan.columns()), definition, splitter.groups(), splitter.rows());
    }

    public Optional<Stage> find(String table) {
        return stages.stream()
                .filter(stage -> stage.scan().table().equals(table))
                .findFirst();
    }

    /** The stages that the result reads, which are those whose changes other views and streams follow. */
    public List<Stage> exposed() {
        return readBy(result);
    }

    public List<Stage> readBy(Plan plan) {
        Set<String> tables = Plans.scans(plan).stream().map(Plan.Scan::table).collect(Collectors.toSet());
        return stages.stream()
                .filter(stage -> tables.contains(stage.scan().table()))
                .toList();
    }

    /** Whether no refresh ever reads a source row that has not changed. */
    public boolean readsOnlyChanges() {
        return stages.stream()
                .allMatch(stage -> (stage instanceof RowStage
                                || (stage instanceof AggregateStage groups
                                        && groups.states().stream().noneMatch(GroupState::isRecomputed)))
                        && !Plans.has(stage.build(), Plan.Join.class));
    }

    /** Whether every way of bringing the stages to the same sources gives the same rows. Ties and sums of floats do not repeat. */
    public boolean isRepeatable() {
        return stages.stream()
                .allMatch(stage -> stage instanceof RowStage
                        || (stage instanceof AggregateStage groups
                                && groups.states().stream()
                                        .allMatch(state -> state.subtracts()
                                                || state.maintenance() == Maintenance.EXTREME
                                                || state.maintenance() == Maintenance.WIDEN)));
    }

    public boolean usesClock() {
        return ClockFilters.usesClock(result);
    }

    /** An expression on the view's columns as one on the last stage's, if each stored row gives its own value. */
    public Optional<Expression> onLastStage(Expression expression) {
        Expression restated = expression;
        Plan plan = result;
        for (; plan instanceof Plan.Unary node; plan = node.input()) {
            if (node instanceof Plan.Project project) {
                restated = Expressions.substitute(restated, project.outputs());
            }
            if (node instanceof Plan.Aggregate aggregate) {
                restated = Expressions.substitute(restated, aggregate.keys());
            }
        }
        if (!(plan instanceof Plan.Scan scan) || scan.tableId() != id) {
            return Optional.empty();
        }
        Stage last = find(scan.table()).orElseThrow();
        return Optional.of(restated)
                .filter(each -> Expressions.isOn(each, scan))
                .map(each -> Expressions.substitute(each, Maps.zip(scan.columns(), last.columnsOf(scan))));
    }
}
