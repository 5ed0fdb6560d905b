package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;

import dev.freshet.access.Authority;
import dev.freshet.context.ObjectSettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SqlSecurity;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the definers of views must be allowed. It is checked at each use, so a REVOKE takes effect at once. */
public record ViewRights(Schema schema) {
    /** The privilege on a name. A view with TO passes it on to its target, in its definer's name. */
    public void require(Authority caller, Privilege privilege, QualifiedName name) {
        if (Projections.isView(name) && !caller.hasAll()) {
            throw new QueryException(ACCESS_DENIED, "A projection is read only through its table");
        }
        if (privilege == Privilege.SELECT
                && !caller.has(privilege, name.place())
                && schema.find(name, DictionaryView.class).isPresent()) {
            caller.require(Privilege.DICTGET, name.place());
        } else {
            caller.require(privilege, name.place());
        }
        requireBehind(caller, privilege, name);
    }

    /** The privilege on what the name stands for. */
    public void requireBehind(Authority caller, Privilege privilege, QualifiedName name) {
        requireNotHiddenTable(name);
        // An inner table has its view's rows, without the policies and the column grants that are put on the view.
        ownerOf(name).ifPresent(view -> {
            caller.requireUnfiltered(view.place(), "using its inner table");
            caller.requireAllColumns(view.place());
        });
        if (schema.find(name).orElse(null) instanceof ViewDefinition view) {
            requireOnTarget(caller, view, privilege);
        }
        if (privilege == Privilege.SELECT) {
            schema.find(name, TableDefinition.class)
                    .flatMap(TableDefinition::forwardsTo)
                    .filter(local -> !local.database().equals(Schema.SYSTEM))
                    .ifPresent(local -> caller.require(privilege, local.place()));
        }
    }

    /** Only its owner may change the table of a dictionary or of expired rows, and only that has the grants and the policies for its rows. */
    public static void requireNotHiddenTable(QualifiedName name) {
        if (DictionaryView.isInnerTable(name)) {
            throw new QueryException(ACCESS_DENIED, "The table of a dictionary is used only through that dictionary");
        }
        if (ManagedView.isInnerTable(name)) {
            throw new QueryException(
                    ACCESS_DENIED, "The table of a view's expired rows is used only through that view");
        }
    }

    /** The view whose inner table has this name. */
    private Optional<QualifiedName> ownerOf(QualifiedName name) {
        return name.table().startsWith(ViewDefinition.INNER_PREFIX)
                ? schema.all(ViewDefinition.class).stream()
                        .filter(view -> view.innerTable().equals(Optional.of(name)))
                        .map(Definition::name)
                        .findFirst()
                : Optional.empty();
    }

    /** Whether a row policy keeps some of the object's rows from the caller, who must then not learn their number or their partitions. */
    public boolean hidesRows(Authority caller, QualifiedName name) {
        return !caller.accounts().policies().isEmpty()
                && !caller.has(Privilege.DROP_ROW_POLICY, Place.EVERYWHERE)
                && Stream.concat(Stream.of(name), ownerOf(name).stream())
                        .anyMatch(each -> !caller.filters(each.place()).isEmpty());
    }

    /** A view may do anything with its own inner table. */
    public static void requireOnTarget(Authority caller, ViewDefinition view, Privilege privilege) {
        QualifiedName to = view.to();
        if (to != null) {
            requireNotHiddenTable(to);
            caller.inside(view.query().definer()).require(privilege, to.place());
        }
    }

    /** Whoever may drop a table, or delete its rows, may as well empty it. */
    public static void requireReplacing(Authority caller, TargetView view) {
        requireOnTarget(caller, view, Privilege.INSERT);
        Authority definer = caller.inside(view.query().definer());
        if (Stream.of(Privilege.DROP_TABLE, Privilege.ALTER_DELETE)
                .noneMatch(each -> definer.has(each, view.target().place()))) {
            requireOnTarget(caller, view, Privilege.TRUNCATE);
        }
    }

    /** For a query that will not be analyzed, as its plan is kept: it must be allowed all that it names, at any depth. */
    public void requireQuery(Authority caller, ViewDefinition view) {
        requireQuery(caller, view, new HashSet<>());
    }

    private void requireQuery(Authority caller, ViewDefinition view, Set<List<Object>> seen) {
        Authority definer = caller.inside(view.query().definer());
        if (!seen.add(List.of(view.id(), definer.definer(SqlSecurity.UNSTATED)))) {
            return;
        }
        for (QualifiedName source : view.sources()) {
            requireSource(definer, source, seen);
        }
    }

    private void requireSource(Authority reader, QualifiedName source, Set<List<Object>> seen) {
        if (!source.database().equals(Schema.SYSTEM)) {
            require(reader, Privilege.SELECT, source);
        }
        // A table that stands for others may lead elsewhere than it did when the view noted its sources.
        schema.tableBehind(source)
                .filter(table -> seen.add(List.of(table.id(), reader.definer(SqlSecurity.UNSTATED))))
                .ifPresent(table -> schema.readBy(table).forEach(next -> requireSource(reader, next, seen)));
        if (schema.find(source).orElse(null) instanceof ViewDefinition inner && !(inner instanceof TargetView)) {
            requireQuery(reader, inner, seen);
        }
    }

    /** All that a run of a materialized view reads and writes. */
    public void requireRun(Authority caller, ViewDefinition view) {
        requireQuery(caller, view);
        if (view instanceof ManagedView managed && managed.executor() == ObjectSettings.Executor.SPARK) {
            caller.inside(view.query().definer()).require(Privilege.SPARK, Place.EVERYWHERE);
        }
        if (view instanceof RefreshableView scheduled && scheduled.replaces()) {
            requireReplacing(caller, scheduled);
        } else {
            requireOnTarget(caller, view, Privilege.INSERT);
        }
    }

    /** The rows of a table or a view, for a stream. */
    public void requireRows(Authority caller, QualifiedName name) {
        require(caller, Privilege.SELECT, name);
        if (schema.find(name).orElse(null) instanceof ViewDefinition view && !(view instanceof TargetView)) {
            requireQuery(caller, view);
        }
    }

    /** Fails if the caller's row policies would narrow a read of what has this name, for an action that cannot apply them. */
    public void requireUnfiltered(Authority caller, QualifiedName name, String action) {
        caller.requireUnfiltered(name.place(), action);
        ownerOf(name).ifPresent(view -> caller.requireUnfiltered(view.place(), action));
        if (!schema.policies().policies().isEmpty()) {
            schema.find(name).stream()
                    .flatMap(found -> schema.under(found).stream())
                    .filter(each -> !(each instanceof ViewDefinition view)
                            || each instanceof TargetView
                            || each instanceof DictionaryView
                            || view.query().definer().security() == SqlSecurity.Kind.INVOKER)
                    .flatMap(each -> schema.readBy(each).stream())
                    .forEach(read -> caller.requireUnfiltered(read.place(), action));
        }
    }

    /** Whether the view may stand between the caller and rows that are not the caller's to see. */
    public boolean shields(Authority caller, ViewDefinition view) {
        return !caller.hasAll()
                && schema.under(view).stream()
                        .anyMatch(each -> !each.hasKnownSources()
                                || !caller.seesAllOf(each.name().place()));
    }
}
