package dev.freshet.incremental;

import dev.freshet.collect.Lists;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;

/**
 * The first few rows of each partition, as for top-N, LIMIT BY and FINAL. Added rows merge with the stored ones. Only a
 * partition that lost a stored row is read again.
 *
 * @param window has an input whose columns are all stored
 * @param sorted are the columns of the order
 */
record TopStage(WindowStage window, List<Column> sorted) implements Stage {
    @Override
    public Plan.Scan scan() {
        return window.scan();
    }

    @Override
    public Plan build() {
        return window.build();
    }

    @Override
    public List<Column> identity() {
        return window.identity();
    }

    @Override
    public List<Column> order() {
        return window.keys();
    }

    @Override
    public String describe() {
        return "the first rows%s: added rows merge, and the loss of a stored one reads %s again"
                .formatted(
                        window.keys().isEmpty() ? "" : " of each partition",
                        window.keys().isEmpty() ? "the input" : "its partition");
    }

    @Override
    public Pending pending(ChangeRules changes, Use use, Evaluator evaluator) {
        Change lazy = changes.of(window.input());
        Change change = lazy.withDelta(lazy.removes() ? evaluator::materialize : evaluator::share);
        if (change.isEmpty()) {
            return Pending.none(this);
        }
        List<Column> keys = window.keys();
        List<Column> position = Lists.concat(keys, sorted);
        // A removed row that ties with a stored one may be that row.
        Plan lost = evaluator.materialize(WindowStage.keysOf(
                Plans.matching(Plan.Join.Kind.SEMI, scan(), position, change.removed(), position), keys));
        Plan touched = Plans.union(keys, List.of(WindowStage.keysOf(change.added(), keys), lost));
        Plan merged = Plans.union(
                change.columns(),
                List.of(Plans.matching(Plan.Join.Kind.SEMI, scan(), keys, change.added(), keys), change.added()));
        Plan reread = Plans.isEmpty(lost)
                ? Plans.empty(change.columns())
                : PushKeys.touchedOnly(change.after(), keys, lost, keys, evaluator);
        Plan candidates = Plans.union(
                change.columns(), List.of(Plans.matching(Plan.Join.Kind.ANTI, merged, keys, lost, keys), reread));
        return Plans.isEmpty(candidates) && Plans.isEmpty(touched)
                ? Pending.none(this)
                : Pending.of(this, keys, touched, evaluator.share(window.body().apply(candidates)));
    }
}
