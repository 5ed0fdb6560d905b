package dev.freshet.sql.tree;

import dev.freshet.type.Quoting;
import org.jspecify.annotations.Nullable;

/** What a privilege is on: everything, a database or a table. The components' names are the stored format. */
public record Place(@Nullable String database, @Nullable String table) {
    public static final Place EVERYWHERE = new Place(null, null);

    /** Stands for the session's database until {@link #in} names it. */
    public static final String CURRENT = "";

    public Place in(String current) {
        return CURRENT.equals(database) ? new Place(current, table) : this;
    }

    public Privilege.Level level() {
        return database == null
                ? Privilege.Level.GLOBAL
                : table == null ? Privilege.Level.DATABASE : Privilege.Level.TABLE;
    }

    public Place parent() {
        return table == null ? EVERYWHERE : new Place(database, null);
    }

    public boolean contains(Place other) {
        return database == null || (database.equals(other.database) && (table == null || table.equals(other.table)));
    }

    @Override
    public String toString() {
        return (database == null ? "*" : Quoting.identifier(database)) + "."
                + (table == null ? "*" : Quoting.identifier(table));
    }
}
