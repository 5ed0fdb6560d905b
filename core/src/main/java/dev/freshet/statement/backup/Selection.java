package dev.freshet.statement.backup;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.statement.Caller;
import dev.freshet.type.Quoting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The objects that a statement's list picks from a schema.
 *
 * @param databases are those that are picked whole, under their new names
 * @param objects has no table or projection that another object owns
 * @param named are those that the list names one by one
 */
record Selection(Set<String> databases, List<Definition> objects, Set<QualifiedName> named, Renaming names) {
    static Selection of(List<BackupRequest.Item> items, Schema schema, Caller caller) {
        Builder builder = new Builder(schema, caller);
        items.forEach(builder::add);
        return builder.build();
    }

    /** The object, and then the table that it owns. */
    static List<Definition> parts(Schema schema, Definition object) {
        Optional<QualifiedName> inner = object instanceof ViewDefinition view ? view.innerTable() : Optional.empty();
        return Stream.concat(Stream.of(object), inner.map(schema::get).stream()).toList();
    }

    private static final class Builder {
        private final Schema schema;
        private final Caller caller;
        private final Map<String, String> databases = new TreeMap<>();
        private final Map<QualifiedName, QualifiedName> tables = new TreeMap<>();
        private final Map<QualifiedName, Definition> objects = new TreeMap<>();
        private final Set<QualifiedName> named = new HashSet<>();

        Builder(Schema schema, Caller caller) {
            this.schema = schema;
            this.caller = caller;
        }

        void add(BackupRequest.Item item) {
            if (item instanceof BackupRequest.Table table) {
                QualifiedName name = ordinary(QualifiedName.of(table.name(), caller.database()));
                named.add(name);
                add(
                        schema.findDetached(name).orElseGet(() -> schema.get(name)),
                        ordinary(QualifiedName.of(table.as(), caller.database())));
            } else if (item instanceof BackupRequest.Database database) {
                List<QualifiedName> except = qualified(database.except(), database.name());
                if (except.stream().anyMatch(name -> !name.database().equals(database.name()))) {
                    throw new QueryException(BAD_ARGUMENTS, "EXCEPT TABLES names a table of another database");
                }
                addDatabase(database.name(), database.as(), except);
            } else if (item instanceof BackupRequest.All all) {
                schema.databases().stream()
                        .filter(name -> !Place.isTemporary(name)
                                && !all.exceptDatabases().contains(name))
                        .forEach(name -> addDatabase(name, name, qualified(all.exceptTables(), caller.database())));
            }
        }

        private static List<QualifiedName> qualified(List<Name> names, String database) {
            return names.stream().map(name -> QualifiedName.of(name, database)).toList();
        }

        private void addDatabase(String database, String as, List<QualifiedName> except) {
            Stream.of(database, as).forEach(Builder::requireOrdinary);
            schema.requireDatabase(database);
            if (!databases.computeIfAbsent(database, key -> as).equals(as)) {
                throw twice(Quoting.identifier(database));
            }
            for (Definition each : schema.withDetached()) {
                QualifiedName name = each.name();
                if (name.database().equals(database)
                        && !except.contains(name)
                        && !name.table().startsWith(ViewDefinition.INNER_PREFIX)) {
                    // The refusal must not tell the name of an object that is kept from the user.
                    if (!caller.shows(name)) {
                        throw caller.authority().denial("SELECT ON " + new Place(database, null));
                    }
                    add(each, new QualifiedName(as, name.table()));
                }
            }
        }

        private void add(Definition object, QualifiedName as) {
            if (!tables.computeIfAbsent(object.name(), key -> as).equals(as)) {
                throw twice(object.name().toString());
            }
            objects.put(object.name(), object);
        }

        private static QueryException twice(String name) {
            return new QueryException(BAD_ARGUMENTS, "The list has " + name + " under two names");
        }

        private static QualifiedName ordinary(QualifiedName name) {
            requireOrdinary(name.database());
            if (name.table().startsWith(ViewDefinition.INNER_PREFIX)) {
                throw new QueryException(
                        BAD_ARGUMENTS, name + " is the name of a view's inner table, which goes with its view");
            }
            return name;
        }

        private static void requireOrdinary(String database) {
            if (database.equals(Schema.SYSTEM) || Place.isTemporary(database)) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "System tables and temporary tables are in no backup. A plain ALL takes users and their rights");
            }
        }

        Selection build() {
            Set<QualifiedName> taken = new HashSet<>();
            for (QualifiedName name : tables.values()) {
                if (!taken.add(name)) {
                    throw new QueryException(BAD_ARGUMENTS, "The list gives two objects the name " + name);
                }
            }
            return new Selection(
                    new TreeSet<>(databases.values()),
                    List.copyOf(objects.values()),
                    named,
                    new Renaming(tables, databases));
        }
    }
}
