package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.storage.commit.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keeps DDL from breaking the views above a table. */
public final class Dependents {
    private Dependents() {}

    /** Fails if a managed view reads the object, unless that view is leaving too. */
    static void requireUnused(Schema schema, QualifiedName name, Set<QualifiedName> leavingToo) {
        List<String> users = schema.managedViewsOn(name).stream()
                .map(ViewDefinition::name)
                .filter(view -> !leavingToo.contains(view))
                .map(QualifiedName::toString)
                .toList();
        if (!users.isEmpty()) {
            throw new QueryException(
                    HAVE_DEPENDENT_OBJECTS,
                    "%s is read by the materialized views %s. Drop them first"
                            .formatted(name, String.join(", ", users)));
        }
    }

    /** Fails if, as the write now stands, a managed view above one of the names no longer compiles. */
    public static void requireReadable(QueryPlanner planner, Write write, List<QualifiedName> names, ErrorCode code) {
        require(
                names.stream().flatMap(name -> write.schema().managedViewsOn(name).stream()),
                view -> planner.compile(view, write),
                code);
    }

    /** Fails if a triggered view that the table fires no longer has the columns that it uses. */
    static void requireFirable(QueryPlanner planner, Write write, TableDefinition table) {
        require(
                write.schema().triggeredBy(table.name()).stream(),
                view -> view.triggers().stream()
                        .filter(trigger -> trigger.source().equals(table.name()))
                        .forEach(trigger -> planner.describer(write).triggered(view, trigger, table.scan())),
                ALTER_OF_COLUMN_IS_FORBIDDEN);
    }

    private static <V extends ViewDefinition> void require(Stream<V> views, Consumer<V> check, ErrorCode code) {
        Map<QualifiedName, QueryException> broken = new LinkedHashMap<>();
        views.distinct().forEach(view -> {
            try {
                check.accept(view);
            } catch (QueryException failure) {
                broken.put(view.name(), failure);
            }
        });
        if (!broken.isEmpty()) {
            throw new QueryException(
                    code,
                    "This would break the materialized views %s: %s"
                            .formatted(
                                    broken.keySet().stream()
                                            .map(QualifiedName::toString)
                                            .collect(joining(", ")),
                                    broken.values().iterator().next().reason()));
        }
    }
}
