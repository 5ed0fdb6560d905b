package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.sql.Alteration;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Write;
import java.util.List;

/** ALTER TABLE, UPDATE and DELETE. The commands run in order, and commit together. */
final class AlterHandler {
    private AlterHandler() {}

    static void run(Execution execution, Statement.Alter alter) {
        try (Write write = execution.write(schema -> List.of(execution.table(schema, alter.table())))) {
            for (Alteration command : alter.commands()) {
                Mutations mutations = new Mutations(execution, write, execution.table(write.schema(), alter.table()));
                if (command instanceof Alteration.Update update) {
                    mutations.update(update);
                } else if (command instanceof Alteration.Delete delete) {
                    mutations.delete(delete.where());
                } else {
                    throw new QueryException(
                            NOT_IMPLEMENTED,
                            "ALTER TABLE supports UPDATE and DELETE, not "
                                    + command.getClass().getSimpleName());
                }
            }
            write.commit();
        }
    }
}
