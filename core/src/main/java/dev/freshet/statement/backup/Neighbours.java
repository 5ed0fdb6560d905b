package dev.freshet.statement.backup;

import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_TABLE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Query;
import dev.freshet.statement.Caller;
import dev.freshet.statement.ddl.KeptHistory;
import dev.freshet.storage.commit.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Looks at the views and streams around what a RESTORE has brought, as the write now stands.
 *
 * @param created are the new objects
 * @param filled are the names of the tables that got rows, whether new or not
 */
record Neighbours(
        Caller caller, QueryPlanner planner, Write write, List<Definition> created, Set<QualifiedName> filled) {
    /** To a view that was there before, restored rows are new ones. */
    void requireNoRepeats(State state) {
        Schema schema = state.schema();
        for (Definition each : schema.withDetached()) {
            if (each instanceof RefreshableView view
                    && view.appendsIncrementally()
                    && !isCreated(view)
                    && Omissions.incrementalSource(view, schema)
                            .filter(filled::contains)
                            .isPresent()
                    && schema.find(view.target(), TableDefinition.class)
                            .filter(target -> target.isRemote()
                                    || state.version(target.id()).rows() > 0)
                            .isPresent()) {
                throw new QueryException(
                        CANNOT_RESTORE_TABLE,
                        "%s would append the restored rows again. Drop it or empty its target first, or restore AS another name"
                                .formatted(caller.shows(view.name()) ? "The view " + view.name() : "A view"));
            }
        }
    }

    /** A table whose rows had all expired got none, and yet stems from the backup. */
    private boolean hasOwnTables(ManagedView view) {
        return view.foldedTables().stream().allMatch(id -> created.stream().anyMatch(each -> each.id() == id));
    }

    private boolean isCreated(Definition object) {
        return created.stream().anyMatch(each -> each.id() == object.id());
    }

    /** A name that a query computes has not followed AS, and then the view reads the original in place of the copy. */
    void requireOwnSources(Renaming names, Consumer<String> warn) {
        Schema schema = write.schema();
        for (Definition each : created) {
            if (!(each instanceof ViewDefinition view)
                    || !schema.holds(view)
                    || view.sources().isEmpty()) {
                continue;
            }
            List<Definition> recorded = schema.underQuery(view);
            for (Definition table : tablesRead(view, warn)) {
                if (!recorded.contains(table)
                        && (names.changes(table.name())
                                || recorded.stream()
                                        .anyMatch(other -> other.name()
                                                .table()
                                                .equals(table.name().table())))) {
                    throw new QueryException(
                            CANNOT_RESTORE_TABLE,
                            "The view %s would still read %s, by a name that AS cannot follow. Leave the view out with EXCEPT TABLES"
                                    .formatted(view.name(), table.name()));
                }
            }
        }
    }

    private List<Definition> tablesRead(ViewDefinition view, Consumer<String> warn) {
        try {
            Analyzer analyzer =
                    planner.reading(QuerySettings.ReadMode.LIVE).beforeRun().describer(write);
            Query query = view.query().syntax();
            Plan rows = SqlText.hasParameters(query)
                    ? analyzer.inDatabaseOf(new QualifiedName(
                                    view.query().database(), view.name().table()))
                            .withSampleParameters()
                            .query(query)
                    : analyzer.queryOf(view, query);
            return Plans.scans(rows).stream()
                    .flatMap(scan -> write.schema().find(scan.tableId()).stream())
                    .toList();
        } catch (QueryException failure) {
            write.cancellation().check();
            warn.accept("The view %s cannot be used as things stand: %s".formatted(view.name(), failure.reason()));
            return List.of();
        }
    }

    /** Tells of those whose rows now stem from another moment than their sources'. */
    List<String> warnings() {
        Schema schema = write.schema();
        List<String> warnings = new ArrayList<>();
        for (ViewDefinition view : schema.all(ViewDefinition.class)) {
            Optional<QualifiedName> table =
                    view instanceof TargetView writer ? Optional.of(writer.target()) : view.innerTable();
            if (table.isPresent()
                    && !(view instanceof DictionaryView || view instanceof RefreshableView)
                    && caller.shows(view.name())
                    && !(view instanceof ManagedView managed
                            && !(isCreated(view)
                                    && new KeptHistory(write).hasHistory(managed)
                                    && !hasOwnTables(managed)))
                    && filled.contains(table.get()) == Collections.disjoint(filled, view.sources())) {
                warnings.add((view instanceof ManagedView
                                ? "The view %s was restored without its table's rows, so it lacks those that have expired since the backup"
                                : "Only one of the source and the table of %s was restored, so they may disagree. CHECK VIEW tells")
                        .formatted(view.name()));
            }
        }
        for (StreamDefinition stream : schema.streams()) {
            if (!isCreated(stream) && filled.contains(stream.source()) && caller.shows(stream.name())) {
                warnings.add("To the stream %s the restored rows are new ones, unless it is stale now"
                        .formatted(stream.name()));
            }
        }
        return warnings;
    }
}
