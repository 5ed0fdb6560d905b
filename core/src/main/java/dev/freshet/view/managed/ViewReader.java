package dev.freshet.view.managed;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.State;
import dev.freshet.incremental.ClockFilters;
import dev.freshet.incremental.Evaluator;
import dev.freshet.incremental.Pending;
import dev.freshet.incremental.PendingStages;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.table.Consumers;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans one statement's reads of managed views. It works out each pending change once, and writes nothing that lasts. */
public final class ViewReader {
    private final Snapshot snapshot;
    private final Instant now;
    private final Evaluator evaluator;
    private final Map<Long, PendingStages> changes = new HashMap<>();
    private final Map<String, Pending> rebuilt = new HashMap<>();
    private State state;

    public ViewReader(Snapshot snapshot, Instant now) {
        this.snapshot = snapshot;
        this.now = now;
        this.evaluator = new TransactionEvaluator(snapshot);
        this.state = snapshot.state();
    }

    /** The view's columns from its storage, or nothing if its query is to be run. */
    public Optional<Plan> plan(ViewRead read) {
        return read.route() == ViewRead.Route.LIVE
                ? Optional.empty()
                : Optional.of(on(read, read.view().staged().result()));
    }

    /** A plan on the view's stages, as the read sees them: stored - removed + added, if it is Hybrid. */
    public Plan on(ViewRead read, Plan plan) {
        Plan timed = timed(read.view(), plan);
        return read.route() == ViewRead.Route.HYBRID ? after(read.view(), timed) : timed;
    }

    /** The plan with the statement's time in the filters on the clock. This runs nothing. */
    public Plan timed(CompiledView view, Plan plan) {
        return view.usesClock() ? ClockFilters.at(plan, now) : plan;
    }

    /** The plan with the pending changes applied to the stages that it scans. Parts of those may be evaluated now. */
    public Plan after(CompiledView view, Plan plan) {
        return Plans.replaceScans(
                plan,
                scan -> pending(view, scan).map(pending -> pending.after(scan)).orElse(scan));
    }

    /** The pending change of a stage of the view, or of one below it. A table has none. */
    public Optional<Pending> pending(CompiledView reader, Plan.Scan scan) {
        // A statement that writes may read a view again after it has changed the view's tables.
        if (!snapshot.state().equals(state)) {
            state = snapshot.state();
            changes.clear();
            rebuilt.clear();
        }
        return Stream.concat(Stream.of(reader), reader.below().stream())
                .filter(view -> view.id() == scan.tableId())
                .findFirst()
                .map(view -> pending(view, scan.table()));
    }

    private Pending pending(CompiledView view, String table) {
        PendingStages stages = changes.get(view.id());
        if (stages == null) {
            Lag lag = Lag.of(view, state);
            if (lag.kind() == Lag.Kind.NEEDS_REBUILD) {
                return rebuilt(view, table);
            }
            // After a compaction the rules would find moved rows, which no refresh is due to store.
            if (lag.kind() == Lag.Kind.CURRENT) {
                return Pending.none(view.staged().find(table).orElseThrow());
            }
            boolean readOnce = !view.usesClock() && !new Consumers(state, view.view()).wantRemovedRows();
            stages = new PendingStages(
                    view.staged(),
                    requireNonNull(lag.checkpoint()),
                    state,
                    evaluator,
                    scan -> pending(view, scan),
                    readOnce ? PendingStages.Purpose.READ : PendingStages.Purpose.FOLLOW);
            changes.put(view.id(), stages);
        }
        return stages.of(table);
    }

    /** Behind a cut, the change is that all rows give way. A stream on the view still needs it. */
    private Pending rebuilt(CompiledView view, String table) {
        Pending pending = rebuilt.get(table);
        if (pending == null) {
            Stage stage = view.staged().find(table).orElseThrow();
            pending = Pending.replacing(stage, evaluator.materialize(after(view, stage.build())));
            rebuilt.put(table, pending);
        }
        return pending;
    }

    public Evaluator evaluator() {
        return evaluator;
    }
}
