package dev.freshet.view;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.plan.Plans;

/** A backup holds nothing of other systems, which may have moved on since. This readies the views that keep something there. */
public final class RestoredViews {
    private RestoredViews() {}

    public static State prepare(State saved) {
        State state = saved;
        for (Definition definition : Plans.<Definition>concat(
                saved.schema().definitions(), saved.schema().detached())) {
            if (definition instanceof ViewDefinition view) {
                // Its stages may be gone, or still in use by the database that was backed up.
                state = ClusterStages.of(saved, view.id()).isPresent()
                        ? state.withMarks(view.id(), null).withCheckpoint(view.id(), null)
                        : LakeTarget.markRestored(state, view);
            }
        }
        return state;
    }
}
