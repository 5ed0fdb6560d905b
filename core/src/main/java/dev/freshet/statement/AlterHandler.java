package dev.freshet.statement;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.sql.Alteration;
import dev.freshet.sql.Name;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Write;
import java.util.List;
import java.util.stream.Stream;

/** ALTER TABLE, UPDATE and DELETE. The commands run in order, and commit together. */
final class AlterHandler {
    private AlterHandler() {}

    static void run(Execution execution, Statement.Alter alter) {
        List<Alteration> commands = alter.commands();
        if (commands.size() == 1 && commands.get(0) instanceof Alteration.ModifyQuery modify) {
            TriggeredViewHandler.modifyQuery(execution, alter.table(), modify.query());
            return;
        }
        List<Name> names = Stream.concat(
                        Stream.of(alter.table()),
                        commands.stream()
                                .flatMap(command -> Stream.ofNullable(
                                        command instanceof Alteration.OnPartition on ? on.other() : null)))
                .toList();
        try (Write write = execution.write(schema ->
                names.stream().map(name -> execution.table(schema, name)).toList())) {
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
