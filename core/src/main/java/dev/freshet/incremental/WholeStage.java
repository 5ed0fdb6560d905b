package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;

/** The result of an operator with a subquery that cannot become a join. It is recomputed when anything under it changes. */
record WholeStage(Plan.Scan scan, Plan build) implements Stage {
    /** The values, and a number that tells equal rows apart. */
    @Override
    public List<Column> identity() {
        return scan.columns();
    }

    @Override
    public String describe() {
        return "a correlated subquery that is no join, recomputed when its input changes";
    }

    @Override
    public Pending pending(ChangeRules changes, Use use, Evaluator evaluator) {
        return Plans.scans(build).stream().allMatch(source -> changes.of(source).isEmpty())
                ? Pending.none(this)
                : Pending.replacing(
                        this,
                        evaluator.share(Plans.replaceScans(
                                build, source -> changes.of(source).after())));
    }
}
