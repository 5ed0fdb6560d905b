package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.analyze.LookupAnalyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.storage.commit.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keeps DDL from breaking the views above a table. */
final class Dependents {
    private Dependents() {}

    /** Fails if a managed view, a dictionary or a column's expression needs the object, unless that is leaving too. */
    static void requireUnused(Schema schema, QualifiedName name, Set<QualifiedName> leavingToo) {
        List<String> users = schema.managedViewsOn(name).stream()
                .filter(view -> names(schema, view, name))
                .map(ViewDefinition::name)
                .filter(view -> !leavingToo.contains(view) && !Projections.isView(view))
                .map(QualifiedName::toString)
                .toList();
        if (!users.isEmpty()) {
            throw new QueryException(
                    HAVE_DEPENDENT_OBJECTS,
                    "%s is read by the materialized views %s. Drop them first"
                            .formatted(name, String.join(", ", users)));
        }
        Stream<Definition> others = Stream.concat(
                schema.all(DictionaryView.class).stream()
                        .filter(view -> view.dictionary().source().table() != null
                                && view.sources().contains(name)),
                schema.find(name, DictionaryView.class).stream()
                        .flatMap(dictionary -> schema.tables().stream().filter(table -> looksUp(table, name))));
        others.filter(other -> !leavingToo.contains(other.name())).findFirst().ifPresent(other -> {
            throw new QueryException(
                    HAVE_DEPENDENT_OBJECTS,
                    "%s is needed by %s. Drop or change that first".formatted(name, other.name()));
        });
    }

    /** Whether the view needs the object itself, and does not just find it through a Merge table. */
    private static boolean names(Schema schema, ViewDefinition view, QualifiedName name) {
        return schema.under(view).stream()
                .anyMatch(each -> !each.engine().equals(TableEngine.MERGE)
                        && schema.readBy(each).contains(name));
    }

    private static boolean looksUp(TableDefinition table, QualifiedName dictionary) {
        Set<String> spellings = dictionary.database().equals(table.name().database())
                ? Set.of(dictionary.table(), dictionary.database() + "." + dictionary.table())
                : Set.of(dictionary.database() + "." + dictionary.table());
        return table.columns().stream()
                .flatMap(column -> Stream.ofNullable(column.declaration().expression()))
                .flatMap(Syntax::parts)
                .anyMatch(part -> part instanceof Expr.Call call
                        && LookupAnalyzer.handles(call.name())
                        && spellings.contains(
                                SqlText.of(call.arguments().get(0)).replaceAll("['`\"]", "")));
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

    static <V extends ViewDefinition> void require(Stream<V> views, Consumer<V> check, ErrorCode code) {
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
