package dev.freshet.view;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells, without a query, that a refreshable view's next run would have nothing to do. */
public final class Unchanged {
    private final List<Definition> definitions;
    private final RunResult result;
    private final boolean ownsTarget;
    private @Nullable Schema checked;

    Unchanged(List<Definition> definitions, RunResult result, boolean ownsTarget) {
        this.definitions = definitions;
        this.result = result;
        this.ownsTarget = ownsTarget;
    }

    public boolean holds(State state) {
        Schema schema = state.schema();
        if (!schema.equals(checked)
                && !definitions.stream()
                        .allMatch(each ->
                                schema.find(each.name()).filter(each::equals).isPresent())) {
            return false;
        }
        checked = schema;
        return result.areSourcesUnchanged(state)
                && (!ownsTarget || state.version(result.targetId()).version() == result.targetVersion());
    }
}
