package dev.freshet.view.managed;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.incremental.Estimate;
import java.util.HashMap;
import java.util.Map;

/** Estimates for views that are built and whose history is whole, in one state. */
public final class Costs {
    private final State state;
    private final Map<Long, Estimate> known = new HashMap<>();

    /** The estimate includes the pending changes of the views below. */
    public static Estimate of(CompiledView view, State state) {
        Costs costs = new Costs(state);
        view.fromTheBottom().forEach(costs::estimate);
        Estimate own = requireNonNull(costs.known.remove(view.id()));
        return own.after(
                costs.known.values().stream().mapToDouble(Estimate::change).sum());
    }

    private Costs(State state) {
        this.state = state;
    }

    private void estimate(CompiledView view) {
        Checkpoint checkpoint = state.checkpoint(view.id()).orElseThrow();
        known.put(view.id(), Estimate.of(view.staged(), checkpoint.stageRows(), id -> {
            TableVersion now = state.version(id);
            TableVersion seen = requireNonNull(checkpoint.sources().get(id));
            double pending = known.containsKey(id) ? known.get(id).changedResultRows() : 0;
            return Estimate.Flow.of(
                    (double) now.rows(),
                    (double) now.changesSince(seen) + pending,
                    pending > 0 || now.removed() > seen.removed());
        }));
    }
}
