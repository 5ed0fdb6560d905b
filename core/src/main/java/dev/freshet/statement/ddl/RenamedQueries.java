package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Plan;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Query;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.VersionedSources;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a new name into the queries of views. Which words of a query mean the renamed thing is not worked out a second time: each
 * guess is analyzed, and it counts only if its plan, in which tables and columns appear by id, is the one that the query had.
 */
record RenamedQueries(QueryPlanner planner, Write write, Schema before) {
    /** Follows the names that no longer exist, in managed views and in the plain ones under them. Any other view stays with its name. */
    void followTables(Map<QualifiedName, QualifiedName> moved) {
        Set<Long> underManaged = before.all(ManagedView.class).stream()
                .flatMap(view -> before.under(view).stream())
                .map(Definition::id)
                .collect(Collectors.toSet());
        for (ViewDefinition old : ViewsAbove.of(before, moved.keySet())) {
            if (underManaged.contains(old.id())
                    && !(old instanceof TargetView)
                    && !Projections.isView(old.name())
                    && !Collections.disjoint(old.sources(), moved.keySet())) {
                StoredQuery query = old.query();
                SortedSet<QualifiedName> sources = new TreeSet<>();
                query.sources().forEach(name -> sources.add(moved.getOrDefault(name, name)));
                follow(
                        old,
                        query.withSources(sources, query.knownColumns()),
                        Respellings.ofTables(query.syntax(), query.database(), moved));
            }
        }
        // Grants go by name, so a definer may not be allowed the table under its new one.
        Dependents.require(
                moved.values().stream()
                        .flatMap(name -> write.schema().managedViewsOn(name).stream())
                        .filter(view -> isAllowed(
                                (ViewDefinition) before.find(view.id()).orElseThrow())),
                view -> new ViewRights(write.schema())
                        .requireQuery(Authority.background(write.state().accounts()), view),
                HAVE_DEPENDENT_OBJECTS);
    }

    private boolean isAllowed(ViewDefinition old) {
        try {
            new ViewRights(before)
                    .requireQuery(Authority.background(write.state().accounts()), old);
            return true;
        } catch (QueryException denied) {
            return false;
        }
    }

    /** The table is the one that had the old name. */
    void followColumn(TableDefinition table, String from, String to) {
        for (ViewDefinition old : ViewsAbove.of(before, List.of(table.name()))) {
            if (old.sources().contains(table.name())
                    && !Projections.isView(old.name())
                    && old.sees(table, table.column(from))) {
                StoredQuery query = old.query();
                Map<Long, List<String>> known = new TreeMap<>(query.knownColumns());
                known.computeIfPresent(
                        table.id(),
                        (id, names) -> names.stream()
                                .map(name -> name.equals(from) ? to : name)
                                .toList());
                List<String> seen = table.columns().stream()
                        .filter(column -> column.isOrdinary() && old.sees(table, column))
                        .map(ColumnDefinition::name)
                        .toList();
                follow(
                        old,
                        query.withSources(query.sources(), known),
                        Stream.concat(
                                Respellings.ofColumn(query.syntax(), from, to),
                                Respellings.behindSubquery(
                                        query.syntax(), query.database(), table.name(), seen, from, to)));
            }
        }
    }

    /** A view for which no guess holds stays as it is, and the checks that follow refuse the statement if it is a managed one. */
    private void follow(ViewDefinition old, StoredQuery stored, Stream<Query> guesses) {
        if (old instanceof DictionaryView
                || !(write.schema().find(old.id()).orElse(null) instanceof ViewDefinition present)) {
            return;
        }
        ViewDefinition renamed = present.withQuery(stored);
        analyzed(before, old, old.query().syntax())
                .ifPresent(plan -> guesses.flatMap(guess -> asBefore(renamed, guess, plan).stream())
                        .findFirst()
                        .map(query -> renamed.withQuery(stored.withSyntax(query)))
                        .ifPresent(view -> write.change(state -> state.with(view))));
    }

    /** The guess, with the names that its columns had, if it then means what the plan does. */
    private Optional<Query> asBefore(ViewDefinition view, Query guess, Plan old) {
        Predicate<Plan> sameRows = plan -> Fingerprint.of(plan).equals(Fingerprint.of(old));
        return analyzed(write.schema(), view, guess)
                .filter(sameRows)
                .flatMap(plan -> names(plan).equals(names(old))
                        ? Optional.of(guess)
                        : Respellings.withNames(guess, names(plan), names(old))
                                .filter(named -> analyzed(write.schema(), view, named)
                                        .filter(sameRows)
                                        .map(RenamedQueries::names)
                                        .equals(Optional.of(names(old))))
                                .findFirst());
    }

    private static List<String> names(Plan plan) {
        return plan.columns().stream().map(Column::name).toList();
    }

    private Optional<Plan> analyzed(Schema schema, ViewDefinition view, Query query) {
        write.cancellation().check();
        try {
            return Optional.of(new Analyzer(schema, planner.beforeRun().environment(), new VersionedSources(write))
                    .queryOf(view, query));
        } catch (QueryException wrong) {
            return Optional.empty();
        }
    }
}
