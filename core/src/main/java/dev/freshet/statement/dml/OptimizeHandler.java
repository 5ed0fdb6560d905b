package dev.freshet.statement.dml;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.table.Partitions;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Lists;
import dev.freshet.context.ObjectSettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.Merges;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.managed.StageStores;
import java.util.List;
import java.util.function.Function;

/** OPTIMIZE. With or without FINAL, it merges fully, applies TTL, and stores the rows in order. */
public record OptimizeHandler(Caller caller, QueryPlanner planner) {

    public void run(Statement.Optimize optimize) {
        Function<Schema, Definition> named = schema -> caller.get(schema, optimize.table()) instanceof ManagedView view
                ? view
                : caller.table(schema, optimize.table());
        try (Write write = caller.write(schema -> named.apply(schema) instanceof TableDefinition table
                ? Lists.concat(List.of(table), ExpiredRows.locks(schema, table))
                : List.of(named.apply(schema)))) {
            Definition definition = named.apply(write.schema());
            if (definition instanceof TableDefinition table) {
                optimize(write, table, optimize);
            } else if (optimize.deduplicateBy() != null || optimize.partition() != null || optimize.cleanup()) {
                throw new QueryException(BAD_ARGUMENTS, "A managed view takes no PARTITION, DEDUPLICATE or CLEANUP");
            } else {
                ManagedView view = (ManagedView) definition;
                StageStores.of(view).compact(write, planner.compile(view, write));
            }
            write.commit();
        }
    }

    private void optimize(Write write, TableDefinition table, Statement.Optimize optimize) {
        if (!table.tableEngine().isMergeTree()) {
            throw new QueryException(NOT_IMPLEMENTED, "The engine " + table.engine() + " does not support OPTIMIZE");
        }
        Analyzer analyzer = planner.analyzer(write);
        Merges merges = new Merges(table, analyzer);
        Plan.Scan scan = merges.scan();
        Function<String, Expression> column = name -> analyzer.scalar(
                new Expr.Identifier(List.of(table.column(name).name()), Position.NONE), analyzer.scope(table, scan));
        Expression partition = optimize.partition() == null
                ? Expressions.TRUE
                : new Partitions(analyzer, table, scan).matches(optimize.partition());
        merges.mergeAll(write, partition);
        List<String> by = optimize.deduplicateBy();
        if (by != null) {
            if (!by.isEmpty()
                    && !Identifiers.keyColumns(table).stream()
                            .map(ColumnDefinition::name)
                            .allMatch(by::contains)) {
                throw new QueryException(
                        THERE_IS_NO_COLUMN, "DEDUPLICATE BY must name every column of the sorting and partition keys");
            }
            merges.deduplicate(
                    write,
                    partition,
                    (by.isEmpty() ? table.storedColumns().stream().map(ColumnDefinition::name) : by.stream())
                            .map(column)
                            .toList());
        }
        TableWriter writer = new TableWriter(write, table, analyzer);
        if (optimize.cleanup()) {
            writer.deleteKeepingParts(scan, Expressions.and(List.of(partition, column.apply(deletionColumn(table)))));
        }
        merges.expireAll(write, partition);
        if (optimize.partition() == null) {
            writer.recluster();
        }
    }

    private static String deletionColumn(TableDefinition table) {
        TableEngine engine = table.tableEngine();
        if (engine.family() != TableEngine.Family.REPLACING
                || engine.arguments().size() < 2) {
            throw new QueryException(BAD_ARGUMENTS, "CLEANUP is for a ReplacingMergeTree with a deletion column");
        }
        if (!table.settings().get(ObjectSettings.ALLOW_CLEANUP)) {
            throw new QueryException(
                    SUPPORT_IS_DISABLED,
                    "CLEANUP needs the table setting allow_experimental_replacing_merge_with_cleanup = 1");
        }
        return engine.arguments().get(1);
    }
}
