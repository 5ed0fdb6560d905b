package dev.freshet.catalog;

import dev.freshet.sql.tree.Statement;
import org.jspecify.annotations.Nullable;

/**
 * A named offset into the history of whatever has the source's name.
 *
 * @param appendOnly leaves out updates and deletes, and so needs no removed rows
 */
public record StreamDefinition(
        long id,
        QualifiedName name,
        QualifiedName source,
        boolean onView,
        boolean appendOnly,
        @Nullable String comment) implements Definition {
    public static StreamDefinition of(long id, Statement.CreateStream create, String database) {
        return new StreamDefinition(
                id,
                QualifiedName.of(create.name(), database),
                QualifiedName.of(create.source(), database),
                create.onView(),
                create.appendOnly(),
                create.comment());
    }

    @Override
    public String engine() {
        return "Stream";
    }

    @Override
    public Statement syntax() {
        return new Statement.CreateStream(
                name.syntax(), Statement.OnExists.FAIL, source.syntax(), onView, null, appendOnly, comment);
    }

    @Override
    public StreamDefinition renamed(QualifiedName other) {
        return new StreamDefinition(id, other, source, onView, appendOnly, comment);
    }
}
