package dev.freshet.storage.commit;

import dev.freshet.catalog.State;
import java.util.function.Function;

/** What the store tells its listeners after each commit, and after each note that it will store with the next. */
public record Commit(State before, State after) {
    /** Whether a part of the state, such as the schema or the tables' versions, may have changed. */
    @SuppressWarnings("ReferenceEquality") // A part that a commit leaves alone stays the same object.
    public boolean changed(Function<State, Object> part) {
        return part.apply(before) != part.apply(after);
    }
}
