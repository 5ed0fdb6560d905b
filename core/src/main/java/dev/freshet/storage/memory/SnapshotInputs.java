package dev.freshet.storage.memory;

import dev.freshet.block.Block;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.operator.Run;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The inputs of a plan that runs in memory for a snapshot. An expression that the memory engine lacks goes to DuckDB. */
public record SnapshotInputs(Snapshot snapshot, Function<Plan.Scan, MemoryTable> tables) implements Run.Inputs {
    @Override
    public MemoryTable table(Plan.Scan scan) {
        return tables.apply(scan);
    }

    @Override
    public Batch file(Plan.FileScan scan) {
        return BlockConversion.toBatch(BlockSpool.held(scan).orElseThrow(() -> new Declined("it reads a file")));
    }

    /** This takes a transaction of its own, since a failure would end the snapshot's. */
    @Override
    public Optional<LongVector> delegate(Expression expression, List<Column> columns, Batch rows) {
        try (Snapshot own = snapshot.store().read(snapshot.cancellation())) {
            Plan values = new Plan.Project(
                    own.transaction().planOf(rows, columns),
                    Map.of(new Column("value", expression.type()), expression));
            // The driver copies a whole chunk onto the heap, so it is DuckDB that must leave long strings out.
            int maxBytes = StringCodes.MAX_BATCH_BYTES / Math.max(1, rows.size());
            Block found = own.transaction().block(Plans.withShortStrings(values, maxBytes));
            return found.size() == rows.size()
                    ? Optional.of(BlockConversion.toBatch(found).column(0))
                    : Optional.empty();
        } catch (QueryException failure) {
            snapshot.cancellation().check();
            return Optional.empty();
        }
    }
}
