package dev.freshet.engine.memory.operator;

import dev.freshet.context.Cancellation;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One evaluation of some plans: where their rows come from, how much work they may take, and what they share. It is for one thread. */
public final class Run {
    /** Where the rows come from. Each method may decline. */
    public interface Inputs {
        MemoryTable table(Plan.Scan scan);

        default Batch file(Plan.FileScan scan) {
            throw new Declined("it reads a file");
        }

        /** Has DuckDB evaluate an expression on rows of the given columns, or gives nothing if it cannot. */
        default Optional<LongVector> delegate(Expression expression, List<Column> columns, Batch rows) {
            return Optional.empty();
        }
    }

    /**
     * Beyond these limits DuckDB is quicker, as it has several threads, and safer, as it can spill.
     *
     * @param scannedRows counts the rows that scans and joins give
     * @param heldRows counts those that are gathered for joins, groups, sorts and results
     * @param delegations counts the batches for which DuckDB evaluates an expression, which take a millisecond or two each
     */
    public record Limits(long scannedRows, long heldRows, int delegations) {}

    private static final int MAX_DELEGATED_ROWS = 1 << 16;

    private final Inputs inputs;
    private final Limits limits;
    private final Cancellation cancellation;
    private final IdentityHashMap<Object, Object> memos = new IdentityHashMap<>();
    private long scanned;
    private long held;
    private int delegations;

    public Run(Inputs inputs, Limits limits, Cancellation cancellation) {
        this.inputs = inputs;
        this.limits = limits;
        this.cancellation = cancellation;
    }

    Inputs inputs() {
        return inputs;
    }

    /** Whether DuckDB has evaluated any expression. */
    public boolean hasDelegated() {
        return delegations > 0;
    }

    LongVector delegate(Expression expression, List<Column> columns, Batch rows, Declined reason) {
        if (++delegations > limits.delegations || rows.size() > MAX_DELEGATED_ROWS) {
            throw reason;
        }
        return inputs.delegate(expression, columns, rows).orElseThrow(() -> reason);
    }

    void scan(long rows) {
        cancellation.check();
        scanned += rows;
        if (scanned > limits.scannedRows) {
            throw new Declined("it reads more than " + limits.scannedRows + " rows");
        }
    }

    void hold(long rows) {
        held += rows;
        if (held > limits.heldRows) {
            throw new Declined("it holds more than " + limits.heldRows + " rows");
        }
    }

    /** What an operator keeps for the length of this run, if it has kept anything yet. */
    <T> @Nullable T kept(Object owner, Class<T> type) {
        return type.cast(memos.get(owner));
    }

    <T> T keep(Object owner, Class<T> type, Supplier<T> maker) {
        T value = kept(owner, type);
        if (value == null) {
            value = maker.get();
            memos.put(owner, value);
        }
        return value;
    }

    /** All that an operator gives, in one batch. */
    Batch collect(Producer producer, @Nullable Keys keys) {
        List<Batch> parts = new ArrayList<>(2);
        producer.produce(this, keys, rows -> {
            hold(rows.size());
            parts.add(rows);
        });
        return Batch.concat(parts, producer.width());
    }
}
