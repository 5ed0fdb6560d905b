package dev.freshet.sql.tree;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.freshet.type.Quoting;
import org.jspecify.annotations.Nullable;

/** What a privilege is on: everything, a database, a table or a column. The components' names are the stored format. */
public record Place(
        @Nullable String database,
        @Nullable String table,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String column) {
    public static final Place EVERYWHERE = new Place(null, null);

    /** Stands for the session's database until {@link #in} names it. */
    public static final String CURRENT = "";

    /** Stands for the database of a session's temporary tables, and starts the name of each such database. */
    public static final String TEMPORARY = ".temporary";

    public Place(@Nullable String database, @Nullable String table) {
        this(database, table, null);
    }

    public Place column(String name) {
        return new Place(database, table, name);
    }

    public static boolean isTemporary(@Nullable String database) {
        return database != null && database.startsWith(TEMPORARY);
    }

    public Place in(String current) {
        return CURRENT.equals(database) ? new Place(current, table, column) : this;
    }

    public Privilege.Level level() {
        return database == null
                ? Privilege.Level.GLOBAL
                : table == null
                        ? Privilege.Level.DATABASE
                        : column == null ? Privilege.Level.TABLE : Privilege.Level.COLUMN;
    }

    public Place parent() {
        return table == null ? EVERYWHERE : new Place(database, column == null ? null : table);
    }

    public boolean contains(Place other) {
        return database == null
                || (database.equals(other.database)
                        && (table == null
                                || (table.equals(other.table) && (column == null || column.equals(other.column)))));
    }

    /** A privilege on it, as GRANT writes that. */
    public String qualify(Privilege privilege) {
        return privilege + (column == null ? "" : "(" + Quoting.identifier(column) + ")");
    }

    /** It leaves out the column, which stands with the privilege. */
    @Override
    public String toString() {
        return (database == null ? "*" : Quoting.identifier(database)) + "."
                + (table == null ? "*" : Quoting.identifier(table));
    }
}
