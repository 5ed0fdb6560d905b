package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The rows of windows. A partition that a change touches is recomputed.
 *
 * @param keys are the columns by which all the windows are partitioned
 *
 * @param body gives the stored rows from any whole partitions of the input
 */
record WindowStage(Plan.Scan scan, Plan input, List<Column> keys, List<Column> identity, UnaryOperator<Plan> body)
        implements Stage {
    @Override
    public Plan build() {
        return body.apply(input);
    }

    @Override
    public List<Column> order() {
        return keys;
    }

    @Override
    public String describe() {
        return keys.isEmpty()
                ? "a window over all the rows, recomputed when they change"
                : "the rows of each partition: a touched partition is recomputed";
    }

    @Override
    public Pending pending(ChangeRules changes, Use use, Evaluator evaluator) {
        Change change = changes.of(input);
        Plan touched = evaluator.materialize(keysOf(change.delta(), keys));
        return Plans.isEmpty(touched)
                ? Pending.none(this)
                : Pending.of(
                        this,
                        keys,
                        touched,
                        evaluator.share(
                                body.apply(PushKeys.touchedOnly(change.after(), keys, touched, keys, evaluator))));
    }

    /** The distinct keys. Without keys, one row if there is any. */
    static Plan keysOf(Plan rows, List<Column> keys) {
        if (Plans.isEmpty(rows)) {
            return Plans.empty(keys);
        }
        return keys.isEmpty()
                ? new Plan.Limit(Plans.select(rows, keys), 1, 0)
                : Plans.distinct(Plans.select(rows, keys));
    }
}
