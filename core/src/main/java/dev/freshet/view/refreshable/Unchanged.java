package dev.freshet.view.refreshable;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells, without a query, that a refreshable view's next run would have nothing to do. */
public final class Unchanged {
    private final List<Definition> definitions;
    private final Map<Long, TableVersion> versions;
    private @Nullable Schema checked;

    Unchanged(List<Definition> definitions, Map<Long, TableVersion> versions) {
        this.definitions = definitions;
        this.versions = versions;
    }

    public boolean holds(State state) {
        Schema schema = state.schema();
        if (!schema.equals(checked) && !definitions.stream().allMatch(schema::holds)) {
            return false;
        }
        checked = schema;
        return state.isAt(versions);
    }
}
