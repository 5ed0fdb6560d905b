package dev.freshet.statement.admin;

import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.analyze.names.Scope;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Activities;
import dev.freshet.system.Activity;
import dev.freshet.system.Rows;
import dev.freshet.type.Types;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** KILL QUERY. Without the privilege, it finds only the user's own statements. */
public record KillHandler(Caller caller, QueryPlanner planner, Reply reply, Activities activities) {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(10);

    public void run(Statement.Kill kill) {

        Authority authority = caller.authority();
        List<Activity> others =
                activities.running(authority, authority.has(Privilege.KILL_QUERY, Place.EVERYWHERE)).stream()
                        .filter(each -> each != reply.activity())
                        .toList();
        try (Snapshot snapshot = caller.read()) {
            Plan rows = Activities.processes(others);
            Expression condition = planner.analyzer(snapshot).condition(kill.where(), Scope.of(rows.columns()));
            Column number = new Column("number", Types.INT64);
            List<List<@Nullable Object>> found = snapshot.transaction()
                    .rows(Plans.filter(Plans.numbered(rows, number, List.of(), List.of()), condition));
            List<Activity> chosen = found.stream()
                    .map(row -> others.get(
                            ((Long) requireNonNull(row.get(rows.columns().size()))).intValue() - 1))
                    .toList();
            if (kill.mode() != Statement.KillMode.TEST) {
                chosen.forEach(Activity::cancel);
            }
            while (kill.mode() == Statement.KillMode.SYNC && chosen.stream().anyMatch(activities::isRunning)) {
                caller.cancellation().check();
                LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
            }
            String status = switch (kill.mode()) {
                case ASYNC -> "waiting";
                case SYNC -> "finished";
                case TEST -> "unknown_status";
            };
            reply.emit(
                    snapshot,
                    Rows.table(
                            "kill_status String, query_id String, user String, query String",
                            found.stream().map(row -> Rows.row(status, row.get(0), row.get(1), row.get(2)))));
        }
    }
}
