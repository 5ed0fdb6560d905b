package dev.freshet.storage.table;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import java.util.List;

/** The side table of a table, or of a view's stage: removed rows, each with the version that removed it, until no consumer needs them. */
public final class RemovedRows {
    private RemovedRows() {}

    public static Plan.Scan scan(TableDefinition table) {
        return scan(table.scan());
    }

    /** Scans the side table, with the columns of a scan of the live rows and then the version and the time of removal. */
    public static Plan.Scan scan(Plan.Scan live) {
        return live.from(TableDefinition.removedName(live.table()))
                .with(HiddenColumn.REMOVED.column(), HiddenColumn.REMOVED.storedName())
                .with(HiddenColumn.REMOVED_AT.column(), HiddenColumn.REMOVED_AT.storedName());
    }

    /** The rows that the table had at a version and has lost since, with the columns of a scan of the live rows. */
    public static Plan since(Plan.Scan live, long version) {
        Plan.Scan side = scan(live);
        Column removed = side.columns().get(live.columns().size());
        Expression at = Expressions.literal(version);
        return Plans.select(
                Plans.filter(
                        side,
                        Expressions.and(List.of(
                                Expressions.call("lessOrEquals", HiddenColumn.WRITTEN.in(live), at),
                                Expressions.call("greater", removed, at)))),
                live.columns());
    }

    public static Plan stamp(Plan rows, Expression version, long now) {
        return Plans.extend(
                rows,
                Maps.zip(
                        List.of(HiddenColumn.REMOVED.column(), HiddenColumn.REMOVED_AT.column()),
                        List.of(version, Expressions.literal(now))));
    }

    /** Whether {@link #forget} has work to do. It needs no query. */
    public static boolean hasOutdated(State state, Definition table, Retention retention) {
        TableVersion version = state.version(table.id());
        return version.oldestRemovalAt() > 0
                && (version.oldestRemovalAt() < retention.from(table)
                        || new Consumers(state, table).removalsPassedByAll(retention) > version.historyFrom());
    }

    private static List<String> storedNames(State state, Definition source) {
        return source instanceof TableDefinition table
                ? List.of(table.storedName())
                : state.checkpoint(source.id()).orElseThrow().exposed().stream()
                        .map(stage -> ViewDefinition.stageName(source.id(), stage))
                        .toList();
    }

    /** Deletes the rows that every consumer has passed or that are past change_retention, and moves the history's start. */
    public static void forget(Write write, Definition table, Retention retention) {
        write.requireLocked(table);
        Transaction transaction = write.transaction();
        Column removed = HiddenColumn.REMOVED.column();
        Column removedAt = HiddenColumn.REMOVED_AT.column();
        List<Plan.Scan> sides = storedNames(write.state(), table).stream()
                .map(name -> new Plan.Scan(
                        Plan.Scan.UNVERSIONED,
                        TableDefinition.removedName(name),
                        Maps.zip(List.of(removed, removedAt), List.of(removed.name(), removedAt.name()))))
                .toList();
        Plan rows = Plans.union(List.of(removed, removedAt), List.copyOf(sides));
        long upTo = new Consumers(write.state(), table).removalsPassedByAll(retention);
        Expression expired = Expressions.call("less", removedAt, Expressions.literal(retention.from(table)));
        if (transaction.aggregate(Plans.filter(rows, expired), AggregateCall.of(Accumulator::max, removed))
                instanceof Long lastExpired) {
            upTo = Math.max(upTo, lastExpired);
        }
        for (Plan.Scan side : sides) {
            transaction.delete(side, Expressions.call("lessOrEquals", removed, Expressions.literal(upTo)));
        }
        long oldest = transaction.aggregate(rows, AggregateCall.of(Accumulator::min, removedAt)) instanceof Long time
                ? time
                : 0;
        TableVersion next = write.state().version(table.id()).forgetting(upTo, oldest);
        write.change(state -> state.withVersion(table.id(), next));
    }
}
