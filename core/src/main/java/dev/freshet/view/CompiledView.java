package dev.freshet.view;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Expression;
import dev.freshet.type.Field;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A managed view as one schema defines it.
 *
 * @param staged is null for a view that depends on the clock, which has nothing to store
 * @param tables are the versioned tables under it, by id
 * @param order is that of the last stage's rows
 * @param definitions are the view and all that it names, directly or not: while they stand, this stays valid
 */
public record CompiledView(
        ViewDefinition view,
        List<Field> columns,
        @Nullable StagedView staged,
        SortedMap<Long, QualifiedName> tables,
        List<Expression> order,
        String fingerprint,
        List<Definition> definitions) {
    boolean isValidIn(Schema schema) {
        return definitions.stream()
                .allMatch(each -> schema.find(each.name()).filter(each::equals).isPresent());
    }

    /** The tables' versions in a state. */
    SortedMap<Long, TableVersion> versions(State state) {
        SortedMap<Long, TableVersion> versions = new TreeMap<>();
        tables.keySet().forEach(id -> versions.put(id, state.version(id)));
        return versions;
    }
}
