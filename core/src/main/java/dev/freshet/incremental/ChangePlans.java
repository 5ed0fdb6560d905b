package dev.freshet.incremental;

import dev.freshet.catalog.TableVersion;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The pending changes of a view and of those under it, planned without a look at any row. Such plans can be kept and run again, by an engine
 * that finds rows by index and passes over whatever meets an empty input.
 */
public final class ChangePlans {
    private ChangePlans() {}

    /**
     * The change of each stage, in the order of the views and of their stages.
     *
     * @param views come after all those that they read
     * @param tables gives the change of a table
     */
    public static List<Pending> of(List<StagedView> views, Function<Plan.Scan, Change> tables) {
        Evaluator evaluator = new Deferring();
        Map<Long, PendingStages> known = new HashMap<>();
        List<Pending> changes = new ArrayList<>();
        for (StagedView view : views) {
            // The rules for small stages read all their rows, which pays only where each statement has a fixed cost.
            List<Long> sizes = Collections.nCopies(view.stages().size(), Long.MAX_VALUE);
            PendingStages.Purpose purpose =
                    known.size() == views.size() - 1 ? PendingStages.Purpose.REFRESH : PendingStages.Purpose.FOLLOW;
            PendingStages stages = new PendingStages(view, sizes, evaluator, purpose, scan -> {
                PendingStages below = known.get(scan.tableId());
                return below == null
                        ? tables.apply(scan)
                        : below.of(scan.table()).change(scan, evaluator);
            });
            view.stages().forEach(stage -> changes.add(stages.of(stage.scan().table())));
            known.put(view.id(), stages);
        }
        return changes;
    }

    /** Leaves each part that is used again to be evaluated once by the engine. */
    private static final class Deferring implements Evaluator {
        @Override
        public Plan materialize(Plan plan) {
            return Plans.shared(plan);
        }

        @Override
        public boolean prunesByRanges() {
            return false;
        }

        @Override
        public List<List<@Nullable Object>> probe(Plan plan) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Change change(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
            throw new UnsupportedOperationException();
        }
    }
}
