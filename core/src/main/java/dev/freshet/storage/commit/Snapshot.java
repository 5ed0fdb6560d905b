package dev.freshet.storage.commit;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Transaction;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** DuckDB's rows and our state, both as of one commit. */
public sealed class Snapshot implements AutoCloseable permits Write {
    private final Store store;
    private final Cancellation first;
    private @Nullable Transaction transaction;
    private State state;
    private final Map<Class<?>, Object> parts = new HashMap<>();

    /** A deferred snapshot was asked for its rows after a later commit. Nothing has been read, so its reader can start again. */
    public static final class Overtaken extends RuntimeException {
        private Overtaken() {
            super(null, null, false, false);
        }
    }

    /** Makes a deferred snapshot, which takes its transaction when its rows are first needed. */
    Snapshot(Store store, Cancellation cancellation, State state) {
        this.store = store;
        this.first = cancellation;
        this.state = state;
    }

    Snapshot(Store store, Transaction transaction, State state) {
        this.store = store;
        this.first = transaction.cancellation();
        this.transaction = transaction;
        this.state = state;
    }

    public Store store() {
        return store;
    }

    public Clock clock() {
        return store.clock();
    }

    public Cancellation cancellation() {
        return transaction == null ? first : transaction.cancellation();
    }

    public Transaction transaction() {
        if (transaction == null) {
            Snapshot present = store.read(first);
            if (present.state.sequence() != state.sequence()) {
                present.close();
                throw new Overtaken();
            }
            transaction = present.transaction();
        }
        return transaction;
    }

    public State state() {
        return state;
    }

    /** Changes the state that this snapshot sees. A reader does so only to record what it has seen of another system. */
    public void change(UnaryOperator<State> change) {
        state = change.apply(state);
    }

    /** What a kind of table keeps for the life of this snapshot. It is made when it is first asked for. */
    public <T> T part(Class<T> type, Function<Snapshot, T> maker) {
        return type.cast(parts.computeIfAbsent(type, key -> maker.apply(this)));
    }

    public Schema schema() {
        return state().schema();
    }

    @Override
    public void close() {
        if (transaction != null) {
            store.idle().release(this);
        }
    }
}
