package dev.freshet.subscription;

import dev.freshet.catalog.State;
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

    public Basis withRowsOf(State state) {
        return new Basis(definitions, tables, changesUnseen, state);
    }
}
