package dev.freshet.catalog;

import dev.freshet.access.Authority;
import dev.freshet.context.ObjectSettings;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SqlSecurity;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What the definers of views must be allowed. It is checked at each use, so a REVOKE takes effect at once. */
public record ViewRights(Schema schema) {
    /** The privilege on a name. A view with TO passes it on to its target, in its definer's name. */
    public void require(Authority caller, Privilege privilege, QualifiedName name) {
        caller.require(privilege, name.place());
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

    /** A view may do anything with its own inner table. */
    public static void requireOnTarget(Authority caller, ViewDefinition view, Privilege privilege) {
        QualifiedName to = view.to();
        if (to != null) {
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
            // A Distributed table may lead elsewhere than it did when the view noted its sources.
            schema.tableBehind(source)
                    .flatMap(TableDefinition::forwardsTo)
                    .ifPresent(local -> requireSource(definer, local, seen));
        }
    }

    private void requireSource(Authority reader, QualifiedName source, Set<List<Object>> seen) {
        if (!source.database().equals(Schema.SYSTEM)) {
            require(reader, Privilege.SELECT, source);
        }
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

    /** Whether the view may stand between the caller and rows that are not the caller's to see. */
    public boolean shields(Authority caller, ViewDefinition view) {
        return !caller.hasAll()
                && schema.under(view).stream()
                        .anyMatch(each ->
                                !caller.has(Privilege.SELECT, each.name().place()));
    }
}
