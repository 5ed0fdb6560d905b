package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.DATABASE_ALREADY_EXISTS;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.Schema;
import dev.freshet.error.QueryException;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.time.Duration;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.Function;

/** CREATE DATABASE, DROP DATABASE and USE. */
public record DatabaseHandler(Caller caller, Background background) {

    public void create(Statement.CreateDatabase create) {
        caller.commit(state -> {
            if (create.ifNotExists() && state.schema().hasDatabase(create.name())) {
                return state;
            }
            requireFree(state.schema(), create.name());
            return state.withSchema(state.schema().withDatabase(create.name()));
        });
    }

    public static void requireFree(Schema schema, String name) {
        if (Place.isTemporary(name)) {
            throw new QueryException(BAD_ARGUMENTS, "A database's name cannot start with " + Place.TEMPORARY);
        } else if (schema.hasDatabase(name)) {
            throw new QueryException(
                    DATABASE_ALREADY_EXISTS, "Database " + Quoting.identifier(name) + " already exists");
        }
    }

    /** The consumer adds to the write, once the database's objects are known to be free to go. */
    public void drop(Statement.DropDatabase drop, Duration undropTime, Consumer<Write> beforeCommit) {
        String name = drop.name();
        if (name.equals(Schema.SYSTEM) || name.equals("default")) {
            throw new QueryException(BAD_ARGUMENTS, "The database " + name + " cannot be dropped");
        }
        Function<Schema, Collection<? extends Definition>> contents = schema -> schema.withDetached().stream()
                .filter(each -> each.name().database().equals(name))
                .toList();
        DropHandler drops = new DropHandler(caller, background);
        try (Write write = drops.lock(contents)) {
            if (drop.ifExists() && !write.schema().hasDatabase(name)) {
                return;
            }
            write.schema().requireDatabase(name);
            drops.drop(
                    write,
                    contents.apply(write.schema()).stream()
                            .filter(each -> !Projections.isView(each.name()))
                            .toList(),
                    drop.sync() ? Duration.ZERO : undropTime);
            write.change(state -> {
                if (!contents.apply(state.schema()).isEmpty()) {
                    throw new QueryException(
                            ABORTED,
                            "A table was created in " + Quoting.identifier(name)
                                    + " while it was being dropped. Try again");
                }
                return state.withSchema(state.schema().withoutDatabase(name));
            });
            beforeCommit.accept(write);
            write.commit();
        }
    }
}
