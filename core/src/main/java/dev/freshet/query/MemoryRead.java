package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.operator.Meter;
import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.operator.Run;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.memory.Effort;
import dev.freshet.storage.memory.ResidentTable;
import dev.freshet.storage.memory.SnapshotInputs;
import dev.freshet.storage.memory.TableRows;
import dev.freshet.view.managed.ViewRead;
import dev.freshet.view.memory.ResidentViews;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a SELECT on views in the memory engine. Nothing goes out until the whole result is there, so DuckDB can still take over. */
record MemoryRead(Snapshot snapshot, StatementSources sources, ResidentViews residents) {
    private static final long MAX_SCANNED_ROWS = 5_000_000;
    private static final long MAX_HELD_ROWS = 250_000;

    /** Asking DuckDB for an expression takes as long as it would take to read so many stored rows itself. */
    private static final long ROWS_FOR_A_DELEGATION = 20_000;

    /** The result's rows, and the extra row of WITH TOTALS if it has one. The plans are those that gave them. */
    record Answer(Batch rows, @Nullable Batch totals, boolean hasDelegated, List<Plan> plans) {
        String engine() {
            return hasDelegated ? "memory, with DuckDB for an expression" : "memory";
        }
    }

    /** Declines unless the plans read a view, and the memory engine can give just what DuckDB would. */
    Answer run(Analyzer.Result plans, @Nullable Meter meter) {
        Collection<StatementSources.StageUse> stages = sources.stages().values();
        boolean lags = stages.stream().anyMatch(use -> use.read().route() == ViewRead.Route.HYBRID);
        boolean isLarge = stages.stream()
                .anyMatch(use -> requireNonNull(use.read().lag().checkpoint()).stageRows().stream()
                        .anyMatch(rows -> rows > ROWS_FOR_A_DELEGATION));
        Run.Limits limits = new Run.Limits(MAX_SCANNED_ROWS, MAX_HELD_ROWS, lags ? 3 : isLarge ? 1 : 0);
        Run run = new Run(new SnapshotInputs(snapshot, this::table), limits, snapshot.cancellation());
        Program program = new Program(meter);
        List<Plan> ready = Stream.concat(Stream.of(plans.rows()), Stream.ofNullable(plans.totals()))
                .map(this::prepared)
                .toList();
        Batch rows = program.run(ready.get(0), run);
        return new Answer(rows, ready.size() == 1 ? null : program.run(ready.get(1), run), run.hasDelegated(), ready);
    }

    /** A table is held with only the columns in use, so a plan that scans one is pruned. */
    private Plan prepared(Plan plan) {
        Plans.types(plan).forEach(LongForm::of);
        return Plans.scans(plan).stream().allMatch(scan -> sources.stages().containsKey(scan.table()))
                ? plan
                : PruneColumns.copy(plan);
    }

    /** Has DuckDB compute the few groups that the view cannot give. */
    private MemoryTable fetch(Plan.Scan scan) {
        Transaction transaction = snapshot.transaction();
        List<Batch> parts = new ArrayList<>();
        transaction.scan(transaction.virtualTables().bind(sources.bind(scan)), batch -> {
            parts.add(batch);
            if (parts.stream().mapToLong(Batch::size).sum() > MAX_HELD_ROWS) {
                throw new Declined("it needs more than " + MAX_HELD_ROWS + " groups from a table");
            }
        });
        return MemoryTable.of(
                List.copyOf(scan.stored().values()),
                Batch.concat(parts, scan.stored().size()));
    }

    private MemoryTable table(Plan.Scan scan) {
        StatementSources.StageUse use = sources.stages().get(scan.table());
        if (use != null) {
            return residents.stage(snapshot, use.read(), use.table());
        }
        if (sources.isFetched(scan)) {
            return fetch(scan);
        }
        if (snapshot.schema().find(scan.tableId()).orElse(null) instanceof TableDefinition table
                && table.storedName().equals(scan.table())) {
            if (snapshot.state().version(table.id()).rows() > Effort.MAX_SCANNED_ROWS) {
                throw new Declined("it reads a table of more than " + Effort.MAX_SCANNED_ROWS + " rows");
            }
            return new TableRows(snapshot, ResidentTable.of(snapshot, table));
        }
        throw new Declined("it reads rows that only DuckDB has");
    }
}
