package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.REFRESH_FAILED;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** The SYSTEM statements, which steer background work. They take no lock: work that is under way finds out by itself. */
public record SystemHandler(Caller caller, QueryPlanner planner, Background background) {

    public void merges(Statement.SwitchMerges command) {
        Name name = command.table();
        switchOff(schema -> name == null ? schema.tables() : List.of(caller.table(schema, name)), !command.start());
    }

    public void views(Statement.SteerView command) {

        Schema now = caller.schema();
        Name name = command.view();
        Function<Schema, List<? extends Definition>> named =
                schema -> (name == null ? schema.definitions().stream() : schema.find(caller.qualify(name)).stream())
                        .filter(each -> each instanceof RefreshingView)
                        .toList();
        List<QualifiedName> scheduled = name == null
                ? now.all(RefreshableView.class).stream()
                        .map(ViewDefinition::name)
                        .toList()
                : List.of(caller.qualify(name));
        boolean isManaged = name != null && now.find(scheduled.get(0)).orElse(null) instanceof ManagedView;
        switch (command.steering()) {
            case START, PAUSE -> switchOff(named, command.steering() == Statement.Steering.PAUSE);
            case STOP -> {
                switchOff(named, true);
                named.apply(now).forEach(view -> background.interrupt(view.id()));
            }
            case CANCEL -> named.apply(now).forEach(view -> background.interrupt(view.id()));
            case REFRESH, CASCADE -> {
                if (isManaged) {
                    planner.shield(now, scheduled.get(0));
                    planner.refresher().refresh(scheduled.get(0), false, false, caller.cancellation());
                } else {
                    scheduled.forEach(view ->
                            background.refreshable().request(view, command.steering() == Statement.Steering.CASCADE));
                }
            }
            case WAIT -> {
                // A managed view is right without a wait.
                if (!isManaged) {
                    background
                            .refreshable()
                            .await(scheduled.get(0), caller.cancellation())
                            .ifPresent(cause -> {
                                throw new QueryException(
                                        REFRESH_FAILED,
                                        "Refresh failed: "
                                                + (now.find(scheduled.get(0)).orElse(null)
                                                                        instanceof ViewDefinition view
                                                                && ViewErrors.areShownTo(caller.authority(), now, view)
                                                        ? cause
                                                        : cause.replaceFirst(
                                                                ViewErrors.TEXT, ViewErrors.HIDDEN + ". ($1)")));
                            });
                }
            }
        }
        background.refreshable().tick();
    }

    public void fakeTime(Statement.FakeTime command) {
        String time = command.time();
        background
                .refreshable()
                .setFakeTime(
                        caller.qualify(command.view()),
                        time == null ? null : (Instant) ValueParser.parse(Types.DATE_TIME, time));
    }

    private void switchOff(Function<Schema, List<? extends Definition>> named, boolean off) {
        caller.commit(state -> {
            State changed = state;
            for (Definition definition : named.apply(state.schema())) {
                changed = changed.withStopped(definition.id(), off);
            }
            return changed;
        });
    }
}
