package dev.freshet.storage;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.ObjectSettings;
import dev.freshet.engine.Transaction;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.stream.Stream;

/** A table's side table: removed rows, each with the version that removed it, until no consumer needs them. */
public final class RemovedRows {
    private RemovedRows() {}

    static Plan.Scan scan(TableDefinition table) {
        return scan(table, table.scan());
    }

    /** With the columns of a scan of the live rows, and two more. */
    static Plan.Scan scan(TableDefinition table, Plan.Scan live) {
        return live.from(TableDefinition.removedName(table.id()))
                .with(HiddenColumn.REMOVED.column(), HiddenColumn.REMOVED.storedName())
                .with(HiddenColumn.REMOVED_AT.column(), HiddenColumn.REMOVED_AT.storedName());
    }

    /** The rows that the table had at a version and has lost since, with the columns of a scan of the live rows. */
    public static Plan since(TableDefinition table, Plan.Scan live, long version) {
        Plan.Scan side = scan(table, live);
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

    static Plan stamp(Plan rows, Expression version, long now) {
        return Plans.extend(
                rows,
                Plans.zip(
                        List.of(HiddenColumn.REMOVED.column(), HiddenColumn.REMOVED_AT.column()),
                        List.of(version, Expressions.literal(now))));
    }

    /** Whether {@link #forget} has work to do. It needs no query. */
    public static boolean hasOutdated(State state, TableDefinition table, long now) {
        TableVersion version = state.version(table.id());
        return version.oldestRemovalAt() > 0
                && (version.oldestRemovalAt() < retainedFrom(table, now)
                        || passedByAll(state, table) > version.historyFrom());
    }

    private static long retainedFrom(TableDefinition table, long now) {
        return now - table.settings().get(ObjectSettings.CHANGE_RETENTION).toMillis();
    }

    /** The version up to which no consumer needs removed rows. One that is not yet built may be building from any. */
    private static long passedByAll(State state, TableDefinition table) {
        return Math.min(passedByViews(state, table), passedByStreams(state, table));
    }

    /** A stale stream will never read again, and holds nothing back. */
    private static long passedByStreams(State state, TableDefinition table) {
        TableVersion now = state.version(table.id());
        return state.schema().standardStreams(table.name()).stream()
                .map(stream -> state.offset(stream.id()))
                .filter(offset -> offset.cut() == null)
                .flatMap(offset -> Stream.ofNullable(offset.versions().get(table.id())))
                .mapToLong(TableVersion::version)
                .filter(version -> version >= now.historyFrom())
                .min()
                .orElse(now.version());
    }

    private static long passedByViews(State state, TableDefinition table) {
        return state.schema().consumers(table.name()).stream()
                .mapToLong(view -> state.checkpoint(view.id())
                        .map(checkpoint -> checkpoint.sources().get(table.id()))
                        .map(TableVersion::version)
                        .orElse(0L))
                .min()
                .orElse(state.version(table.id()).version());
    }

    /** Deletes the rows that every consumer has passed or that are past change_retention, and moves the history's start. */
    public static void forget(Write write, TableDefinition table) {
        write.requireLocked(table);
        Transaction transaction = write.transaction();
        Plan.Scan rows = scan(table);
        Column removed = rows.columns().get(rows.columns().size() - 2);
        Column removedAt = rows.columns().get(rows.columns().size() - 1);
        long upTo = passedByAll(write.state(), table);
        Expression expired = Expressions.call("less", removedAt, Expressions.literal(retainedFrom(table, write.now())));
        if (transaction.aggregate(Plans.filter(rows, expired), AggregateCall.of(Accumulator::max, removed))
                instanceof Long lastExpired) {
            upTo = Math.max(upTo, lastExpired);
        }
        transaction.delete(rows, Expressions.call("lessOrEquals", removed, Expressions.literal(upTo)));
        long oldest = transaction.aggregate(rows, AggregateCall.of(Accumulator::min, removedAt)) instanceof Long time
                ? time
                : 0;
        TableVersion next = write.state().version(table.id()).forgetting(upTo, oldest);
        write.change(state -> state.withVersion(table.id(), next));
    }
}
