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
import dev.freshet.format.ParquetWriter;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.Snapshot;
import dev.freshet.storage.Write;
import dev.freshet.stream.Streams;
import dev.freshet.system.Activity;
import dev.freshet.system.SystemTables;
import dev.freshet.view.Refresher;
import dev.freshet.view.ViewRead;
import dev.freshet.view.ViewReader;
import dev.freshet.view.Warnings;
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
record Execution(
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
    Cancellation cancellation() {
        return activity.cancellation();
    }

    Authority authority() {
        return activity.authority();
    }

    /** Whether the user may know of the object. */
    boolean shows(QualifiedName name) {
        return authority().has(Privilege.SHOW_TABLES, name.place());
    }

    /** To be called before the statement runs the query of what has this name, if that is a view. */
    void shield(Schema schema, QualifiedName name) {
        if (schema.find(name).orElse(null) instanceof ViewDefinition view
                && !ViewErrors.areShownTo(authority(), schema, view)) {
            reading.shield(name);
        }
    }

    Settings settings() {
        return environment.settings();
    }

    Execution with(Map<String, String> changedSettings) {
        return in(environment.with(settings().with(changedSettings), environment.database()));
    }

    Execution with(Environment.Refresh refresh) {
        return in(new Environment(settings(), environment.database(), environment.now(), refresh, environment.user()));
    }

    private Execution in(Environment other) {
        return new Execution(
                instance, session, other, activity, sink, data, inputs, warnings, fallback, reading, deliver);
    }

    QualifiedName qualify(Name name) {
        return QualifiedName.of(name, environment.database());
    }

    Definition get(Schema schema, Name name) {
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
    TableDefinition table(Schema schema, Name name) {
        try {
            return schema.writable(get(schema, name).name());
        } catch (QueryException failure) {
            throw failure.at(name.position());
        }
    }

    void warn(Write write, ViewDefinition view, String message) {
        if (!warnings.contains(message)) {
            Warnings.add(write, view, message);
            warnings.add(message);
        }
    }

    Snapshot read() {
        return instance.store().read(cancellation());
    }

    Write write(Function<Schema, Collection<? extends Definition>> objects) {
        return fallback.watch(instance.store().write(objects, cancellation()));
    }

    Analyzer analyzer(Snapshot snapshot) {
        ViewReader reader = viewReader(snapshot);
        return analyzer(snapshot, read -> reader.plan(fallback.watch(read)));
    }

    Refresher refresher() {
        return new Refresher(instance.store(), instance.views(), settings().get(QuerySettings.VIEW_REFRESH_MODE));
    }

    Streams streams(Snapshot snapshot) {
        return new Streams(snapshot, instance.views(), viewReader(snapshot));
    }

    ViewReader viewReader(Snapshot snapshot) {
        return new ViewReader(snapshot, environment.now());
    }

    /** For plans that will not be run, which need only names and types. */
    Analyzer describer(Snapshot snapshot) {
        Sources sources = new StatementSources(
                this, snapshot, read -> Optional.of(read.view().staged().result()), true, new SharedViews());
        return new Analyzer(snapshot.schema(), environment, sources, authority());
    }

    Analyzer analyzer(Snapshot snapshot, Function<ViewRead, Optional<Plan>> viewReads) {
        return new Analyzer(
                snapshot.schema(),
                environment,
                new StatementSources(this, snapshot, viewReads, false, new SharedViews()),
                authority());
    }

    /** Runs the plan as the statement's result. */
    void emit(Snapshot snapshot, Plan plan) {
        if (sink instanceof ParquetWriter parquet) {
            parquet.write(plan, snapshot.transaction(), inputs.scratchFile(), activity::returned);
            return;
        }
        sink.start(Plans.fields(plan));
        snapshot.transaction().query(plan, sink::row);
        sink.finish();
    }
}
