package dev.freshet.incremental;

import dev.freshet.catalog.Checkpoint;
import java.util.Collections;
import java.util.function.Function;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import dev.freshet.plan.Plan;
import java.util.Set;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import static java.util.Objects.requireNonNull;
/** The pending changes of one view's stages, each worked out when it is first asked for, and once. */
public final class PendingStages {
    private final StagedView view;
    private final Checkpoint checkpoint;
    private final State now;
    private final Evaluator evaluator;
    private final Function<Plan.Scan, Optional<Pending>> below;
    private final Set<Stage> inlined;
    private final ChangeRules changes;
    private final Map<String, Pending> known = new HashMap<>();

    /**
     * @param below gives the pending change of a stage of another view, and nothing for a table or a view that is current
     * @param readOnce says that one statement will use the last stages' changes, so they need no table of their own
     */
    public PendingStages(StagedView view, Checkpoint checkpoint, State now, Evaluator evaluator, Function<Plan.Scan, Optional<Pending>> below, boolean readOnce) {
        this.view = view;
        this.checkpoint = checkpoint;
        this.now = now;
        this.evaluator = evaluator;
        this.below = below;
        this.changes = new ChangeRules(this::change, evaluator);
        this.inlined = Collections.newSetFromMap(new IdentityHashMap<>());
        if (readOnce && !view.stages().isEmpty()) {
            inlined.add(view.stages().get(view.stages().size() - 1));
        }
    }

    public Pending of(String table) {
        Pending pending = known.get(table);
        if (pending == null) {
            int place = view.stages().stream().map(each -> each.scan().table()).toList().indexOf(table);
            Stage stage = view.stages().get(place);
            pending = stage.pending(changes, checkpoint.stageRows().get(place), inlined.contains(stage) ? evaluator.inline() : evaluator);
            known.put(table, pending);
        }
        return pending;
    }

    private Change change(Plan.Scan scan) {
        if (scan.tableId() == view.id()) {
            return of(scan.table()).change(scan, evaluator);
        }
        TableVersion seen = requireNonNull(checkpoint.sources().get(scan.tableId()));
        TableVersion current = now.version(scan.tableId());
        return below.apply(scan).map(pending -> pending.since(scan, seen, current)).orElseGet(() -> Change.ofTable(scan, seen, current));
    }
}
