package dev.freshet.iceberg.client;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.context.Settings;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Where an Iceberg table is, and the credentials for it. The arguments are those of its engine. */
public record IcebergAddress(Home home, List<String> arguments, Map<String, String> options) {
    /** What holds the table. The constants' names are part of the stored format. */
    public enum Home {
        ICEBERG_LOCAL,
        ICEBERG_S3,
        ICEBERG_REST
    }

    public static IcebergAddress of(TableEngine engine, Map<String, String> options) {
        Home home = Home.valueOf(engine.name().replace("Iceberg", "ICEBERG_").toUpperCase(Locale.ROOT));
        return new IcebergAddress(home, engine.arguments(), options);
    }

    public static IcebergAddress of(TableDefinition table) {
        return of(table.tableEngine(), table.layout().settings());
    }

    public Settings settings() {
        return IcebergSettings.GROUP.of(options);
    }

    /** Another table in the same folder or namespace. */
    public IcebergAddress sibling(String name) {
        List<String> changed = new ArrayList<>(arguments);
        String own = arguments.get(namePlace()).replaceFirst("/+$", "");
        changed.set(namePlace(), own.substring(0, own.lastIndexOf(namePlace() == 0 ? '/' : '.') + 1) + name);
        Map<String, String> others = new TreeMap<>(options);
        others.remove(IcebergSettings.FORMAT_VERSION.name());
        return new IcebergAddress(home, changed, others);
    }

    private int namePlace() {
        return home == Home.ICEBERG_REST ? 1 : 0;
    }

    /** Names it in messages, without the credentials that its arguments may hold. */
    @Override
    public String toString() {
        return "the Iceberg table " + Quoting.string(arguments.get(namePlace()));
    }
}
