package dev.freshet.statement.backup;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.BackupSettings;
import dev.freshet.mirror.MirroredTables;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.statement.Caller;
import dev.freshet.storage.backup.BackupWriter;
import dev.freshet.storage.table.DroppedTables;
import java.util.Set;
import java.util.stream.Collectors;

/** Picks what a backup of some tables or databases holds. It has no user, policy, function or mirror, and nothing of any other table. */
public record PartialBackup(Caller caller, BackupRequest request) {
    public BackupWriter.Contents of(State state) {
        Selection selection = Selection.of(request.items(), state.schema(), caller);
        boolean withRows = !request.options().get(BackupSettings.STRUCTURE_ONLY);
        for (Definition object : selection.objects()) {
            requireReadable(caller.authority(), state, object, withRows);
        }
        Renumbering copy = new Renumbering(state, selection.objects(), selection.names(), id -> id);
        Set<Long> ids = copy.parts().stream().map(Definition::id).collect(Collectors.toSet());
        return new BackupWriter.Contents(
                copy.withMeanings(copy.state(selection.databases(), withRows)),
                table -> withRows && table.startsWith("t") && ids.contains(DroppedTables.ownerOf(table)));
    }

    /** Whoever takes an object into a backup, or out of one, can get at all its rows and at the credentials in its definition. */
    static void requireReadable(Authority user, State state, Definition object, boolean withRows) {
        user.require(Privilege.SELECT, object.name().place());
        for (Definition part : Selection.parts(state.schema(), object)) {
            user.requireUnfiltered(part.name().place(), "a backup of it");
        }
        if ((object instanceof TableDefinition table && table.isExternal())
                || !SqlText.of(object.syntax()).equals(SqlText.toStore(object.syntax()))) {
            user.require(Privilege.ALL, Place.EVERYWHERE);
        }
        // Without its mirror, nothing would say that the table lacks rows.
        if (withRows && object instanceof TableDefinition) {
            MirroredTables.requireCurrent(state, object, user);
        }
    }
}
