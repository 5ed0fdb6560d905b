package dev.freshet.advice;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.type.Quoting;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a view reads. Queries can share a view only if they have equal sources.
 *
 * @param from is the text of the FROM clause, with every name in full
 * @param tables start with the largest
 * @param settings are those that can change a result
 */
record Source(String from, List<TableDefinition> tables, Map<String, String> settings) {
    TableDefinition table() {
        return tables.get(0);
    }

    /** A query on this source. All the parts are printed syntax. */
    String select(List<String> items, Collection<String> conditions, Collection<String> keys) {
        Stream<String> assignments = settings.entrySet().stream()
                .map(each -> Quoting.identifier(each.getKey()) + " = " + Quoting.string(each.getValue()));
        return "SELECT " + String.join(", ", items) + " FROM " + from
                + clause(" WHERE ", " AND ", conditions.stream().map(each -> "(" + each + ")"))
                + clause(" GROUP BY ", ", ", keys.stream())
                + clause(" SETTINGS ", ", ", assignments);
    }

    private static String clause(String start, String separator, Stream<String> parts) {
        String text = parts.collect(joining(separator));
        return text.isEmpty() ? "" : start + text;
    }
}
