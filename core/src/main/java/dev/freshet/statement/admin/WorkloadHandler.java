package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Workload;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.type.Quoting;

/** CREATE WORKLOAD and DROP WORKLOAD. */
public record WorkloadHandler(Caller caller) {

    public void create(Statement.CreateWorkload create) {
        Workload workload = new Workload(create.name(), create.settings());
        workload.settings();
        caller.commit(state -> {
            if (!state.workloads().containsKey(create.name()) || create.onExists() == Statement.OnExists.REPLACE) {
                return state.withWorkload(create.name(), workload);
            }
            if (create.onExists() == Statement.OnExists.SKIP) {
                return state;
            }
            throw new QueryException(
                    BAD_ARGUMENTS, "Workload " + Quoting.identifier(create.name()) + " already exists");
        });
    }

    public void drop(Statement.DropWorkload drop) {
        caller.commit(state -> {
            String users = state.schema().definitions().stream()
                    .filter(each -> each instanceof RefreshingView view
                            && view.settings()
                                    .get(ScheduleSettings.WORKLOAD_NAME)
                                    .equals(drop.name()))
                    .map(view -> view.name().toString())
                    .collect(joining(", "));
            if (!users.isEmpty()) {
                throw new QueryException(
                        HAVE_DEPENDENT_OBJECTS,
                        "Workload %s is used by the views %s".formatted(Quoting.identifier(drop.name()), users));
            }
            return state.withWorkload(
                    drop.ifExists() ? drop.name() : state.workload(drop.name()).name(), null);
        });
    }
}
