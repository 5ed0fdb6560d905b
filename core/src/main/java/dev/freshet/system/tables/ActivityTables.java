package dev.freshet.system.tables;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.system.Counters;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.events, view_events and view_dependencies. */
final class ActivityTables {
    private ActivityTables() {}

    static Plan events(Counters counters) {
        return Rows.table(
                "event String, value UInt64, description String",
                Stream.of(Counters.Event.values())
                        .map(event ->
                                Rows.row(event.title, BigInteger.valueOf(counters.get(event)), event.description)));
    }

    static Plan viewEvents(Counters counters) {
        return Rows.table(
                "database String, view String, event String, value UInt64",
                counters.ofViews().entrySet().stream()
                        .map(each -> Rows.row(
                                each.getKey().view().database(),
                                each.getKey().view().table(),
                                each.getKey().event(),
                                BigInteger.valueOf(each.getValue()))));
    }

    static Plan dependencies(Schema schema) {
        return Rows.table(
                "database String, view String, relation String, other_database String, other String",
                schema.definitions().stream().flatMap(ActivityTables::dependencies));
    }

    private static Stream<List<@Nullable Object>> dependencies(Definition definition) {
        Map<String, Collection<QualifiedName>> others = new TreeMap<>();
        if (definition instanceof StreamDefinition stream) {
            others.put("reads", List.of(stream.source()));
        } else if (definition instanceof ViewDefinition view) {
            others.put("reads", view.sources());
            others.put("writes", Stream.ofNullable(view.to()).toList());
            others.put("after", view.dependencies());
        }
        QualifiedName name = definition.name();
        return others.entrySet().stream()
                .flatMap(relation -> relation.getValue().stream()
                        .map(other -> Rows.row(
                                name.database(), name.table(), relation.getKey(), other.database(), other.table())));
    }
}
