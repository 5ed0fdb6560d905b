package dev.freshet.mirror;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import java.util.Optional;

/** Adds tables to mirrors, and keeps readers from those that are not current. */
public final class MirroredTables {
    private MirroredTables() {}

    /** Creates the empty local table, which the follower will fill. */
    public static MirroredTable create(Write write, String database, SourceTable source) {
        QualifiedName name = new QualifiedName(database, source.name());
        TableDefinition table = new TableShape(source).definition(write.newId(), name, field -> write.newId());
        TableWriter.create(write, table);
        write.change(state -> {
            if (state.schema().find(name).isPresent()
                    || state.schema().findDetached(name).isPresent()) {
                throw new QueryException(TABLE_ALREADY_EXISTS, "Table " + name + " already exists");
            }
            return state.with(table);
        });
        return MirroredTable.toCopy(table.id());
    }

    /** Fails if the object, or a table from which it gets its rows, is stopped or in its first copy. */
    public static void requireCurrent(State state, Definition read, Authority reader) {
        if (!state.mirrors().isEmpty()) {
            for (Definition each : state.schema().under(read)) {
                unlessCurrent(state, each).ifPresent(table -> {
                    throw notCurrent(each.name(), table, reader);
                });
            }
        }
    }

    /** The same for a run of the view's query. Its failure goes into a log that others read, so it names nothing. */
    public static void requireCurrentUnder(State state, ViewDefinition view) {
        if (!state.mirrors().isEmpty()
                && state.schema().underQuery(view).stream()
                        .anyMatch(each -> unlessCurrent(state, each).isPresent())) {
            throw new QueryException(
                    CANNOT_READ_ALL_DATA,
                    "A mirrored table under the view is stopped or still being copied. See system.mirrors");
        }
    }

    private static Optional<MirroredTable> unlessCurrent(State state, Definition read) {
        return state.mirror(read.name().database())
                .map(mirror -> mirror.tables().get(read.name().table()))
                .filter(table -> table.id() == read.id() && table.status() != MirroredTable.Status.FOLLOWING);
    }

    /** The reason may quote a value of the table. */
    public static QueryException notCurrent(QualifiedName name, MirroredTable table, Authority reader) {
        String subject = reader.has(Privilege.SHOW_TABLES, name.place())
                ? "The mirrored table " + name
                : "A mirrored table under the view";
        return new QueryException(
                CANNOT_READ_ALL_DATA,
                table.status() == MirroredTable.Status.COPYING
                        ? subject
                                + " is still being copied. system.mirrors shows how far that is, and SYSTEM SYNC DATABASE waits for it"
                        : subject + " is stopped"
                                + (reader.seesAllOf(name.place())
                                        ? ", as " + table.reason()
                                        : ". system.mirrors tells why"));
    }
}
