package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The pending changes of one view's stages, each worked out when it is first asked for, and once. */
public final class PendingStages {
    /** Up to this many groups, picking the first ones or their extremes anew is quicker than finding out whether that is needed. */
    private static final long FEW_GROUPS = 20_000;

    /** What will be done with the last stage's change. */
    public enum Purpose {
        REFRESH,
        /** One statement reads the change, so the change needs no table of its own. */
        READ,
        /** Other views or streams build on it. */
        FOLLOW
    }

    private final StagedView view;
    private final List<Long> stageRows;
    private final Evaluator evaluator;
    private final Function<Plan.Scan, Change> sources;
    private final Purpose purpose;
    private final ChangeRules changes;
    private final Map<String, Pending> known = new HashMap<>();

    /** The function gives the pending change of a stage of another view, and nothing for a table or a view that is current. */
    public PendingStages(
            StagedView view,
            Checkpoint checkpoint,
            State now,
            Evaluator evaluator,
            Function<Plan.Scan, Optional<Pending>> below,
            Purpose purpose) {
        this(view, checkpoint.stageRows(), evaluator, purpose, scan -> {
            TableVersion seen = requireNonNull(checkpoint.sources().get(scan.tableId()));
            TableVersion current = now.version(scan.tableId());
            return below.apply(scan)
                    .map(pending -> pending.since(scan, seen, current))
                    .orElseGet(() -> evaluator.change(scan, seen, current));
        });
    }

    /** The function gives the change of a table, or of a stage of another view. */
    PendingStages(
            StagedView view,
            List<Long> stageRows,
            Evaluator evaluator,
            Purpose purpose,
            Function<Plan.Scan, Change> sources) {
        this.view = view;
        this.stageRows = stageRows;
        this.evaluator = evaluator;
        this.sources = sources;
        this.purpose = purpose;
        this.changes = new ChangeRules(this::change, evaluator);
    }

    public Pending of(String table) {
        Pending pending = known.get(table);
        if (pending == null) {
            pending = workOut(place(table));
            known.put(table, pending);
        }
        return pending;
    }

    private int place(String table) {
        return view.stages().stream().map(each -> each.scan().table()).toList().indexOf(table);
    }

    private Pending workOut(int place) {
        Stage stage = view.stages().get(place);
        boolean isLast = place == view.stages().size() - 1;
        Evaluator own = isLast && purpose == Purpose.READ ? evaluator.inline() : evaluator;
        if (!isSummaryOfFewGroups(stage)) {
            boolean feedsAnother = isLast
                    ? purpose == Purpose.FOLLOW
                    : place < view.stages().size() - 2
                            || !isSummaryOfFewGroups(view.stages().get(place + 1));
            return stage.pending(changes, new Stage.Use(stageRows.get(place), feedsAnother), own);
        }
        Plan.Scan groups = Plans.scans(stage.build()).get(0);
        Pending input = of(groups.table());
        Plan rows = Plans.replaceScans(stage.build(), input::after);
        return input.isEmpty()
                ? Pending.none(stage)
                : Pending.replacing(stage, isLast && purpose == Purpose.REFRESH ? rows : own.share(rows));
    }

    private boolean isSummaryOfFewGroups(Stage stage) {
        boolean spansAll = stage instanceof TopStage top
                ? top.window().keys().isEmpty()
                : stage instanceof AggregateStage totals && totals.keys().isEmpty() && !totals.onlySubtracts();
        if (!spansAll) {
            return false;
        }
        List<Plan.Scan> scans = Plans.scans(stage.build());
        return scans.size() == 1
                && scans.get(0).tableId() == view.id()
                && stageRows.get(place(scans.get(0).table())) <= FEW_GROUPS;
    }

    private Change change(Plan.Scan scan) {
        return scan.tableId() == view.id() ? of(scan.table()).change(scan, evaluator) : sources.apply(scan);
    }
}
