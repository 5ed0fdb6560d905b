package dev.freshet.subscription;

import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import java.util.Set;

/**
 * What a query's result was computed from, and so the commits after which it must be computed again.
 *
 * @param definitions is the state in which the query was found to read those tables
 * @param rows is the state whose rows the result shows
 * @param changesUnseen says that the clock or another system can change the result without a commit
 */
public record Basis(State definitions, Set<Long> tables, boolean changesUnseen, State rows) {
    @SuppressWarnings("ReferenceEquality") // A part that a commit leaves alone stays the same object.
    public boolean hasDefinitionsOf(State state) {
        return state.schema() == definitions.schema()
                && state.accounts() == definitions.accounts()
                && state.functions() == definitions.functions()
                && state.mirrors() == definitions.mirrors();
    }

    boolean holdsIn(State state) {
        if (!hasDefinitionsOf(state)) {
            return false;
        }
        for (long table : tables) {
            if (!rows.version(table).hasRowsOf(state.version(table))) {
                return false;
            }
        }
        return true;
    }

    /**
     * A reader's version of a remote table may never be committed, and the result would then look outdated for ever. So for those
     * tables, the version counts that was committed before the read.
     */
    public Basis withRowsOf(State read, State before) {
        State state = read;
        for (TableDefinition table : before.schema().remoteTables()) {
            state = state.withVersion(table.id(), before.version(table.id()));
        }
        return new Basis(definitions, tables, changesUnseen, state);
    }
}
