package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.REFRESH_FAILED;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.error.QueryException;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** The SYSTEM statements, which steer background work. They take no lock: work that is under way finds out by itself. */
public final class SystemHandler {
    private SystemHandler() {}

    public static void merges(Execution execution, Statement.SwitchMerges command) {
        Name name = command.table();
        switchOff(
                execution,
                schema -> name == null ? schema.tables() : List.of(execution.table(schema, name)),
                !command.start());
    }

    public static void externalWrites(Execution execution, Statement.SwitchExternalWrites command) {
        execution.instance().store().externalWrites().setStopped(!command.start());
        execution.instance().background().consumers().tick();
    }

    public static void views(Execution execution, Statement.SteerView command) {
        Background background = execution.instance().background();
        Schema now = execution.instance().store().state().schema();
        Name name = command.view();
        Function<Schema, List<? extends Definition>> named =
                schema -> (name == null ? schema.definitions().stream() : schema.find(execution.qualify(name)).stream())
                        .filter(each -> each instanceof ViewDefinition view && view.refreshesItself())
                        .toList();
        List<QualifiedName> scheduled = name == null
                ? now.views(ViewDefinition.Kind.REFRESHABLE).stream()
                        .map(ViewDefinition::name)
                        .toList()
                : List.of(execution.qualify(name));
        boolean isManaged = name != null
                && now.find(scheduled.get(0)).orElse(null) instanceof ViewDefinition view
                && view.kind() == ViewDefinition.Kind.MANAGED;
        switch (command.steering()) {
            case START, PAUSE -> switchOff(execution, named, command.steering() == Statement.Steering.PAUSE);
            case STOP -> {
                switchOff(execution, named, true);
                named.apply(now).forEach(view -> background.interrupt(view.id()));
            }
            case CANCEL -> named.apply(now).forEach(view -> background.interrupt(view.id()));
            case REFRESH, CASCADE -> {
                if (isManaged) {
                    execution.shield(now, scheduled.get(0));
                    execution.refresher().refresh(scheduled.get(0), false, false, execution.cancellation());
                } else {
                    scheduled.forEach(view ->
                            background.schedules().request(view, command.steering() == Statement.Steering.CASCADE));
                }
            }
            case WAIT -> {
                // A managed view is right without a wait.
                if (!isManaged) {
                    background
                            .schedules()
                            .await(scheduled.get(0), execution.cancellation())
                            .ifPresent(cause -> {
                                throw new QueryException(
                                        REFRESH_FAILED,
                                        "Refresh failed: "
                                                + (now.find(scheduled.get(0)).orElse(null)
                                                                        instanceof ViewDefinition view
                                                                && ViewErrors.areShownTo(
                                                                        execution.authority(), now, view)
                                                        ? cause
                                                        : cause.replaceFirst(
                                                                ViewErrors.TEXT, ViewErrors.HIDDEN + ". ($1)")));
                            });
                }
            }
        }
        background.schedules().tick();
    }

    public static void fakeTime(Execution execution, Statement.FakeTime command) {
        String time = command.time();
        execution
                .instance()
                .background()
                .schedules()
                .setFakeTime(
                        execution.qualify(command.view()),
                        time == null ? null : (Instant) ValueParser.parse(Types.DATE_TIME, time));
    }

    private static void switchOff(
            Execution execution, Function<Schema, List<? extends Definition>> named, boolean off) {
        try (Write write = execution.write(schema -> List.of())) {
            write.change(state -> {
                State changed = state;
                for (Definition definition : named.apply(state.schema())) {
                    changed = changed.withStopped(definition.id(), off);
                }
                return changed;
            });
            write.commit();
        }
    }
}
