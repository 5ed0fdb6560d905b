package dev.freshet.view.managed;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.ObjectSettings;
import dev.freshet.incremental.StageReuse;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Takes a managed view's stored stages over to its changed query, under the view's lock. */
public final class StageTransfer {
    private final CompiledView before;
    private final CompiledView after;
    private final Lag lag;
    private final StageReuse reuse;

    /** The state is the one in which the view had its old query. */
    public StageTransfer(CompiledView before, State state, CompiledView after) {
        this.before = before;
        this.after = after;
        this.lag = Lag.of(before, state);
        this.reuse = new StageReuse(before.staged(), after.staged());
    }

    private boolean hasLocalStages() {
        return lag.checkpoint() != null
                && Stream.of(before, after).allMatch(each -> each.view().executor() == ObjectSettings.Executor.LOCAL);
    }

    /** Whether only what runs at each read has changed, provided that the same holds for the views below. */
    public boolean isInPlace() {
        return hasLocalStages()
                && reuse.findsAllInPlace()
                && before.sources().keySet().equals(after.sources().keySet())
                && requireNonNull(lag.checkpoint())
                        .exposed()
                        .equals(after.exposed().stream()
                                .map(after.staged().stages()::indexOf)
                                .toList());
    }

    /** Whether some stage need not be built again, once the old ones are current. */
    public boolean savesWork() {
        return hasLocalStages() && lag.kind() != Lag.Kind.NEEDS_REBUILD && reuse.findsAny();
    }

    /** All the stages of a view reflect the same versions, so old ones can stand beside new ones only if they are current. */
    public boolean isCurrent() {
        return !lag.needsRefresh();
    }

    /** Whether the same stages give the same rows as before. */
    public boolean keepsResult() {
        return Fingerprint.of(before.staged().result())
                        .equals(Fingerprint.of(after.staged().result()))
                && before.view().columnNames().equals(after.view().columnNames());
    }

    /** Keeps the stages as they are, however far they lag. A result that differs gets a version of its own, by which a stream's receipt tells them apart. */
    public void adopt(Write write) {
        write.requireLocked(after.view());
        Checkpoint checkpoint = requireNonNull(lag.checkpoint()).withFingerprint(after.fingerprint());
        TableVersion version = write.state().version(after.id());
        TableVersion next = keepsResult() ? version : version.next(0, 0, true, write.now());
        write.change(state -> state.withCheckpoint(after.id(), checkpoint).withVersion(after.id(), next));
    }

    /**
     * Writes all the stages anew, from the old ones where it can. The views below must be current.
     *
     * @param sameSources says that no view below has another query now
     */
    public void rewrite(Write write, boolean sameSources) {
        Map<String, Plan> known = new HashMap<>();
        if (sameSources && hasLocalStages() && isCurrent()) {
            after.staged()
                    .stages()
                    .forEach(stage -> reuse.rows(stage)
                            .ifPresent(rows -> known.put(
                                    stage.scan().table(), write.transaction().materialize(rows))));
        }
        RefreshLog.Attempt attempt =
                new RefreshLog.Attempt(after.view().name(), write.clock().instant());
        int stages = after.staged().stages().size();
        Lag now = Lag.of(after, write.state());
        attempt.chose(
                new RefreshChoice(
                        known.size() == stages ? RefreshChoice.Strategy.INCREMENTAL : RefreshChoice.Strategy.FULL,
                        "the query was changed; %d of %d stages were kept".formatted(known.size(), stages),
                        now),
                after,
                write.state());
        StageWriter writer = new StageWriter(write, after);
        writer.rebuild(false, stage -> known.getOrDefault(stage.scan().table(), stage.build()), attempt.start());
        boolean readsSources = after.staged().stages().stream()
                .anyMatch(stage -> !known.containsKey(stage.scan().table())
                        && Plans.scans(stage.build()).stream().anyMatch(scan -> scan.tableId() != after.id()));
        attempt.record(write, readsSources ? now.sourceRows() : 0, writer.writtenRows(), "");
    }
}
