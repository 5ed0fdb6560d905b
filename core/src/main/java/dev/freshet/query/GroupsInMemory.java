package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.ViewMatcher;
import dev.freshet.view.managed.ViewRead;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Has the memory engine compute the aggregates on views in a query that it cannot run as a whole. DuckDB then gets their few rows, and
 * need not work out the views' pending changes.
 */
final class GroupsInMemory {
    /** DuckDB is as quick with a stage that is current, or with one that has more rows than this. */
    private static final long MAX_STAGE_ROWS = 250_000;

    private static final int MAX_GROUPS = 10_000;

    private final MemoryRead memory;
    private final IdentityHashMap<Plan, Plan> done = new IdentityHashMap<>();

    private GroupsInMemory(MemoryRead memory) {
        this.memory = memory;
    }

    /** A plan with the same rows, which is the same plan if memory is of no help. */
    static Plan of(Plan plan, MemoryRead memory) {
        return memory.sources().stages().values().stream().anyMatch(GroupsInMemory::isSmallAndLags)
                ? new GroupsInMemory(memory).visit(plan)
                : plan;
    }

    private static boolean isSmallAndLags(StatementSources.StageUse use) {
        return use.read().route() == ViewRead.Route.HYBRID
                && requireNonNull(use.read().lag().checkpoint()).stageRows().stream()
                        .allMatch(rows -> rows <= MAX_STAGE_ROWS);
    }

    /** A node that occurs twice must stay one object, or a shared one would be evaluated twice. */
    private Plan visit(Plan plan) {
        Plan result = done.get(plan);
        if (result == null) {
            result = computed(plan).orElseGet(() -> Plans.mapBelow(plan, this::visit));
            done.put(plan, result);
        }
        return result;
    }

    private Optional<Plan> computed(Plan plan) {
        if (!(plan instanceof Plan.Aggregate)
                || Plans.has(plan, Plan.Shared.class)
                || !ViewMatcher.isRepeatable(plan)
                || Plans.scans(plan).stream()
                        .flatMap(scan ->
                                Stream.ofNullable(memory.sources().stages().get(scan.table())))
                        .noneMatch(GroupsInMemory::isSmallAndLags)) {
            return Optional.empty();
        }
        try {
            Batch groups = memory.run(new Analyzer.Result(plan, null), null).rows();
            return groups.size() > MAX_GROUPS || plan.columns().isEmpty()
                    ? Optional.empty()
                    : Optional.of(memory.snapshot().transaction().planOf(groups, plan.columns()));
        } catch (Declined declined) {
            return Optional.empty();
        }
    }
}
