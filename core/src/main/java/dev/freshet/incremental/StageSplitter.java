package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.JoinGraph;
import dev.freshet.plan.JoinKey;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.plan.SortKey;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Cuts a normalized plan into stages, one at each keyed operator and one at the end. A filter on the clock is carried up
 * as far as it can go. The rows are stored there, and the filter and all above it run at each read.
 */
final class StageSplitter {
    /**
     * A subplan with its keyed operators replaced by scans of their stages.
     *
     * @param waiting are conditions on the clock that are yet to be applied to it
     * @param atRead says that it reads only what is stored already, and is itself not to be stored
     */
    private record Part(Plan plan, List<Expression> waiting, boolean atRead) {
        Part with(Plan other) {
            return new Part(other, waiting, atRead);
        }

        Set<Column> andWaiting(Collection<Column> columns) {
            return andUsed(columns, waiting);
        }
    }

    private final Stages stages;

    private final List<StoredGroups> groups = new ArrayList<>();
    private final List<StoredRows> storedRows = new ArrayList<>();

    /** The aggregates that have a stage already, by their fingerprints. */
    private final Map<String, Plan> aggregates = new HashMap<>();

    private final IdentityHashMap<Plan, Long> bounds = new IdentityHashMap<>();

    StageSplitter(Stages stages) {
        this.stages = stages;
    }

    /** What is left to run at each read. */
    Plan split(Plan plan) {
        return Plans.select(stored(visit(plan, Set.copyOf(plan.columns())), plan.columns()), plan.columns());
    }

    List<StoredGroups> groups() {
        return List.copyOf(groups);
    }

    List<StoredRows> rows() {
        return List.copyOf(storedRows);
    }

    private static Set<Column> andUsed(Collection<Column> columns, Collection<? extends Expression> expressions) {
        Set<Column> all = Expressions.columns(expressions);
        all.addAll(columns);
        return all;
    }

    private static Part pure(Plan plan) {
        return new Part(plan, List.of(), false);
    }

    private static Part atRead(Plan plan) {
        return new Part(plan, List.of(), true);
    }

    private Part visit(Plan plan, Set<Column> needed) {
        Set<Column> below = andUsed(needed, plan.expressions());
        if (plan.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return whole(plan, needed);
        }
        if (plan instanceof Plan.Filter filter) {
            return filter(filter, below);
        }
        if (plan instanceof Plan.Join join) {
            return join(join, below);
        }
        if (plan instanceof Plan.Union union) {
            return union(union);
        }
        if (plan instanceof Plan.Limit limit) {
            return limit(limit, needed);
        }
        if (plan instanceof Plan.Windowed window) {
            return window(window, needed);
        }
        if (!(plan instanceof Plan.Unary node)) {
            return pure(plan);
        }
        Part input = visit(node.input(), below);
        if (node instanceof Plan.Sort
                || (!input.atRead && node.expressions().stream().anyMatch(ClockFilters::usesClock))) {
            return atRead(node.withInput(stored(input, below)));
        }
        if (node instanceof Plan.Aggregate aggregate && !input.atRead) {
            return aggregate(aggregate, input);
        }
        if (node instanceof Plan.Project project) {
            Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
            // What the conditions compare is passed on, unless it is among the outputs already.
            List<Expression> waiting = ClockFilters.restate(input.waiting, outputs);
            return new Part(new Plan.Project(input.plan, outputs), waiting, input.atRead);
        }
        return input.with(node.withInput(input.plan));
    }

    /** A plan for the part that reads only stages, with its waiting conditions applied. */
    private Plan stored(Part part, Collection<Column> needed) {
        if (part.atRead) {
            return part.plan;
        }
        Plan rows = part.plan;
        if (!isQuickToRead(rows)) {
            RowIdentities.Identified identified =
                    new RowIdentities(stages::find).of(rows).bounded();
            List<Column> wanted = rows.columns().stream()
                    .filter(part.andWaiting(needed)::contains)
                    .toList();
            List<Column> columns = Lists.concat(wanted, identified.identity());
            rows = read(
                    new RowStage(
                            stages.table(columns), Plans.select(identified.rows(), columns), identified.identity()),
                    wanted);
            storedRows.add(new StoredRows(part.plan, rows));
        }
        return Plans.filter(rows, Expressions.and(part.waiting));
    }

    /** HAVING and the final projection sit above the last stage, unless they would finish lists of values at each read. */
    private boolean isQuickToRead(Plan plan) {
        if (plan instanceof Plan.Scan scan) {
            return stages.own(scan.table())
                    .filter(stage -> !(stage instanceof AggregateStage aggregate
                            && aggregate.states().stream().anyMatch(GroupState::isList)))
                    .isPresent();
        }
        return (plan instanceof Plan.Project || plan instanceof Plan.Filter)
                && isQuickToRead(((Plan.Unary) plan).input());
    }

    private Plan read(Stage stage, Collection<Column> columns) {
        stages.add(stage);
        return isolated(Plans.select(stage.scan(), columns));
    }

    /** A copy of the plan under the same columns, with scans of its own that read no more than it needs. */
    private static Plan isolated(Plan plan) {
        return Plans.rename(PruneColumns.copy(plan), plan.columns());
    }

    private Part filter(Plan.Filter filter, Set<Column> below) {
        JoinGraph graph = JoinGraph.of(filter);
        for (Plan input : graph.inputs()) {
            if (input instanceof Plan.Windowed window) {
                WindowCompiler.bound(window, graph.conditions())
                        .ifPresent(bound -> bounds.merge(window, bound, Math::min));
            }
        }
        Part input = visit(filter.input(), below);
        return input.atRead
                ? input.with(filter.withInput(input.plan))
                : new Part(
                        Plans.filter(input.plan, ClockFilters.without(filter.predicate())),
                        Lists.concat(input.waiting, ClockFilters.among(filter.predicate())),
                        false);
    }

    private Part join(Plan.Join original, Set<Column> needed) {
        Plan.Join join = withDistinctKeys(original);
        Set<Column> below = andUsed(needed, join.expressions());
        boolean isInner = join.kind() == Plan.Join.Kind.INNER;
        Part left = visit(join.left(), below);
        Part right = visit(withoutTies(join), below);
        boolean blocked = left.atRead
                || right.atRead
                || (!isInner && (!right.waiting.isEmpty() || ClockFilters.usesClock(join.condition())))
                || (join.kind() == Plan.Join.Kind.FULL && !left.waiting.isEmpty());
        if (blocked) {
            return atRead(new Plan.Join(join.kind(), stored(left, below), stored(right, below), join.condition()));
        }
        return new Part(
                new Plan.Join(join.kind(), left.plan, right.plan, ClockFilters.without(join.condition())),
                Lists.concat(Lists.concat(left.waiting, right.waiting), ClockFilters.among(join.condition())),
                false);
    }

    /** Whether a key has a partner is slow to find out again from a join, so the keys that do are stored. */
    private static Plan.Join withDistinctKeys(Plan.Join join) {
        boolean testsPartners = join.kind() == Plan.Join.Kind.SEMI || join.kind() == Plan.Join.Kind.ANTI;
        List<Plan> inputs = JoinGraph.of(join.right()).inputs();
        if (!testsPartners || !JoinKey.decide(join) || (inputs.size() == 1 && !(inputs.get(0) instanceof Plan.Join))) {
            return join;
        }
        Map<Expression, Column> names = new LinkedHashMap<>();
        JoinKey.all(join.condition(), join.right())
                .forEach(key -> names.putIfAbsent(
                        key.right(), new Column("key", key.right().type())));
        Plan keys = new Plan.Aggregate(
                join.right(), Maps.zip(List.copyOf(names.values()), List.copyOf(names.keySet())), Map.of());
        return names.isEmpty()
                ? join
                : new Plan.Join(join.kind(), join.left(), keys, Expressions.replace(join.condition(), names));
    }

    /** An ASOF join must pick the same row when its old result is worked out again, so ties are settled in a stage. */
    private static Plan withoutTies(Plan.Join join) {
        return join.isAsOf()
                ? Plans.firstOfEach(
                        join.right(),
                        Expressions.largestParts(
                                        join.condition(),
                                        part -> Expressions.isOn(part, join.right()) && !ClockFilters.usesClock(part))
                                .toList(),
                        List.of())
                : join.right();
    }

    private Part union(Plan.Union union) {
        List<Part> parts = union.inputs().stream()
                .map(input -> visit(input, Set.copyOf(input.columns())))
                .toList();
        boolean usesClock = parts.stream().anyMatch(part -> part.atRead || !part.waiting.isEmpty());
        List<Plan> inputs = new ArrayList<>();
        for (Part part : parts) {
            List<Column> columns = union.inputs().get(inputs.size()).columns();
            inputs.add(Plans.select(usesClock ? stored(part, columns) : part.plan, columns));
        }
        return new Part(new Plan.Union(union.columns(), inputs), List.of(), usesClock);
    }

    /** To pass an aggregate, what a condition compares with the clock becomes a hidden key, and the read merges the states. */
    private Part aggregate(Plan.Aggregate original, Part input) {
        Plan.Aggregate aggregate = (Plan.Aggregate) original.withInput(input.plan);
        if (input.waiting.isEmpty()) {
            Plan rows = aggregates.computeIfAbsent(
                    Fingerprint.of(aggregate),
                    key -> regrouped(aggregate, original.input(), aggregate.keys(), List.of()));
            return pure(Plans.rename(PruneColumns.copy(rows), aggregate.columns()));
        }
        Map<Column, Expression> keys = new LinkedHashMap<>(aggregate.keys());
        List<Expression> waiting = ClockFilters.restate(input.waiting, keys);
        if (keys.size() == aggregate.keys().size() && !keys.isEmpty()) {
            return new Part(isolated(regrouped(aggregate, input.plan, keys, List.of())), waiting, false);
        }
        return aggregate.calls().values().stream()
                        .allMatch(call -> call.maintenance() != Maintenance.RECOMPUTE
                                && !call.reduction().dependsOnOrder())
                ? atRead(isolated(regrouped(aggregate, input.plan, keys, input.waiting)))
                : atRead(original.withInput(stored(input, Expressions.columns(original.expressions()))));
    }

    /** Stores the aggregate under the given keys, which include its own, and reads it from there. The source is its input as a query would spell it. */
    private Plan regrouped(
            Plan.Aggregate aggregate, Plan source, Map<Column, Expression> keys, List<Expression> conditions) {
        StoredGroups stored =
                new GroupCompiler(new Plan.Aggregate(aggregate.input(), keys, aggregate.calls()), stages).compile();
        groups.add(new StoredGroups(source, stored.scan(), stored.keys(), stored.calls(), stored.rowCount()));
        Map<Column, Column> names =
                Maps.zip(List.copyOf(keys.keySet()), List.copyOf(stored.keys().keySet()));
        Map<Column, Expression> wanted = new LinkedHashMap<>();
        aggregate.keys().keySet().forEach(key -> wanted.put(key, requireNonNull(names.get(key))));
        Expression filter = Expressions.substitute(Expressions.and(ClockFilters.restate(conditions, keys)), names);
        return new Regroup(stored, stored::onKeys)
                .of(filter, wanted, aggregate.calls())
                .orElseThrow();
    }

    /** A limit is a window that numbers all the rows, and a filter on the number. */
    private Part limit(Plan.Limit limit, Set<Column> needed) {
        List<SortKey> order = limit.input() instanceof Plan.Sort sort ? sort.keys() : List.of();
        Plan rows = limit.input() instanceof Plan.Sort sort ? sort.input() : limit.input();
        Plan numbered = Plans.limitEach(rows, List.of(), order, limit.count(), limit.offset());
        return visit(numbered, needed);
    }

    private Part window(Plan.Windowed original, Set<Column> needed) {
        List<SortKey> sort = original.input() instanceof Plan.Sort sorted ? sorted.keys() : List.of();
        Set<Column> below = andUsed(
                needed,
                Lists.concat(
                        original.expressions(),
                        sort.stream().map(SortKey::expression).toList()));
        Part input = visit(original.input() instanceof Plan.Sort sorted ? sorted.input() : original.input(), below);
        // A condition on the partitions' keys keeps or drops whole partitions.
        List<Expression> keys = WindowCompiler.keys(original);
        if (input.atRead
                || !keys.containsAll(Expressions.columns(input.waiting))
                || original.expressions().stream().anyMatch(ClockFilters::usesClock)) {
            Plan rows = input.plan instanceof Plan.Arrival arrival && !input.atRead
                    ? arrival.withInput(stored(input.with(arrival.input()), below))
                    : stored(input, below);
            return atRead(original.withInput(sort.isEmpty() ? rows : new Plan.Sort(rows, sort)));
        }
        Plan.Windowed window = (Plan.Windowed) original.withInput(input.plan);
        List<Column> wanted = window.columns().stream()
                .filter(input.andWaiting(needed)::contains)
                .toList();
        Long bound = bounds.get(original);
        Stage stage = new WindowCompiler(stages)
                .compile(window, sort, wanted, bound == null ? OptionalLong.empty() : OptionalLong.of(bound));
        return input.with(read(stage, wanted));
    }

    private Part whole(Plan plan, Set<Column> needed) {
        if (ClockFilters.usesClock(plan)) {
            return atRead(plan);
        }
        Column place = new Column("place", Types.INT64);
        List<Column> wanted = plan.columns().stream().filter(needed::contains).toList();
        Plan rows = Plans.numbered(Plans.select(plan, wanted), place, List.copyOf(wanted), List.of());
        return pure(read(new WholeStage(stages.table(rows.columns()), rows), wanted));
    }
}
