package dev.freshet.connector;

import dev.freshet.context.IcebergSettings;
import java.util.Map;
import dev.freshet.type.Quoting;
import dev.freshet.context.Settings;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
/** Where an Iceberg table is, and the credentials for it. */
public record LakeAddress(TableEngine engine, Map<String, String> options) {
    public static LakeAddress of(TableDefinition table) {
        return new LakeAddress(table.tableEngine(), table.layout().settings());
    }

    public Settings settings() {
        return IcebergSettings.GROUP.of(options);
    }

    /** Names it in messages. */
    @Override
    public String toString() {
        return "the Iceberg table " + Quoting.string(engine.arguments().get(engine.kind() == TableEngine.Kind.ICEBERG_REST ? 1 : 0));
    }
}
