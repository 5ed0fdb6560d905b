package dev.freshet.query;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import com.sun.management.OperatingSystemMXBean;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.type.Types;
import java.lang.management.ManagementFactory;

/** Refuses the values of settings that a statement could not keep to. */
public final class SettingChecks {
    private SettingChecks() {}

    /** DuckDB's limit, unless it is given one, as a share of the machine's memory. */
    private static final double DEFAULT_SHARE = 0.8;

    private static long memoryLimit(Settings database) {
        long given = database.get(ObjectSettings.MAX_MEMORY);
        return given > 0
                ? given
                : (long) (DEFAULT_SHARE
                        * ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                                .getTotalMemorySize());
    }

    /** Fails if the statement's settings ask for too much. The last argument has those of the whole database. */
    public static void check(Statement statement, Environment environment, Schema schema, Settings database) {
        Settings settings = statement instanceof Statement.Assign assign
                ? environment.settings().without(assign.reset()).with(assign.changed())
                : environment.settings();
        long memory = settings.get(QuerySettings.MAX_MEMORY_USAGE);
        if (memory > 0 && memory < memoryLimit(database)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Setting max_memory_usage is supported only from max_server_memory_usage, %d, up. Statements share that one limit"
                            .formatted(memoryLimit(database)));
        }
        Name written = statement instanceof Statement.Insert insert
                ? insert.table()
                : statement instanceof Statement.Alter alter
                                && alter.commands().stream().anyMatch(Alteration.Update.class::isInstance)
                        ? alter.table()
                        : null;
        if (written != null && environment.zone() != null) {
            QualifiedName name = QualifiedName.of(written, environment.database());
            if (schema.find(name).isEmpty()
                    || schema.writable(name).columns().stream().anyMatch(column -> Types.lacksZone(column.type()))) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "Setting session_timezone is supported for a write only to a table whose DateTime columns all name their zones");
            }
        }
    }
}
