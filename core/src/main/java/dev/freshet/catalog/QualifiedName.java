package dev.freshet.catalog;

import dev.freshet.error.Position;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.type.Quoting;
import java.util.Objects;

/** The full name of a table or view. */
public record QualifiedName(String database, String table) implements Comparable<QualifiedName> {
    public static QualifiedName of(Name name, String currentDatabase) {
        return new QualifiedName(Objects.requireNonNullElse(name.database(), currentDatabase), name.table());
    }

    /** A temporary table is listed without a database. */
    public String shownDatabase() {
        return Place.isTemporary(database) ? "" : database;
    }

    public Place place() {
        return new Place(database, table);
    }

    public Name syntax() {
        return new Name(database, table, Position.NONE);
    }

    @Override
    public int compareTo(QualifiedName other) {
        return database.equals(other.database) ? table.compareTo(other.table) : database.compareTo(other.database);
    }

    @Override
    public String toString() {
        return (Place.isTemporary(database) ? "" : Quoting.identifier(database) + ".") + Quoting.identifier(table);
    }
}
