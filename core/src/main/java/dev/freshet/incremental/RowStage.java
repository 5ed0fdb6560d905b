package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import java.util.List;

/**
 * Rows that end in no keyed operator. They are stored with the identities of the rows that they come from, and removed by
 * them, which is far quicker than comparing values and keeps duplicates apart.
 */
record RowStage(Plan.Scan scan, Plan build, List<Column> identity) implements Stage {
    @Override
    public String describe() {
        return "rows, added and removed by the identity of their source rows";
    }

    @Override
    public Pending pending(ChangeRules changes, Use use, Evaluator evaluator) {
        Change change = changes.of(build);
        Change once = change.isMixed() || use.feedsAnother() ? change.withDelta(evaluator::share) : change;
        return Pending.of(this, identity, once.removed(), once.added());
    }
}
