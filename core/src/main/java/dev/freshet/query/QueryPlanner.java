package dev.freshet.query;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.From;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.stream.Streams;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.managed.ViewReader;
import java.util.Map;

/** Gives one statement what it needs to plan queries: analyzers, views, streams and files.  */
public record QueryPlanner(
        Queries queries, Environment environment, Authority authority, Inputs inputs, ReadNotes notes) {
    /** An analyzer whose plans the snapshot's transaction can run. */
    public Analyzer analyzer(Snapshot snapshot) {
        return new StatementSources(this, snapshot, snapshot.transaction().virtualTables()).analyzer();
    }

    /** An analyzer for plans that will not be run, which need only names and types. */
    public Analyzer describer(Snapshot snapshot) {
        return StatementSources.describing(this, snapshot).analyzer();
    }

    /** A view's columns need no right to its rows, unless they are inferred from files or hosts. */
    public Plan describeView(Snapshot snapshot, From view) {
        try {
            return StatementSources.describing(this, snapshot)
                    .uncheckedAnalyzer()
                    .relation(view);
        } catch (QueryException failure) {
            if (failure.code() != ErrorCode.ACCESS_DENIED) {
                throw failure;
            }
            return describer(snapshot).relation(view);
        }
    }

    public QueryPlanner reading(QuerySettings.ReadMode mode) {
        Settings settings = environment.settings().with(Map.of(QuerySettings.VIEW_READ_MODE.name(), mode.name()));
        return in(environment.with(settings, environment.database()));
    }

    /** Returns a planner for a refreshable view's query outside a run, where refreshId() and refreshTime() need values too. */
    public QueryPlanner beforeRun() {
        Environment.Refresh first = new Environment.Refresh(1, environment.now(), 0);
        return in(new Environment(
                environment.settings(), environment.database(), environment.now(), first, environment.user()));
    }

    private QueryPlanner in(Environment other) {
        return new QueryPlanner(queries, other, authority, inputs, notes);
    }

    public CompiledView compile(RefreshingView view, Snapshot snapshot) {
        return queries.compiler().compile(view, snapshot);
    }

    public Refresher refresher() {
        return new Refresher(
                queries.store(), queries.compiler(), environment.settings().get(QuerySettings.VIEW_REFRESH_MODE));
    }

    public Streams streams(Snapshot snapshot) {
        return new Streams(snapshot, queries.compiler(), new ViewReader(snapshot, environment.now()));
    }

    /** To be called before the statement runs the query of what has this name, so that an error shows no value that its user may not see. */
    public void shield(Schema schema, QualifiedName name) {
        if (schema.find(name).orElse(null) instanceof ViewDefinition view
                && !ViewErrors.areShownTo(authority, schema, view)) {
            notes.shield(name);
        }
    }

    /** Has the next attempt read views plainly, and returns whether the failure may have come from not doing so. */
    public boolean fallBack(QueryException failure) {
        // Whoever forces Hybrid is testing it, and wants to see a bug.
        return notes.fallBack(failure.code() != LOGICAL_ERROR
                || environment.settings().get(QuerySettings.VIEW_READ_MODE) != QuerySettings.ReadMode.HYBRID);
    }
}
