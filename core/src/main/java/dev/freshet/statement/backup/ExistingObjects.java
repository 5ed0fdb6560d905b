package dev.freshet.statement.backup;

import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_TABLE;

import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.BackupSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.statement.Caller;
import dev.freshet.statement.ddl.KeptHistory;
import dev.freshet.statement.ddl.Reinstatement;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.Origins;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Field;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Restores into objects that the server has already. They keep their ids and definitions, and their tables get the rows as an insert that fires no view. */
record ExistingObjects(Caller caller, QueryPlanner planner, Write write, Settings options) {
    /** Fails unless the present object may stand for the backup's. */
    void requireAlike(Definition saved, Definition present) {
        caller.authority().require(Privilege.SHOW_COLUMNS, present.name().place());
        if (options.get(BackupSettings.CREATE_TABLE) == BackupSettings.Creating.CREATE) {
            Reinstatement.requireFree(write.schema(), present.name());
        }
        boolean isAlike = options.get(BackupSettings.ALLOW_DIFFERENT)
                ? saved.getClass().equals(present.getClass())
                        && Selection.parts(write.schema(), present).size()
                                == (saved instanceof ViewDefinition view
                                                && view.innerTable().isPresent()
                                        ? 2
                                        : 1)
                : SqlText.toStore(saved.syntax()).equals(SqlText.toStore(present.syntax()));
        if (!isAlike) {
            throw new QueryException(
                    CANNOT_RESTORE_TABLE,
                    "%s exists, and is not defined as in the backup. Drop it, or restore AS another name"
                            .formatted(present.name()));
        }
    }

    /** Whether the object's table is to get the backup's rows. Rows that its next load or run replaces anyway are not worth an error. */
    boolean wantsRows(Definition owner, TableDefinition table) {
        boolean isReplaced = owner instanceof DictionaryView
                || (owner instanceof RefreshableView view
                        && view.replaces()
                        && view.refresh().lookback() == null);
        return !isReplaced || write.state().version(table.id()).rows() == 0;
    }

    /** Totals cannot be told apart once they are added up, and those of another query would pass for the view's own. */
    void requireRoomForHistory(Definition saved, Definition present) {
        if (!(saved instanceof ManagedView old && present instanceof ManagedView view)) {
            return;
        }
        boolean isSameQuery =
                SqlText.of(old.query().syntax()).equals(SqlText.of(view.query().syntax()));
        if (!isSameQuery || new KeptHistory(write).hasHistory(view)) {
            throw new QueryException(
                    CANNOT_RESTORE_TABLE,
                    "%s %s. Drop it, leave it out, or restore AS another name"
                            .formatted(
                                    view.name(),
                                    isSameQuery
                                            ? "has expired rows already"
                                            : "has another query than the one for which the backup kept expired rows"));
        }
    }

    /** A view may have kept such rows since the backup, under the TTL of then or of now, and would count them again. */
    private void requireNoneExpired(TableDefinition table, TableDefinition copy, Plan.Scan rows) {
        for (ManagedView keeper : ExpiredRows.keepers(write.schema(), table)) {
            if (new KeptHistory(write).hasHistory(keeper)
                    && !write.transaction()
                            .rows(new Plan.Limit(
                                    Plans.filter(
                                            rows,
                                            Expressions.or(Stream.of(copy, copy.withLayout(table.layout()))
                                                    .map(each ->
                                                            new Expiry(planner.analyzer(write), each, rows).rowsDue())
                                                    .toList())),
                                    1,
                                    0))
                            .isEmpty()) {
                throw new QueryException(
                        CANNOT_RESTORE_TABLE,
                        "Some of the backup's rows are past the TTL of %s, and a view that keeps its expired rows may have them already. Restore AS another name, and insert the rows that you need"
                                .formatted(table.name()));
            }
        }
    }

    /** Adds the rows of a table that has been copied from the backup. */
    void fill(Definition owner, TableDefinition table, TableDefinition copy) {
        caller.authority().require(Privilege.INSERT, owner.name().place());
        if (write.state().version(table.id()).rows() > 0
                && (!options.get(BackupSettings.ALLOW_NON_EMPTY)
                        || table.tableEngine().keepsFirstOfKey())) {
            throw new QueryException(
                    CANNOT_RESTORE_TABLE,
                    "%s has rows already. Empty it first%s"
                            .formatted(
                                    owner.name(),
                                    table.tableEngine().keepsFirstOfKey()
                                            ? ""
                                            : ", or add to them with allow_non_empty_tables = 1"));
        }
        List<Field> fields =
                table.storedColumns().stream().map(ColumnDefinition::field).toList();
        List<Field> saved =
                copy.storedColumns().stream().map(ColumnDefinition::field).toList();
        if (!Set.copyOf(fields).equals(Set.copyOf(saved)) || !table.engine().equals(copy.engine())) {
            throw new QueryException(
                    CANNOT_RESTORE_TABLE,
                    "%s does not have the columns or the engine that it has in the backup".formatted(owner.name()));
        }
        Plan.Scan scan = copy.scan();
        requireNoneExpired(table, copy, scan);
        // The order of arrival decides which row a merge keeps.
        Plan rows = Plans.select(
                Plans.sort(scan, TableWriter.identity(scan)),
                fields.stream()
                        .map(field -> scan.columns().get(saved.indexOf(field)))
                        .toList());
        TableWriter writer = new TableWriter(write, table, planner.analyzer(write));
        writer.append(writer.stamp(rows));
        Origins.noteDirect(write, table);
    }
}
