package dev.freshet.catalog;

import dev.freshet.access.Definer;
import dev.freshet.sql.tree.Query;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;

/**
 * A view's query, with all that gives it its meaning.
 *
 * @param database is the one in which its bare names are looked up
 * @param settings are those of its CREATE that can change a result
 * @param columns are the names that it gave its columns then, which pins what {@code *} stands for
 * @param sources are the tables and views that it names
 * @param knownColumns gives, by id, the columns that those tables had when it was written, and those of the views that have gained some since
 */
public record StoredQuery(
        Query syntax,
        String database,
        Map<String, String> settings,
        Definer definer,
        List<String> columns,
        SortedSet<QualifiedName> sources,
        Map<Long, List<String>> knownColumns) {
    public StoredQuery withSyntax(Query other) {
        return new StoredQuery(other, database, settings, definer, columns, sources, knownColumns);
    }

    public StoredQuery withSources(SortedSet<QualifiedName> others, Map<Long, List<String>> known) {
        return new StoredQuery(syntax, database, settings, definer, columns, others, known);
    }

    /** Lists the columns that the sources have now, as all that a query written now will see of them. */
    public static Map<Long, List<String>> columnsOf(Collection<QualifiedName> sources, Schema schema) {
        Map<Long, List<String>> known = new TreeMap<>();
        for (QualifiedName source : sources) {
            schema.find(source, TableDefinition.class)
                    .ifPresent(table -> known.put(
                            table.id(),
                            table.columns().stream().map(ColumnDefinition::name).toList()));
        }
        return known;
    }
}
