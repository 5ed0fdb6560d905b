package dev.freshet.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.storage.Store;
import dev.freshet.storage.Write;
import java.util.List;

/** Brings one managed view up to date. The rows, the checkpoint and the log entry commit together. Sources are not locked. */
public final class Refresher {
    private final Store store;
    private final ViewCompiler compiler;

    public Refresher(Store store, ViewCompiler compiler) {
        this.store = store;
        this.compiler = compiler;
    }

    public static ViewDefinition managedView(Schema schema, QualifiedName name) {
        if (schema.get(name) instanceof ViewDefinition view && view.kind() == ViewDefinition.Kind.MANAGED) {
            return view;
        }
        throw new QueryException(BAD_ARGUMENTS, name + " is not a managed materialized view");
    }

    /** A refresh in the background gives way to SYSTEM STOP VIEW, even at the moment of its commit. */
    public void refresh(
            QualifiedName name,
            QuerySettings.RefreshMode mode,
            boolean rebuild,
            boolean background,
            Cancellation cancellation) {
        RefreshLog.Attempt attempt = null;
        try (Write write = store.write(schema -> List.of(managedView(schema, name)), cancellation)) {
            ViewDefinition definition = managedView(write.schema(), name);
            attempt = new RefreshLog.Attempt(name, store.clock().instant());
            CompiledView view = compiler.compile(definition, write);
            RefreshChoice choice = RefreshChoice.of(view, write.state(), mode, rebuild);
            attempt.chose(choice, view, write.state());
            if (background) {
                write.change(state -> requireRunning(state, definition));
            }
            StageWriter.Outcome outcome = new StageWriter.Outcome(List.of(), 0, 0);
            if (choice.strategy() != RefreshChoice.Strategy.NO_CHANGE) {
                StageWriter writer = new StageWriter(write, view);
                outcome = choice.strategy() == RefreshChoice.Strategy.FULL
                        ? writer.rebuild(choice.lag())
                        : writer.applyChange(choice.lag());
                Checkpoint checkpoint = new Checkpoint(
                        view.fingerprint(),
                        view.versions(write.state()),
                        outcome.stageRows(),
                        attempt.start().toEpochMilli());
                write.change(state -> state.withCheckpoint(definition.id(), checkpoint));
            }
            attempt.record(write, outcome.readRows(), outcome.writtenRows(), "");
            write.commit();
        } catch (QueryException failure) {
            if (attempt != null && !(background && failure.code() == QUERY_WAS_CANCELLED)) {
                logFailure(attempt, failure);
            }
            throw failure;
        }
    }

    private static State requireRunning(State state, ViewDefinition view) {
        if (state.stopped().contains(view.id())) {
            throw new QueryException(QUERY_WAS_CANCELLED, "The view was stopped");
        }
        return state;
    }

    private void logFailure(RefreshLog.Attempt attempt, QueryException failure) {
        try (Write write = store.write(schema -> List.of(), new Cancellation())) {
            attempt.record(write, 0, 0, String.valueOf(failure.getMessage()));
            write.commit();
        } catch (QueryException another) {
            failure.addSuppressed(another);
        }
    }
}
