package dev.freshet.system.tables;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.Resident;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.arrangements: what is in memory. A view has a row for each of its stages, and a table has one with the stage 0. */
final class ArrangementsTable {
    private ArrangementsTable() {}

    static Plan plan(MemoryBudget memory, Schema schema, Authority reader) {
        return Rows.table(
                "database String, table String, stage UInt32, views Array(String), keys Array(Array(String)), rows UInt64, bytes UInt64, uses UInt64",
                memory.residents().stream()
                        .filter(resident -> schema.holds(resident.definition()))
                        .flatMap(
                                resident -> resident.held().stream().map(held -> row(resident, held, schema, reader))));
    }

    private static List<@Nullable Object> row(
            Resident<?> resident, Resident.Held held, Schema schema, Authority reader) {
        Definition owner = resident.definition();
        Map<String, String> names = new HashMap<>();
        if (owner instanceof TableDefinition table) {
            table.storedColumns().forEach(column -> names.put(column.storedName(), column.name()));
        }
        Stream<QualifiedName> views = owner instanceof TableDefinition
                ? schema.managedViewsOn(owner.name()).stream().map(ManagedView::name)
                : Stream.of(owner.name());
        return Rows.row(
                owner.name().database(),
                owner.name().table(),
                (long) held.stage(),
                views.filter(name -> reader.has(Privilege.SHOW_TABLES, name.place()))
                        .map(QualifiedName::toString)
                        .toList(),
                held.rows().keys().stream()
                        .map(key -> key.stream()
                                .map(name -> names.getOrDefault(name, name))
                                .toList())
                        .toList(),
                BigInteger.valueOf(held.rows().size()),
                BigInteger.valueOf(held.rows().bytes()),
                BigInteger.valueOf(resident.uses()));
    }
}
