package dev.freshet.catalog;

import dev.freshet.sql.tree.Statement;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A table, a view or a stream. Its id is never used again, so a new object under an old name cannot pass for the old one. */
public sealed interface Definition permits StreamDefinition, TableDefinition, ViewDefinition {
    long id();

    QualifiedName name();

    /** Whether the schema can tell all that it reads. */
    default boolean hasKnownSources() {
        return true;
    }

    /** The engine, as system.tables names it. */
    String engine();

    /** The statement that would create it as it is now. */
    Statement syntax();

    @Nullable
    String comment();

    Definition renamed(QualifiedName other);

    /** The id in the form that ClickHouse's tools expect. */
    static UUID uuid(Definition definition) {
        return new UUID(0, definition.id());
    }
}
