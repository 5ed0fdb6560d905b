package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.READONLY;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.access.Accounts;
import dev.freshet.access.Authority;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** All definitions at one moment. Only DDL, or a change of accounts under row policies, makes a new Schema, so what is derived from one may be kept by its identity. */
public final class Schema {
    private static final Pattern UUID_OF_ID = Pattern.compile("00000000-0000-0000-0000-(\\p{XDigit}{12})");

    public static final String SYSTEM = "system";
    public static final Schema EMPTY = of(List.of(), List.of(), List.of());

    private final SortedSet<String> databases;
    private final SortedMap<QualifiedName, Definition> definitions = new TreeMap<>();
    private final Map<Long, Definition> byId = new HashMap<>();
    private final List<Definition> detached;
    private final List<StreamDefinition> streams;
    private final List<TableDefinition> remoteTables;
    private final Map<QualifiedName, List<ManagedView>> managed = new ConcurrentHashMap<>();
    private final Map<QualifiedName, List<TriggeredView>> triggered = new ConcurrentHashMap<>();

    private final Accounts policies;

    private Schema(
            Collection<String> databases,
            Collection<Definition> attached,
            Collection<Definition> detached,
            Accounts policies) {
        this.policies = policies;
        this.databases = Collections.unmodifiableSortedSet(new TreeSet<>(databases));
        attached.forEach(definition -> definitions.put(definition.name(), definition));
        definitions.values().forEach(definition -> byId.put(definition.id(), definition));
        this.detached = List.copyOf(detached);
        this.streams = all(StreamDefinition.class);
        this.remoteTables = tables().stream().filter(TableDefinition::isRemote).toList();
    }

    public static Schema of(
            Collection<String> databases, Collection<Definition> attached, Collection<Definition> detached) {
        return new Schema(databases, attached, detached, Accounts.NONE);
    }

    /** The accounts if there are row policies, and otherwise none. What a view means depends on its definer's policies. */
    public Accounts policies() {
        return policies;
    }

    @SuppressWarnings("ReferenceEquality") // Each change makes new Accounts.
    Schema withPolicies(Accounts accounts) {
        Accounts relevant = accounts.policies().isEmpty() ? Accounts.NONE : accounts;
        return relevant == policies ? this : new Schema(databases, definitions(), detached, relevant);
    }

    /** Users' databases: {@code system} is not among them. */
    public SortedSet<String> databases() {
        return databases;
    }

    public Collection<Definition> definitions() {
        return Collections.unmodifiableCollection(definitions.values());
    }

    /** What DETACH put aside. It keeps its name and its rows, and nothing else sees it. */
    public List<Definition> detached() {
        return detached;
    }

    /** All definitions, whether attached or not. */
    public List<Definition> withDetached() {
        return Lists.concat(definitions(), detached);
    }

    public <D extends Definition> List<D> all(Class<D> type) {
        return definitions.values().stream()
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    public List<TableDefinition> tables() {
        return all(TableDefinition.class);
    }

    /** The tables whose rows another system stores. */
    public List<TableDefinition> remoteTables() {
        return remoteTables;
    }

    /** Whether the view's query reads a remote table, directly or not. */
    public boolean readsRemote(ViewDefinition view) {
        return !remoteTables.isEmpty()
                && underQuery(view).stream()
                        .anyMatch(each -> each instanceof TableDefinition table && table.isRemote());
    }

    /** Whether the view's target is a remote table. */
    public boolean writesRemote(ViewDefinition view) {
        return view instanceof TargetView writer
                && find(writer.target(), TableDefinition.class)
                        .filter(TableDefinition::isRemote)
                        .isPresent();
    }

    public List<StreamDefinition> streams() {
        return streams;
    }

    /** The streams whose source has this name. */
    public List<StreamDefinition> streamsOn(QualifiedName source) {
        return streams.stream().filter(stream -> stream.source().equals(source)).toList();
    }

    /** The streams that need the rows removed from this table: its standard ones, and any on a view that stores nothing. */
    public List<StreamDefinition> standardStreams(QualifiedName table) {
        return streams.stream()
                .filter(stream -> definitions.get(stream.source()) instanceof ViewDefinition view
                        ? !(view instanceof ManagedView) && reads(view, table, new HashSet<>())
                        : stream.source().equals(table) && !stream.appendOnly())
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

    public <D extends Definition> Optional<D> find(QualifiedName name, Class<D> type) {
        return find(name).filter(type::isInstance).map(type::cast);
    }

    /** Those of the names that are streams. */
    public List<StreamDefinition> streamsAmong(Collection<QualifiedName> names) {
        return names.stream()
                .flatMap(name -> find(name, StreamDefinition.class).stream())
                .toList();
    }

    public Optional<Definition> find(long id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** Whether the object is still there, and defined as it was. */
    public boolean holds(Definition definition) {
        return definition.equals(find(definition.name()).orElse(null));
    }

    public Optional<Definition> findDetached(QualifiedName name) {
        return detached.stream().filter(each -> each.name().equals(name)).findFirst();
    }

    public Definition get(QualifiedName name) {
        requireDatabase(name.database());
        return find(name).orElseThrow(() -> new QueryException(UNKNOWN_TABLE, "Table " + name + " does not exist"));
    }

    /** The table that takes writes to this name: a triggered view passes them on to its target. */
    public TableDefinition writable(QualifiedName name) {
        Definition definition = get(name);
        if (definition instanceof TargetView view) {
            definition = get(view.target());
        }
        if (definition instanceof TableDefinition table) {
            return table;
        }
        throw new QueryException(
                NOT_IMPLEMENTED,
                "%s is a %s, and cannot be written to. Change the tables that it reads"
                        .formatted(definition.name(), definition instanceof StreamDefinition ? "stream" : "view"));
    }

    /** The managed views that read this table or view, directly or through other views. */
    public List<ManagedView> managedViewsOn(QualifiedName source) {
        return managed.computeIfAbsent(
                source,
                key -> all(ManagedView.class).stream()
                        .filter(view -> reads(view, source, new HashSet<>()))
                        .toList());
    }

    private boolean reads(Definition reader, QualifiedName source, Set<QualifiedName> seen) {
        Collection<QualifiedName> names = readBy(reader);
        return names.contains(source)
                || names.stream()
                        .filter(seen::add)
                        .flatMap(name -> find(name).stream())
                        .anyMatch(inner -> reads(inner, source, seen));
    }

    /** The names from which a read of the definition gets its rows directly. */
    public Collection<QualifiedName> readBy(Definition reader) {
        if (reader instanceof TableDefinition table && table.engine().equals(TableEngine.MERGE)) {
            return matching(
                    table.tableEngine().arguments().get(0),
                    table.tableEngine().arguments().get(1));
        }
        if (reader instanceof TableDefinition table) {
            return table.forwardsTo().stream().toList();
        }
        return reader instanceof ViewDefinition view ? view.reads() : List.of();
    }

    /** The tables and views of a database whose names hold the pattern. Merge tables are left out, so that none can read itself. */
    public List<QualifiedName> matching(String database, String pattern) {
        Predicate<String> matches = Quoting.pattern(pattern).asPredicate();
        return definitions.values().stream()
                .filter(each ->
                        !(each instanceof StreamDefinition) && !each.engine().equals(TableEngine.MERGE))
                .map(Definition::name)
                .filter(name -> name.database().equals(database)
                        && !name.table().startsWith(ViewDefinition.INNER_PREFIX)
                        && matches.test(name.table()))
                .toList();
    }

    /** What a name means to a session. Its temporary tables hide those of its database. */
    public QualifiedName resolve(Name name, String database, Authority session) {
        String temporary = session.temporaryDatabase();
        boolean isTemporary = temporary != null
                && (name.database() == null
                        ? definitions.containsKey(new QualifiedName(temporary, name.table()))
                        : name.database().equals(Place.TEMPORARY));
        return temporary != null && isTemporary
                ? new QualifiedName(temporary, name.table())
                : byUuid(QualifiedName.of(name, database));
    }

    /** ClickHouse names a view's inner table after the view's UUID, and migrations spell that name to alter it. */
    private static QualifiedName byUuid(QualifiedName name) {
        if (!name.table().startsWith(ViewDefinition.INNER_PREFIX)) {
            return name;
        }
        Matcher uuid = UUID_OF_ID.matcher(name.table().substring(ViewDefinition.INNER_PREFIX.length()));
        return uuid.matches()
                ? new QualifiedName(name.database(), ViewDefinition.INNER_PREFIX + Long.parseLong(uuid.group(1), 16))
                : name;
    }

    /** What listings show: all but the views of projections, the tables of dictionaries and of expired rows, and other sessions' temporary tables. */
    public List<Definition> listed(Authority reader) {
        return definitions.values().stream()
                .filter(each -> !Projections.isView(each.name())
                        && !DictionaryView.isInnerTable(each.name())
                        && !ManagedView.isInnerTable(each.name())
                        && (!Place.isTemporary(each.name().database())
                                || each.name().database().equals(reader.temporaryDatabase())))
                .toList();
    }

    /** The databases that listings show, {@code system} included. */
    public Stream<String> listedDatabases() {
        return Stream.concat(databases.stream().filter(name -> !Place.isTemporary(name)), Stream.of(SYSTEM))
                .sorted();
    }

    /** The table that stores what is inserted into this one. */
    public TableDefinition storing(TableDefinition table) {
        requireNoChain(table);
        return table.forwardsTo().map(this::writable).orElse(table);
    }

    /** Whether the view's rows end up in the table, directly or through a Distributed table. */
    public boolean writesTo(TargetView view, TableDefinition table) {
        return view.target().equals(table.name())
                || find(view.target(), TableDefinition.class)
                        .filter(target ->
                                target.forwardsTo().isPresent() && under(target).contains(table))
                        .isPresent();
    }

    /** The table to which a Distributed table passes its rows, if that exists. */
    private Optional<TableDefinition> localTable(TableDefinition table) {
        return table.forwardsTo().flatMap(this::tableBehind);
    }

    /** Fails if the table stands for others, and is among them. */
    public void requireNoChain(TableDefinition table) {
        if (readBy(table).stream()
                .flatMap(name -> find(name).stream())
                .anyMatch(next -> under(next).contains(table))) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "The %s table %s cannot lead to a table that leads back to it"
                            .formatted(table.engine(), table.name()));
        }
    }

    /** The table of this name, or the target of the view of this name. */
    public Optional<TableDefinition> tableBehind(QualifiedName name) {
        return find(definitions.get(name) instanceof TargetView view ? view.target() : name, TableDefinition.class);
    }

    /** The definition, and all from which a read of it gets its rows, directly or not. */
    public List<Definition> under(Definition definition) {
        List<Definition> found = new ArrayList<>(List.of(definition));
        Set<QualifiedName> seen = new HashSet<>(Set.of(definition.name()));
        for (int i = 0; i < found.size(); i++) {
            readBy(found.get(i)).stream()
                    .filter(seen::add)
                    .flatMap(name -> find(name).stream())
                    .forEach(found::add);
        }
        return found;
    }

    /** The view, and all that its query reads, directly or not. */
    public List<Definition> underQuery(ViewDefinition view) {
        Map<Long, Definition> found = new LinkedHashMap<>(Map.of(view.id(), view));
        if (view instanceof TargetView) {
            view.sources().stream()
                    .flatMap(name -> find(name).stream())
                    .flatMap(source -> under(source).stream())
                    .forEach(each -> found.putIfAbsent(each.id(), each));
        } else {
            under(view).forEach(each -> found.putIfAbsent(each.id(), each));
        }
        return List.copyOf(found.values());
    }

    /** The views that an insert into this table fires, oldest first. */
    public List<TriggeredView> triggeredBy(QualifiedName table) {
        return triggered.computeIfAbsent(
                table,
                key -> all(TriggeredView.class).stream()
                        .filter(view ->
                                view.sources().contains(table) && view.firedBy().contains(table))
                        .sorted(Comparator.comparing(ViewDefinition::id))
                        .toList());
    }

    /** The table, and every table that an insert into it can reach through triggered views and Distributed tables. */
    public List<TableDefinition> cascade(TableDefinition table) {
        List<TableDefinition> reached = new ArrayList<>(List.of(table));
        for (int i = 0; i < reached.size(); i++) {
            localTable(reached.get(i)).filter(local -> !reached.contains(local)).ifPresent(reached::add);
            for (TriggeredView view : triggeredBy(reached.get(i).name())) {
                if (definitions.get(view.target()) instanceof TableDefinition target && !reached.contains(target)) {
                    reached.add(target);
                }
            }
        }
        return reached;
    }

    /** Fails if some insert would fire a view that leads back to the same table. */
    public void requireNoCycle() {
        for (TriggeredView view : all(TriggeredView.class)) {
            if (definitions.get(view.target()) instanceof TableDefinition target
                    && cascade(target).stream()
                            .anyMatch(table -> triggeredBy(table.name()).contains(view))) {
                throw new QueryException(
                        TOO_DEEP_RECURSION,
                        "View %s would be part of a cycle: an insert into its target %s leads back to it"
                                .formatted(view.name(), view.target()));
            }
        }
    }

    public Schema withDatabase(String database) {
        return of(Lists.concat(databases, List.of(database)), definitions(), detached);
    }

    public Schema withoutDatabase(String database) {
        return of(databases.stream().filter(name -> !name.equals(database)).toList(), definitions(), detached);
    }

    /** Adds the definition, in place of any of that name. */
    public Schema with(Definition definition) {
        requireDatabase(definition.name().database());
        if (definition.name().database().equals(SYSTEM)) {
            throw new QueryException(READONLY, "The database system cannot be changed");
        }
        return of(databases, Lists.concat(definitions(), List.of(definition)), detached);
    }

    public Schema without(Definition definition) {
        Predicate<Definition> stays = each -> each.id() != definition.id();
        return of(
                databases,
                definitions().stream().filter(stays).toList(),
                detached.stream().filter(stays).toList());
    }

    public Schema detaching(Definition definition) {
        return of(databases, without(definition).definitions(), Lists.concat(detached, List.of(definition)));
    }
}
