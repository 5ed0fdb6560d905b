package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;

/**
 * A stage's pending change: the stored rows whose keys occur in {@code touched} give way to {@code added}.
 *
 * @param after is the stage with the change applied, in the form that is quickest to read
 * @param rereadRows counts the unchanged source rows that must be read again
 */
public record Pending(Plan.Scan stored, List<Column> keys, Plan touched, Plan added, Plan after, long rereadRows) {
    static Pending of(Plan.Scan stored, List<Column> keys, Plan touched, Plan added, long rereadRows) {
        Plan kept = Plans.matching(Plan.Join.Kind.ANTI, stored, keys, touched, keys);
        return new Pending(
                stored, keys, touched, added, Plans.union(stored.columns(), List.of(kept, added)), rereadRows);
    }

    static Pending none(Plan.Scan stored) {
        return of(stored, List.of(), Plans.empty(List.of()), Plans.empty(stored.columns()), 0);
    }

    Pending readAs(Plan quicker) {
        return new Pending(stored, keys, touched, added, quicker, rereadRows);
    }

    /** The change as the next stage sees it. Old rows come from storage and are never recomputed. */
    Change change() {
        return new Change(
                Plans.matching(Plan.Join.Kind.ANTI, stored, keys, touched, keys),
                Plans.matching(Plan.Join.Kind.SEMI, stored, keys, touched, keys),
                Plans.select(added, stored.columns()));
    }
}
