package dev.freshet.connector;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableKind;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.context.Settings;
import dev.freshet.format.read.InputRows;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Write;
import org.jspecify.annotations.Nullable;

/** A kind of table that belongs to another system. It implements {@link RemoteKind} or {@link QueueKind}, and holds no state. */
public interface ExternalKind extends TableKind {
    static ExternalKind of(TableDefinition table) {
        if (table.kind() instanceof ExternalKind kind) {
            return kind;
        }
        throw Connectors.notInstalled("the engine %s of %s".formatted(table.engine(), table.name()));
    }

    /** Sets the kind up in a database that is being opened: its state, its background tasks and its system tables. */
    void open(Host host);

    /**
     * Checks a new table, creates it in the other system if need be, and returns its definition as that system has it.
     *
     * @param rows are those of AS SELECT
     */
    TableDefinition create(
            Write write, TableDefinition declared, Analyzer analyzer, @Nullable Plan rows, boolean ifNotExists);

    /** Fails if a statement with these settings may not write to the table. It is asked before any data is read. */
    default void requireWritable(TableDefinition table, Settings settings) {}

    /** Commits the rows in the other system, and returns their number. The analyzer is the one that planned them. */
    long insert(Write write, TableDefinition table, Analyzer analyzer, InputRows rows);

    /** Changes the state of a backup before it is used, as the other system may have moved on since. */
    State restored(State saved);
}
