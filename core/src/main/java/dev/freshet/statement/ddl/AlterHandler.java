package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.table.Partitions;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.dml.Mutations;
import dev.freshet.statement.dml.PartitionChanges;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.memory.RowLocator;
import dev.freshet.storage.table.Attachments;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.Merges;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** ALTER TABLE, UPDATE and DELETE. The commands run in order, and commit together. */
public record AlterHandler(Caller caller, QueryPlanner planner, Reply reply) {

    public void run(Statement.Alter alter) {
        while (true) {
            try {
                attempt(alter);
                return;
            } catch (RowLocator.Outdated outdated) {
                // Nothing was committed, and memory has dropped what misled it.
                reply.warnings().clear();
            }
        }
    }

    /** The first name is that of the altered table. A change of rows locks no view, so it waits for no refresh. */
    private List<Definition> locks(Schema schema, List<Name> names, List<Alteration> commands) {
        List<Definition> locks = new ArrayList<>(
                names.stream().map(name -> caller.table(schema, name)).toList());
        TableDefinition table = caller.table(schema, names.get(0));
        for (Alteration command : commands) {
            if (command instanceof Alteration.OnPartition on) {
                if (on.action() == Alteration.PartitionAction.DETACH
                        || (on.action() == Alteration.PartitionAction.ATTACH && on.other() == null)) {
                    locks.addAll(Attachments.readers(schema, table));
                }
            } else if (command instanceof Alteration.MaterializeTtl) {
                locks.addAll(ExpiredRows.locks(schema, table));
            } else if (!(command instanceof Alteration.Update
                    || command instanceof Alteration.Delete
                    || command instanceof Alteration.ResetColumn)) {
                locks.addAll(KeptHistory.locks(schema, table.name()));
            }
            if (command instanceof Alteration.DropElement) {
                locks.addAll(Projections.views(schema, table));
            } else if (command instanceof Alteration.RenameColumn) {
                schema.all(ViewDefinition.class).stream()
                        .filter(view -> view.sources().contains(table.name()))
                        .forEach(locks::add);
            }
        }
        return locks;
    }

    private void attempt(Statement.Alter alter) {
        List<Alteration> commands = alter.commands();
        List<Name> names = Stream.concat(
                        Stream.of(alter.table()),
                        commands.stream()
                                .flatMap(command -> Stream.ofNullable(
                                        command instanceof Alteration.OnPartition on ? on.other() : null)))
                .toList();
        try (Write write = caller.write(schema -> locks(schema, names, commands))) {
            names.forEach(name -> caller.table(write.schema(), name)
                    .refuseIfQueue("cannot be altered. Use CREATE OR REPLACE TABLE, which keeps its offsets"));
            // A Distributed table has columns to change, and its rows are refused where they are reached.
            names.stream()
                    .map(name -> caller.table(write.schema(), name))
                    .filter(TableDefinition::isExternal)
                    .forEach(TableDefinition::requireOwnRows);
            // DuckDB's own ALTER cannot follow other changes to a table in one transaction.
            boolean inPlace = commands.stream()
                    .noneMatch(command -> command instanceof Alteration.Update
                            || command instanceof Alteration.Delete
                            || command instanceof Alteration.OnPartition
                            || command instanceof Alteration.ResetColumn
                            || command instanceof Alteration.MaterializeTtl
                            || command instanceof Alteration.ModifyTtl);
            DefinitionChanges changes =
                    new DefinitionChanges(caller, planner, write, new ViewsAbove(planner, reply, write), inPlace);
            for (Alteration command : commands) {
                TableDefinition table = caller.table(write.schema(), alter.table());
                if (command instanceof Alteration.Update update) {
                    new Mutations(planner.analyzer(write), reply, write, table).update(update);
                } else if (command instanceof Alteration.Delete delete) {
                    new Mutations(planner.analyzer(write), reply, write, table).delete(delete.where());
                } else if (command instanceof Alteration.ResetColumn reset) {
                    new Mutations(planner.analyzer(write), reply, write, table).reset(reset);
                } else if (command instanceof Alteration.MaterializeTtl ttl) {
                    table.requireOwnRows();
                    Merges merges = new Merges(table, planner.analyzer(write));
                    merges.expireAll(
                            write,
                            new Partitions(planner.analyzer(write), table, merges.scan()).matches(ttl.partition()));
                } else if (command instanceof Alteration.ModifyComment
                        && !(caller.get(write.schema(), alter.table()) instanceof TableDefinition)) {
                    throw new QueryException(NOT_IMPLEMENTED, "MODIFY COMMENT is not supported on a view");
                } else if (command instanceof Alteration.OnPartition partition) {
                    new PartitionChanges(caller, planner.analyzer(write), write, table).apply(partition);
                } else {
                    changes.apply(table, command);
                }
            }
            changes.finish(caller.table(write.schema(), alter.table()));
            write.commit();
        }
    }
}
