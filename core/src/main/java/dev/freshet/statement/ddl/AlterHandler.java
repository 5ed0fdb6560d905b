package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.external.kafka.KafkaTable;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.statement.dml.Mutations;
import dev.freshet.statement.dml.PartitionChanges;
import dev.freshet.statement.view.RefreshableViewHandler;
import dev.freshet.statement.view.TriggeredViewHandler;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import java.util.List;
import java.util.stream.Stream;

/** ALTER TABLE, UPDATE and DELETE. The commands run in order, and commit together. */
public final class AlterHandler {
    private AlterHandler() {}

    public static void run(Execution execution, Statement.Alter alter) {
        List<Alteration> commands = alter.commands();
        boolean isRefreshable =
                execution.get(execution.instance().store().state().schema(), alter.table())
                                instanceof ViewDefinition view
                        && view.kind() == ViewDefinition.Kind.REFRESHABLE;
        if (commands.stream()
                .anyMatch(command -> command instanceof Alteration.ModifyRefresh
                        || command instanceof Alteration.ModifyQuery
                        || (isRefreshable && command instanceof Alteration.ModifySettings))) {
            if (commands.size() == 1 && commands.get(0) instanceof Alteration.ModifyRefresh modify) {
                RefreshableViewHandler.modifyRefresh(execution, alter.table(), modify.clause());
            } else if (commands.size() == 1 && commands.get(0) instanceof Alteration.ModifyQuery modify) {
                if (isRefreshable) {
                    RefreshableViewHandler.modifyQuery(execution, alter.table(), modify.query());
                } else {
                    TriggeredViewHandler.modifyQuery(execution, alter.table(), modify.query());
                }
            } else {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        alter.table().position(),
                        "MODIFY QUERY and MODIFY REFRESH each take an ALTER of their own, and a refresh's settings change with MODIFY REFRESH");
            }
            return;
        }
        List<Name> names = Stream.concat(
                        Stream.of(alter.table()),
                        commands.stream()
                                .flatMap(command -> Stream.ofNullable(
                                        command instanceof Alteration.OnPartition on ? on.other() : null)))
                .toList();
        boolean involvesReaders = commands.stream()
                .anyMatch(command -> command instanceof Alteration.OnPartition on
                        && (on.action() == Alteration.PartitionAction.DETACH
                                || (on.action() == Alteration.PartitionAction.ATTACH && on.other() == null)));
        try (Write write = execution.write(schema -> Lists.<Definition>concat(
                names.stream().map(name -> execution.table(schema, name)).toList(),
                involvesReaders ? Attachments.readers(schema, execution.table(schema, alter.table())) : List.of()))) {
            names.forEach(name -> KafkaTable.refuse(
                    execution.table(write.schema(), name),
                    "cannot be altered. Use CREATE OR REPLACE TABLE, which keeps its offsets"));
            names.forEach(name -> execution.table(write.schema(), name).requireOwnRows());
            // DuckDB's own ALTER cannot follow other changes to a table in one transaction.
            boolean inPlace = commands.stream()
                    .noneMatch(command -> command instanceof Alteration.Update
                            || command instanceof Alteration.Delete
                            || command instanceof Alteration.OnPartition
                            || command instanceof Alteration.ModifyTtl);
            DefinitionChanges changes = new DefinitionChanges(execution, write, inPlace);
            for (Alteration command : commands) {
                TableDefinition table = execution.table(write.schema(), alter.table());
                if (command instanceof Alteration.Update update) {
                    new Mutations(execution, write, table).update(update);
                } else if (command instanceof Alteration.Delete delete) {
                    new Mutations(execution, write, table).delete(delete.where());
                } else if (command instanceof Alteration.OnPartition partition) {
                    new PartitionChanges(execution, write, table).apply(partition);
                } else {
                    changes.apply(table, command);
                }
            }
            changes.finish(execution.table(write.schema(), alter.table()));
            write.commit();
        }
    }
}
