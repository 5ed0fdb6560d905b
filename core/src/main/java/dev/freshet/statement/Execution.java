package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Sources;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.SessionState;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.LiveFallback;
import dev.freshet.query.Reading;
import dev.freshet.query.SharedViews;
import dev.freshet.query.StatementSources;
import dev.freshet.session.Instance;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.stream.Streams;
import dev.freshet.system.Activity;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.managed.ViewRead;
import dev.freshet.view.managed.ViewReader;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One statement's surroundings.
 *
 * @param data is what an INSERT without rows of its own reads
 * @param warnings gathers what the user is to be told once the statement has succeeded
 * @param deliver hands a finished result to the client, and fails if that is known to be gone
 */
public record Execution(
        Instance instance,
        SessionState session,
        Environment environment,
        Activity activity,
        ResultSink sink,
        InputStream data,
        Inputs inputs,
        List<String> warnings,
        LiveFallback fallback,
        Reading reading,
        Runnable deliver) {
    public Cancellation cancellation() {
        return activity.cancellation();
    }

    public Authority authority() {
        return activity.authority();
    }

    /** Whether the user may know of the object. */
    public boolean shows(QualifiedName name) {
        return authority().has(Privilege.SHOW_TABLES, name.place());
    }

    /** To be called before the statement runs the query of what has this name, if that is a view. */
    public void shield(Schema schema, QualifiedName name) {
        if (schema.find(name).orElse(null) instanceof ViewDefinition view
                && !ViewErrors.areShownTo(authority(), schema, view)) {
            reading.shield(name);
        }
    }

    public Settings settings() {
        return environment.settings();
    }

    public Execution with(Map<String, String> changedSettings) {
        return in(environment.with(settings().with(changedSettings), environment.database()));
    }

    public Execution with(Environment.Refresh refresh) {
        return in(new Environment(settings(), environment.database(), environment.now(), refresh, environment.user()));
    }

    private Execution in(Environment other) {
        return new Execution(
                instance, session, other, activity, sink, data, inputs, warnings, fallback, reading, deliver);
    }

    public QualifiedName qualify(Name name) {
        return QualifiedName.of(name, environment.database());
    }

    public Definition get(Schema schema, Name name) {
        try {
            if (qualify(name).database().equals(Schema.SYSTEM) && SystemTables.NAMES.contains(name.table())) {
                throw new QueryException(READONLY, "System tables can only be read");
            }
            return schema.get(qualify(name));
        } catch (QueryException failure) {
            throw failure.at(name.position());
        }
    }

    /** The table that a statement is to change. */
    public TableDefinition table(Schema schema, Name name) {
        try {
            return schema.writable(get(schema, name).name());
        } catch (QueryException failure) {
            throw failure.at(name.position());
        }
    }

    public void warn(Write write, ViewDefinition view, String message) {
        if (!warnings.contains(message)) {
            Warnings.add(write, view, message);
            warnings.add(message);
        }
    }

    public Snapshot read() {
        return instance.store().read(cancellation());
    }

    public Write write(Function<Schema, Collection<? extends Definition>> objects) {
        return fallback.watch(instance.store().write(objects, cancellation()));
    }

    public Analyzer analyzer(Snapshot snapshot) {
        ViewReader reader = viewReader(snapshot);
        return analyzer(snapshot, read -> reader.plan(fallback.watch(read)));
    }

    public Refresher refresher() {
        return new Refresher(instance.store(), instance.views(), settings().get(QuerySettings.VIEW_REFRESH_MODE));
    }

    public Streams streams(Snapshot snapshot) {
        return new Streams(snapshot, instance.views(), viewReader(snapshot));
    }

    public ViewReader viewReader(Snapshot snapshot) {
        return new ViewReader(snapshot, environment.now());
    }

    /** For plans that will not be run, which need only names and types. */
    public Analyzer describer(Snapshot snapshot) {
        Sources sources = new StatementSources(
                this, snapshot, read -> Optional.of(read.view().staged().result()), true, new SharedViews());
        return new Analyzer(snapshot.schema(), environment, sources, authority());
    }

    public Analyzer analyzer(Snapshot snapshot, Function<ViewRead, Optional<Plan>> viewReads) {
        return new Analyzer(
                snapshot.schema(),
                environment,
                new StatementSources(this, snapshot, viewReads, false, new SharedViews()),
                authority());
    }

    /** Runs the plan as the statement's result. */
    public void emit(Snapshot snapshot, Plan plan) {
        if (sink instanceof ParquetWriter parquet) {
            parquet.write(plan, snapshot.transaction(), inputs.scratchFile(), activity::returned);
            return;
        }
        sink.start(Plans.fields(plan));
        snapshot.transaction().query(plan, sink::write);
        sink.finish();
    }
}
