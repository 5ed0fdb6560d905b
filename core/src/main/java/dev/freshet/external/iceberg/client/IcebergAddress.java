package dev.freshet.external.iceberg.client;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.context.Settings;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Where an Iceberg table is, and the credentials for it. */
public record IcebergAddress(TableEngine engine, Map<String, String> options) {
    public static IcebergAddress of(TableDefinition table) {
        return new IcebergAddress(table.tableEngine(), table.layout().settings());
    }

    public Settings settings() {
        return IcebergSettings.GROUP.of(options);
    }

    /** Another table in the same folder or namespace. */
    public IcebergAddress sibling(String name) {
        List<String> arguments = new ArrayList<>(engine.arguments());
        String own = arguments.get(namePlace()).replaceFirst("/+$", "");
        arguments.set(namePlace(), own.substring(0, own.lastIndexOf(namePlace() == 0 ? '/' : '.') + 1) + name);
        Map<String, String> others = new TreeMap<>(options);
        others.remove(IcebergSettings.FORMAT_VERSION.name());
        return new IcebergAddress(new TableEngine(engine.kind(), arguments), others);
    }

    private int namePlace() {
        return engine.kind() == TableEngine.Kind.ICEBERG_REST ? 1 : 0;
    }

    /** Names it in messages. */
    @Override
    public String toString() {
        return "the Iceberg table " + Quoting.string(engine.arguments().get(namePlace()));
    }
}
