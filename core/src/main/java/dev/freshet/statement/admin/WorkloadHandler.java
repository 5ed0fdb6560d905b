package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.Workload;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.function.UnaryOperator;

/** CREATE WORKLOAD and DROP WORKLOAD. */
public final class WorkloadHandler {
    private WorkloadHandler() {}

    public static void create(Execution execution, Statement.CreateWorkload create) {
        Workload workload = new Workload(create.name(), create.settings());
        workload.settings();
        change(execution, state -> {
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

    public static void drop(Execution execution, Statement.DropWorkload drop) {
        change(execution, state -> {
            String users = state.schema().definitions().stream()
                    .filter(each -> each instanceof ViewDefinition view
                            && view.refreshesItself()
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
            return (drop.ifExists() ? state : require(state, drop.name())).withWorkload(drop.name(), null);
        });
    }

    private static void change(Execution execution, UnaryOperator<State> change) {
        try (Write write = execution.write(schema -> List.of())) {
            write.change(change);
            write.commit();
        }
    }

    private static State require(State state, String workload) {
        if (!state.workloads().containsKey(workload)) {
            throw new QueryException(BAD_ARGUMENTS, "Workload " + Quoting.identifier(workload) + " does not exist");
        }
        return state;
    }

    /** Fails unless the workload and the watermark column that the view's settings name exist. */
    public static void checkViewSettings(Write write, ViewDefinition view) {
        String workload = view.settings().get(ScheduleSettings.WORKLOAD_NAME);
        if (!workload.isEmpty()) {
            write.change(state -> require(state, workload));
        }
        String column = view.settings().get(ScheduleSettings.WATERMARK_COLUMN);
        if (!column.isEmpty() && !view.columnNames().contains(column)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The watermark_column %s is not a column of %s".formatted(Quoting.backQuoted(column), view.name()));
        }
    }
}
