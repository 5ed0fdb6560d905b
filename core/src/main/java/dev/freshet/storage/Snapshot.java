package dev.freshet.storage;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.engine.Transaction;
import java.time.Clock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** DuckDB's rows and our state, both as of one commit. */
public sealed class Snapshot implements AutoCloseable permits Write {
    private final Store store;
    private final Transaction transaction;
    private State state;
    private @Nullable SeenLakes lakes;

    Snapshot(Store store, Transaction transaction, State state) {
        this.store = store;
        this.transaction = transaction;
        this.state = state;
    }

    public Counters counters() {
        return store.counters();
    }

    public Clock clock() {
        return store.clock();
    }

    public Transaction transaction() {
        return transaction;
    }

    public State state() {
        return state;
    }

    /** Only what is seen of other systems changes a reader's state. */
    void change(UnaryOperator<State> change) {
        state = change.apply(state);
    }

    public SeenLakes lakes() {
        if (lakes == null) {
            lakes = new SeenLakes(store.lakes(), this);
        }
        return lakes;
    }

    public Schema schema() {
        return state().schema();
    }

    @Override
    public void close() {
        store.release(this);
    }
}
