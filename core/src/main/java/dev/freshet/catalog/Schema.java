package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.READONLY;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.error.QueryException;
import dev.freshet.plan.Plans;
import dev.freshet.type.Quoting;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** All definitions at one moment. Only DDL makes a new Schema, so what is derived from one may be kept by its identity. */
public final class Schema {
    public static final String SYSTEM = "system";
    public static final Schema EMPTY = new Schema(new TreeSet<>(), new TreeMap<>());

    private final SortedSet<String> databases;
    private final SortedMap<QualifiedName, Definition> definitions;
    private final Map<QualifiedName, List<ViewDefinition>> consumers = new ConcurrentHashMap<>();

    private Schema(SortedSet<String> databases, SortedMap<QualifiedName, Definition> definitions) {
        this.databases = Collections.unmodifiableSortedSet(databases);
        this.definitions = Collections.unmodifiableSortedMap(definitions);
    }

    public static Schema of(Collection<String> databases, Collection<Definition> definitions) {
        SortedMap<QualifiedName, Definition> byName = new TreeMap<>();
        definitions.forEach(definition -> byName.put(definition.name(), definition));
        return new Schema(new TreeSet<>(databases), byName);
    }

    /** Users' databases: {@code system} is not among them. */
    public SortedSet<String> databases() {
        return databases;
    }

    public Collection<Definition> definitions() {
        return definitions.values();
    }

    public List<TableDefinition> tables() {
        return definitions().stream()
                .filter(TableDefinition.class::isInstance)
                .map(TableDefinition.class::cast)
                .toList();
    }

    public List<ViewDefinition> views(ViewDefinition.Kind kind) {
        return definitions().stream()
                .filter(ViewDefinition.class::isInstance)
                .map(ViewDefinition.class::cast)
                .filter(view -> view.kind() == kind)
                .toList();
    }

    public boolean hasDatabase(String database) {
        return databases.contains(database) || database.equals(SYSTEM);
    }

    public void requireDatabase(String database) {
        if (!hasDatabase(database)) {
            throw new QueryException(UNKNOWN_DATABASE, "Database " + Quoting.identifier(database) + " does not exist");
        }
    }

    public Optional<Definition> find(QualifiedName name) {
        return Optional.ofNullable(definitions.get(name));
    }

    public Definition get(QualifiedName name) {
        requireDatabase(name.database());
        return find(name).orElseThrow(() -> new QueryException(UNKNOWN_TABLE, "Table " + name + " does not exist"));
    }

    /** The managed views that read this table or view, directly or through other views. */
    public List<ViewDefinition> consumers(QualifiedName source) {
        return consumers.computeIfAbsent(
                source,
                key -> views(ViewDefinition.Kind.MANAGED).stream()
                        .filter(view -> reads(view, source, new HashSet<>()))
                        .toList());
    }

    private boolean reads(ViewDefinition view, QualifiedName source, Set<QualifiedName> seen) {
        return view.sources().contains(source)
                || view.sources().stream()
                        .anyMatch(name -> seen.add(name)
                                && definitions.get(name) instanceof ViewDefinition inner
                                && reads(inner, source, seen));
    }

    public Schema withDatabase(String database) {
        return of(Plans.concat(databases, List.of(database)), definitions());
    }

    public Schema withoutDatabase(String database) {
        return of(
                databases.stream().filter(name -> !name.equals(database)).toList(),
                definitions().stream()
                        .filter(definition -> !definition.name().database().equals(database))
                        .toList());
    }

    /** Adds the definition, in place of any of that name. */
    public Schema with(Definition definition) {
        requireDatabase(definition.name().database());
        if (definition.name().database().equals(SYSTEM)) {
            throw new QueryException(READONLY, "The database system cannot be changed");
        }
        SortedMap<QualifiedName, Definition> changed = new TreeMap<>(definitions);
        changed.put(definition.name(), definition);
        return new Schema(databases, changed);
    }

    public Schema without(QualifiedName name) {
        SortedMap<QualifiedName, Definition> changed = new TreeMap<>(definitions);
        changed.remove(name);
        return new Schema(databases, changed);
    }
}
