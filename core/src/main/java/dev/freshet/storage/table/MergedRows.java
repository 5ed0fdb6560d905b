package dev.freshet.storage.table;

import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The rows that merges have folded into others or cancelled, as they were before, until every stream on their table has passed them. An
 * append-only stream gives these in place of what became of them, so what it gives does not depend on when the table merged.
 */
final class MergedRows {
    private MergedRows() {}

    private static Plan.Scan log(Plan.Scan live) {
        return live.from(TableDefinition.mergedName(live.table()));
    }

    /** The log, with the columns of the scan, if the table has one. */
    static Optional<Plan> find(Transaction transaction, Plan.Scan live) {
        return Optional.<Plan>of(log(live))
                .filter(any -> transaction.hasTable(log(live).table()));
    }

    /** Copies into the log the rows that a merge is about to change, if a stream has yet to get them. They have the scan's columns. */
    static void keep(Write write, TableDefinition table, Plan.Scan live, Plan rows) {
        Transaction transaction = write.transaction();
        Plan.Scan log = log(live);
        OptionalLong passed = new Consumers(write.state(), table).insertsPassedByAll();
        boolean exists = transaction.hasTable(log.table());
        if (passed.isEmpty()) {
            if (exists) {
                transaction.dropTable(log.table());
            }
            return;
        }
        Expression isPending = Expressions.call(
                "greater", HiddenColumn.BLOCK_NUMBER.in(live), Expressions.literal(passed.getAsLong()));
        if (exists) {
            transaction.delete(log, Expressions.isNotTrue(isPending));
        } else {
            transaction.createTable(log);
        }
        // The result of a merge has the identity of its first row, which is in the log already.
        transaction.insert(
                log, matching(Plan.Join.Kind.ANTI, Plans.filter(rows, isPending), log, TableWriter.identity(live)));
    }

    /** Whether the table has a log, which a deletion must keep in step. */
    static boolean exist(Transaction transaction, TableDefinition table) {
        return table.tableEngine().merges() && transaction.hasTable(TableDefinition.mergedName(table.storedName()));
    }

    /** The logged rows that meet a condition on the scan. */
    static Plan meeting(Plan.Scan live, Expression condition) {
        return Plans.filter(log(live), condition);
    }

    /**
     * Takes out of the log what a deletion would have removed if the table had not merged. It is to be called after the deletion.
     *
     * @param keys are the values that rows must share to merge
     * @param deleted are the rows that went. The parts of a merged one go with it.
     * @param named are the logged rows that met the deletion's condition. They go if they had cancelled out, and so have no merged row.
     */
    static void forget(
            Transaction transaction,
            TableDefinition table,
            Plan.Scan live,
            List<Expression> keys,
            Plan deleted,
            Plan named) {
        // A merge writes its results anew, which tells them from the rows of their key that were inserted since.
        Expression isMerged =
                Expressions.call("greater", HiddenColumn.WRITTEN.in(live), HiddenColumn.BLOCK_NUMBER.in(live));
        Plan parts = byKey(Plan.Join.Kind.SEMI, log(live), keys, Plans.filter(deleted, isMerged));
        Plan gone = Plans.union(
                live.columns(),
                List.of(
                        byKey(Plan.Join.Kind.ANTI, parts, keys, Plans.filter(live, isMerged)),
                        byKey(Plan.Join.Kind.ANTI, named, keys, live)));
        Plan.Scan detached = live.from(TableDefinition.detachedName(table.id()));
        if (transaction.hasTable(detached.table())) {
            // The parts of a detached row are all that a stream will ever get of it.
            gone = byKey(Plan.Join.Kind.ANTI, gone, keys, detached);
        }
        List<Column> identity = TableWriter.identity(live);
        transaction.deleteMatching(log(live), identity, transaction.materialize(gone), identity);
    }

    private static Plan byKey(Plan.Join.Kind kind, Plan rows, List<Expression> keys, Plan others) {
        List<Column> columns =
                keys.stream().map(key -> new Column("key", key.type())).toList();
        return Plans.matching(kind, rows, keys, Plans.project(others, Maps.zip(columns, keys)), columns);
    }

    /** The rows that meet a condition on the scan, as if they had never merged. The scan must read the rows' identity. */
    static Plan unmerged(Transaction transaction, Plan.Scan live, List<Column> identity, Expression condition) {
        Plan rows = Plans.filter(live, condition);
        if (!transaction.hasTable(log(live).table())) {
            return rows;
        }
        Plan taken = Plans.filter(log(live), condition);
        return Plans.union(live.columns(), List.of(taken, matching(Plan.Join.Kind.ANTI, rows, taken, identity)));
    }

    /** The rows that a merge made of logged ones (SEMI), or the others (ANTI). Both plans have the identity's columns. */
    static Plan matching(Plan.Join.Kind kind, Plan rows, Plan logged, List<Column> identity) {
        Expression offset = ColumnMerges.insertedOffset(identity.get(1));
        Plan origins = Plans.project(
                logged,
                Maps.zip(
                        List.of(identity.get(0), new Column("offset", offset.type())),
                        List.of(identity.get(0), offset)));
        return Plans.matching(kind, rows, List.of(identity.get(0), offset), origins, origins.columns());
    }
}
