package dev.freshet.system;

import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.context.Settings;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Field;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The tables of the database {@code system}. Each part of the database adds its own while the database is being opened. */
public final class SystemCatalog {
    /** One read of a system table. The function gives the columns of a view or a stream. */
    public record Request(
            Snapshot snapshot, Authority reader, Settings settings, Function<Definition, List<Field>> columnsOf) {
        public State state() {
            return snapshot.state();
        }

        public Schema schema() {
            return snapshot.schema();
        }
    }

    private record Table(Visibility visibility, Function<Request, Plan> rows) {}

    private final SortedMap<String, Table> tables = new TreeMap<>();

    /** A table's columns never change, and learning them takes building it once. */
    private final Map<String, List<Field>> columns = new ConcurrentHashMap<>();

    public void add(String name, Visibility visibility, Function<Request, Plan> rows) {
        tables.put(name, new Table(visibility, rows));
    }

    /** Adds a table that is too dear to build just for its columns. */
    public void add(String name, Visibility visibility, List<Field> fields, Function<Request, Plan> rows) {
        add(name, visibility, rows);
        columns.put(name, fields);
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(tables.keySet());
    }

    public boolean has(QualifiedName name) {
        return name.database().equals(Schema.SYSTEM) && tables.containsKey(name.table());
    }

    /** As much of the table as the reader may see. */
    public Optional<Plan> find(String name, Request request) {
        return Optional.ofNullable(tables.get(name)).map(table -> {
            Plan rows = table.rows.apply(request);
            return request.reader.hasAll()
                    ? rows
                    : table.visibility.restrict(
                            new SystemRights(request.snapshot, request.reader, name, names()), rows);
        });
    }

    public List<Field> columns(String name, Request request) {
        Request unchecked = new Request(request.snapshot, Authority.UNCHECKED, request.settings, request.columnsOf);
        return columns.computeIfAbsent(
                name, key -> Plans.fields(requireNonNull(tables.get(name)).rows.apply(unchecked)));
    }
}
