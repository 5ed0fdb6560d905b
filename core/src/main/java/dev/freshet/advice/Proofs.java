package dev.freshet.advice;

import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.view.managed.ViewCompiler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Compiles views, advised or existing, so that the real matcher can say which queries they answer. */
final class Proofs {
    /** No definition has this id. */
    private static final long NEW_VIEW = Long.MAX_VALUE;

    private record Existing(StagedView view, List<Long> stageRows) {
        /** A view that is not built yet is taken to be small. */
        double rowsRead(Plan answer) {
            return stageRows.size() != view.stages().size()
                    ? 0
                    : view.readBy(answer).stream()
                            .mapToDouble(stage -> stageRows.get(view.stages().indexOf(stage)))
                            .sum();
        }
    }

    private final Study study;
    private final ViewCompiler compiler;
    private final Map<Long, List<Existing>> existing = new HashMap<>();

    Proofs(Study study, ViewCompiler compiler) {
        this.study = study;
        this.compiler = compiler;
    }

    /** The stages that CREATE would give the query, unless it would refuse it. */
    Optional<StagedView> compile(Supplier<String> query) {
        return study.attempt(() -> {
            Plan plan = study.plan(query.get());
            ColumnDefinition.requireDistinct(
                    plan.columns().stream().map(Column::name).toList(), Position.NONE);
            ViewCompiler.requireRepeatable("The view", plan);
            return StagedView.compile(NEW_VIEW, plan, table -> Optional.empty());
        });
    }

    boolean serves(Candidate candidate) {
        return compile(() -> ViewText.query(candidate))
                .flatMap(view ->
                        study.attempt(() -> candidate.demands().stream().allMatch(each -> each.isServedBy(view))))
                .orElse(false);
    }

    /** Whether each probe is answered by some view on the table that is much smaller than it. */
    boolean areServedAlready(List<Probe> probes, TableDefinition table) {
        List<Existing> views = existing.computeIfAbsent(table.id(), id -> viewsOn(table));
        // An advised view may have come out larger than its estimate, and must not be advised again for that.
        double limit = 2 * Candidate.MAX_SHARE * (double) study.rows(table);
        return study.attempt(() -> probes.stream()
                        .allMatch(probe -> views.stream()
                                .anyMatch(each -> probe.answer(each.view)
                                        .filter(found -> each.rowsRead(found.plan()) <= limit)
                                        .isPresent())))
                .orElse(false);
    }

    /** Compiling a view on a remote table would reach its host. */
    private List<Existing> viewsOn(TableDefinition table) {
        Schema schema = study.state().schema();
        return schema.managedViewsOn(table.name()).stream()
                .filter(view -> !schema.readsRemote(view))
                .flatMap(view -> study
                        .apart(own -> new Existing(
                                compiler.compile(own.schema().holds(view) ? view : gone(), own)
                                        .staged(),
                                own.state()
                                        .checkpoint(view.id())
                                        .map(Checkpoint::stageRows)
                                        .orElse(List.of())))
                        .stream())
                .toList();
    }

    private static ManagedView gone() {
        throw new QueryException(UNKNOWN_TABLE, "The view has been dropped or changed");
    }
}
