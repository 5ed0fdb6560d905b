package dev.freshet.statement.backup;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.table.Attachments;
import dev.freshet.storage.table.Origins;
import dev.freshet.storage.table.TtlDefiners;
import dev.freshet.view.refreshable.RetainedHistory;
import dev.freshet.view.refreshable.RunMeaning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives objects other ids and names, with all that refers to them. This is the one place that knows where ids are kept. An id of an
 * object that does not come along means nothing at the other end, so whatever is filed under it is left behind.
 */
final class Renumbering {
    private final State from;
    private final List<Definition> parts;
    private final Map<Long, Long> ids = new HashMap<>();
    private final Renaming names;

    /** @param newId is asked in the order of the old ids, since a view tells a later column by its greater id */
    Renumbering(State from, List<Definition> objects, Renaming given, LongUnaryOperator newId) {
        this.from = from;
        parts = objects.stream()
                .flatMap(each -> Selection.parts(from.schema(), each).stream())
                .toList();
        parts.stream()
                .flatMap(each -> Stream.concat(
                        Stream.of(each.id()),
                        each instanceof TableDefinition table
                                ? table.columns().stream().map(ColumnDefinition::id)
                                : Stream.empty()))
                .sorted()
                .distinct()
                .forEachOrdered(id -> ids.put(id, newId.applyAsLong(id)));
        Map<QualifiedName, QualifiedName> tables = new HashMap<>(given.tables());
        for (Definition each : objects) {
            if (each instanceof ViewDefinition view && view.innerTable().isPresent()) {
                ViewDefinition moved = view.with(new ViewDefinition.Header(
                        id(view.id()), given.of(view.name()), view.query(), view.columns(), view.comment()));
                tables.put(view.innerTable().orElseThrow(), moved.innerTable().orElseThrow());
            }
        }
        names = new Renaming(tables, given.databases());
    }

    /** The objects and the tables that they own, as they were. */
    List<Definition> parts() {
        return parts;
    }

    long id(long old) {
        return requireNonNull(ids.get(old));
    }

    /** The new name of one of an object's DuckDB tables, or of a column there. */
    String storedName(String old) {
        Matcher name = Pattern.compile("([tc])(\\d{1,18})(_.*)?").matcher(old);
        return name.matches() && ids.containsKey(Long.valueOf(name.group(2)))
                ? name.group(1) + id(Long.parseLong(name.group(2))) + Objects.requireNonNullElse(name.group(3), "")
                : old;
    }

    private <V> SortedMap<Long, V> keys(Map<Long, V> byId) {
        SortedMap<Long, V> moved = new TreeMap<>();
        byId.forEach((id, value) -> Optional.ofNullable(ids.get(id)).ifPresent(next -> moved.put(next, value)));
        return moved;
    }

    Definition definition(Definition old) {
        try {
            if (old instanceof StreamDefinition stream) {
                return new StreamDefinition(
                        id(old.id()),
                        names.of(old.name()),
                        names.of(stream.source()),
                        stream.onView(),
                        stream.appendOnly(),
                        stream.comment());
            }
            return old instanceof TableDefinition table ? table(table) : view((ViewDefinition) old);
        } catch (QueryException failure) {
            throw failure.within("in the definition of " + old.name());
        }
    }

    private TableDefinition table(TableDefinition old) {
        QualifiedName name = names.of(old.name());
        Statement.CreateTable create = (Statement.CreateTable) new References(
                        names,
                        old.name().database(),
                        name.database(),
                        other -> from.schema().find(other).isPresent()
                                && old.find(other.table()).isEmpty())
                .in(old.syntax());
        List<ColumnDefinition> columns = IntStream.range(0, old.columns().size())
                .mapToObj(i -> new ColumnDefinition(
                        id(old.columns().get(i).id()), create.columns().get(i)))
                .toList();
        return new TableDefinition(id(old.id()), name, columns, create.elements(), create.layout(), old.comment());
    }

    private ViewDefinition view(ViewDefinition old) {
        StoredQuery query = old.query();
        String database = names.of(query.database());
        Predicate<QualifiedName> isObject = old.hasKnownSources()
                ? Set.copyOf(query.sources())::contains
                : name -> from.schema().find(name).isPresent();
        ViewDefinition view = ViewDefinition.of(
                id(old.id()),
                new References(names, query.database(), database, isObject).in(old.syntax()),
                database,
                syntax -> new StoredQuery(
                        syntax,
                        database,
                        query.settings(),
                        query.definer(),
                        query.columns(),
                        query.sources().stream().map(names::of).collect(Collectors.toCollection(TreeSet::new)),
                        keys(query.knownColumns())));
        return old instanceof ManagedView was && view instanceof ManagedView managed
                ? managed.folding(was.foldedTables().stream()
                        .filter(ids::containsKey)
                        .map(this::id)
                        .toList())
                : view;
    }

    /** A state that has just the objects. Without rows, they start as new ones do. */
    State state(Set<String> databases, boolean withRows) {
        List<Definition> attached = new ArrayList<>();
        List<Definition> detached = new ArrayList<>();
        parts.forEach(old -> (from.schema().holds(old) ? attached : detached).add(definition(old)));
        Set<String> all = new TreeSet<>(databases);
        parts.forEach(old -> all.add(names.of(old.name()).database()));
        State state = State.EMPTY.withSequence(from.sequence()).withSchema(Schema.of(all, attached, detached));
        for (Definition old : parts) {
            state = state.withProgress(id(old.id()), withRows ? progress(old) : start(old));
            if (withRows && old instanceof TableDefinition) {
                state = Origins.renamed(Attachments.renumbered(state, id(old.id()), ids), id(old.id()), names::of);
            } else if (withRows) {
                state = RetainedHistory.renumbered(state, id(old.id()), ids);
            }
        }
        return state;
    }

    /** Stages are left behind, as their checkpoint's fingerprint is made of ids. A view without them reads its tables until it is built. */
    private State.Progress progress(Definition old) {
        State.Progress was = from.progress(old.id());
        StreamOffset offset = was.offset();
        Runs runs = was.runs();
        return new State.Progress(
                old instanceof TableDefinition ? was.version() : null,
                null,
                offset == null ? null : new StreamOffset(keys(offset.versions()), offset.cut(), offset.fingerprint()),
                runs == null
                        ? null
                        : new Runs(withoutError(runs.timing()), runs.result() == null ? null : result(runs.result())),
                was.marks(),
                was.stopped());
    }

    private State.Progress start(Definition old) {
        SortedMap<Long, TableVersion> source = new TreeMap<>();
        if (old instanceof StreamDefinition stream) {
            from.schema().find(stream.source()).ifPresent(table -> source.put(table.id(), TableVersion.NEW));
        }
        return new State.Progress(
                null,
                null,
                old instanceof StreamDefinition ? new StreamOffset(keys(source)) : null,
                null,
                TtlDefiners.among(from.marks(old.id())),
                from.stopped().contains(old.id()));
    }

    /** An error may quote the rows of a table that does not come along. */
    private static Timing withoutError(Timing was) {
        return new Timing(
                was.slot(),
                was.goodSlot(),
                was.run(),
                was.endedAt(),
                was.failures(),
                was.failuresInARow(),
                was.retries(),
                was.exception().isEmpty() ? "" : "The last run before the backup failed",
                was.startStamp(),
                was.success());
    }

    private RunResult result(RunResult was) {
        return new RunResult(
                was.version(),
                was.generatedAt(),
                "",
                was.meaning(),
                keys(was.sources()),
                keys(was.cursors()),
                ids.getOrDefault(was.targetId(), 0L),
                was.targetVersion(),
                was.rows(),
                was.readRows(),
                was.writtenRows(),
                was.changedRows(),
                was.lateRows());
    }

    /**
     * Lets the views that came with their targets know them as their own, in a state that has all that they read. A LOOKBACK view
     * would otherwise start again from sources that may have lost its older rows.
     */
    State withMeanings(State state) {
        State next = state;
        for (Definition part : parts) {
            if (part instanceof RefreshableView old
                    && state.schema().find(id(old.id())).orElse(null) instanceof RefreshableView view) {
                next = RunMeaning.carried(from.schema(), old, next, view);
            }
        }
        return next;
    }
}
