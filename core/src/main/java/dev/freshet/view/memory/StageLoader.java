package dev.freshet.view.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.incremental.Evaluator;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.view.managed.Lag;
import dev.freshet.view.managed.ViewReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** Reads a view's stages into memory, from one snapshot. */
record StageLoader(Snapshot snapshot, ViewLayout layout, MemoryBudget budget) {
    /** The stages as they are stored. Those of a stack may stand for different versions, so they come with their pending changes. */
    ViewVersion stored(List<ViewLayout.Part> parts) {
        State state = snapshot.state();
        if (layout.isRemote || (layout.isStack() && Lag.of(layout.view, state).needsRefresh())) {
            return current(parts, Integer.MAX_VALUE);
        }
        Map<String, Arrangement> stages = new HashMap<>();
        for (ViewLayout.Part part : parts) {
            Plan.Scan scan = part.heldColumns();
            Arrangement rows = budget.load(
                    scan, part.storedRows(state), sink -> snapshot.transaction().scan(scan, sink));
            if (rows.size() != part.storedRows(state)) {
                throw new Declined("a stage has other rows than its checkpoint counts");
            }
            stages.put(part.table(), rows);
        }
        Map<Long, TableVersion> seen =
                state.checkpoint(layout.view.id()).orElseThrow().sources();
        return version(layout.isStack() ? state::version : id -> requireNonNull(seen.get(id)), stages);
    }

    /** The stages as of the snapshot, with DuckDB working out their pending changes. One with more than so many rows is declined. */
    ViewVersion current(List<ViewLayout.Part> parts, int maxRows) {
        ViewReader reader = new ViewReader(snapshot, snapshot.clock().instant());
        Map<String, Arrangement> stages = new HashMap<>();
        for (ViewLayout.Part part : parts) {
            Plan.Scan scan = part.heldColumns();
            Plan plan = reader.after(part.owner(), scan);
            stages.put(
                    part.table(),
                    budget.load(scan, part.storedRows(snapshot.state()), sink -> read(plan, maxRows, sink)));
        }
        return version(snapshot.state()::version, stages);
    }

    /** The rest of a result is read and dropped once it is declined, since giving up in mid-stream would end the snapshot. */
    private void read(Plan plan, int maxRows, Consumer<Batch> sink) {
        List<Declined> declined = new ArrayList<>();
        AtomicLong rows = new AtomicLong();
        snapshot.transaction()
                .query(
                        Evaluator.withAColumn(
                                maxRows == Integer.MAX_VALUE ? plan : new Plan.Limit(plan, maxRows + 1L, 0)),
                        block -> {
                            try {
                                if (rows.addAndGet(block.size()) > maxRows) {
                                    throw new Declined("the view has outgrown what a statement loads");
                                } else if (declined.isEmpty()) {
                                    sink.accept(BlockConversion.toBatch(block)
                                            .derive(plan.columns().size(), Batch::column)
                                            .computed());
                                }
                            } catch (Declined | ArithmeticException failure) {
                                declined.add(failure instanceof Declined reason ? reason : Declined.outOfRange());
                            }
                        });
        if (!declined.isEmpty()) {
            throw declined.get(0);
        }
    }

    private ViewVersion version(LongFunction<TableVersion> versions, Map<String, Arrangement> stages) {
        return new ViewVersion(
                layout.versions(versions),
                stages,
                layout.canAdvance && stages.size() == layout.parts.size(),
                layout.isRemote ? snapshot.state().checkpoint(layout.view.id()).orElseThrow() : null);
    }
}
