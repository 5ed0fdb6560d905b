package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.DATABASE_ALREADY_EXISTS;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** CREATE DATABASE, DROP DATABASE and USE. */
public final class DatabaseHandler {
    private DatabaseHandler() {}

    public static void use(Execution execution, Statement.Use use) {
        execution.instance().store().state().schema().requireDatabase(use.database());
        execution.session().use(use.database());
    }

    public static void create(Execution execution, Statement.CreateDatabase create) {
        try (Write write = execution.write(schema -> List.of())) {
            write.change(state -> {
                if (!state.schema().hasDatabase(create.name())) {
                    return state.withSchema(state.schema().withDatabase(create.name()));
                }
                if (create.ifNotExists()) {
                    return state;
                }
                throw new QueryException(
                        DATABASE_ALREADY_EXISTS, "Database " + Quoting.identifier(create.name()) + " already exists");
            });
            write.commit();
        }
    }

    public static void drop(Execution execution, Statement.DropDatabase drop) {
        String name = drop.name();
        if (name.equals(Schema.SYSTEM) || name.equals("default")) {
            throw new QueryException(BAD_ARGUMENTS, "The database " + name + " cannot be dropped");
        }
        Function<Schema, Collection<? extends Definition>> contents =
                schema -> Lists.<Definition>concat(schema.definitions(), schema.detached()).stream()
                        .filter(each -> each.name().database().equals(name))
                        .toList();
        try (Write write = DropHandler.lock(execution, contents)) {
            if (drop.ifExists() && !write.schema().hasDatabase(name)) {
                return;
            }
            write.schema().requireDatabase(name);
            DropHandler.drop(write, contents.apply(write.schema()));
            write.change(state -> {
                if (!contents.apply(state.schema()).isEmpty()) {
                    throw new QueryException(
                            ABORTED,
                            "A table was created in " + Quoting.identifier(name)
                                    + " while it was being dropped. Try again");
                }
                return state.withSchema(state.schema().withoutDatabase(name));
            });
            write.commit();
        }
    }
}
