package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.engine.memory.RowEvaluator;
import dev.freshet.incremental.ChangeRules;
import dev.freshet.incremental.Evaluator;
import dev.freshet.incremental.RunningSums;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.TransactionEvaluator;
import dev.freshet.view.managed.ViewRead;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A small view's rows at one moment.
 *
 * @param rows are null if there are too many, or if they could not be read
 * @param groups are those of the view's one stage, if later changes can be added to them
 */
record ResidentRows(
        Moment moment, @Nullable Block rows, @Nullable Block groups) {
    static final int MAX_ROWS = 2048;

    /** @param versions are those of all that lies under a lagging view, and none for a Fresh one */
    record Moment(CompiledView view, Checkpoint checkpoint, Map<Long, TableVersion> versions) {
        static Moment of(ViewRead read, State state) {
            Map<Long, TableVersion> versions = new HashMap<>();
            if (read.route() != ViewRead.Route.FRESH) {
                read.view().fromTheBottom().forEach(each -> versions.putAll(each.versions(state)));
            }
            return new Moment(read.view(), requireNonNull(read.lag().checkpoint()), versions);
        }

        /** Whether both are Fresh or both lag, on the same storage. */
        private boolean isLike(Moment other) {
            return view.equals(other.view)
                    && checkpoint.equals(other.checkpoint)
                    && versions.isEmpty() == other.versions.isEmpty();
        }
    }

    static ResidentRows declined(Moment moment) {
        return new ResidentRows(moment, null, null);
    }

    static ResidentRows read(Moment moment, Plan source, Snapshot snapshot) {
        return new ResidentRows(moment, atMost(MAX_ROWS, source, snapshot), null);
    }

    /** Adds to earlier rows, or else to the stored ones, what has changed since. There is nothing if the view is of another kind. */
    static Optional<ResidentRows> summed(Moment now, Optional<ResidentRows> earlier, Snapshot snapshot) {
        StagedView view = now.view().staged();
        RunningSums sums = RunningSums.of(view).orElse(null);
        List<Plan.Scan> scans = Plans.scans(view.result());
        RowEvaluator result =
                sums == null || scans.size() != 1 || !now.view().below().isEmpty()
                        ? null
                        : RowEvaluator.onTable(view.result(), scans.get(0), sums.stored())
                                .orElse(null);
        if (sums == null || result == null) {
            return Optional.empty();
        }
        Map<Long, TableVersion> since = earlier.map(entry -> entry.moment.versions)
                .orElse(now.checkpoint().sources());
        Block before = earlier.map(ResidentRows::groups)
                .orElseGet(() -> snapshot.transaction().block(sums.stored()));
        Evaluator evaluator = new TransactionEvaluator(snapshot);
        ChangeRules changes = new ChangeRules(
                scan -> evaluator.change(
                        scan,
                        requireNonNull(since.get(scan.tableId())),
                        snapshot.state().version(scan.tableId())),
                evaluator);
        // A group may have both added and removed rows.
        Block differences = atMost(2 * MAX_ROWS, sums.differences(changes), snapshot);
        Block groups = differences == null
                ? null
                : Block.of(Plans.types(sums.stored()), sums.apply(before.rows(), differences.rows()));
        if (groups == null || groups.size() > MAX_ROWS) {
            return Optional.of(declined(now));
        }
        try {
            return Optional.of(new ResidentRows(now, result.run(groups), groups));
        } catch (ArithmeticException outOfRange) {
            return Optional.empty();
        }
    }

    private static @Nullable Block atMost(int count, Plan plan, Snapshot snapshot) {
        Block rows = Plans.isEmpty(plan)
                ? Block.of(Plans.types(plan), List.of())
                : snapshot.transaction().block(new Plan.Limit(plan, count + 1, 0));
        return rows.size() > count ? null : rows;
    }

    /** Whether these are the rows at that moment. A view that was declined stays so until its next refresh. */
    boolean settles(Moment other) {
        return moment.isLike(other) && (rows == null || moment.versions.equals(other.versions));
    }

    /** Whether the state knows all the changes between these groups and that moment. */
    boolean leadsTo(Moment later, State state) {
        return groups != null
                && moment.isLike(later)
                && moment.versions.entrySet().stream().allMatch(seen -> {
                    TableVersion now = state.version(seen.getKey());
                    return seen.getValue().version() <= now.version()
                            && seen.getValue().version() >= now.historyFrom();
                });
    }
}
