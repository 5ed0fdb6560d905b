package dev.freshet.analyze.names;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Applies the setting additional_table_filters, which gives a condition for each of some names of tables. */
public final class TableFilters {
    private TableFilters() {}

    /** The rows that pass the table's filter, if it has one. The function analyzes a filter on the table's columns. */
    public static Relation apply(
            Environment environment,
            Schema schema,
            From.Table table,
            Relation rows,
            Function<Expr, Expression> condition) {
        Map<String, String> filters = parse(environment.settings().get(QuerySettings.TABLE_FILTERS));
        if (filters.isEmpty()) {
            return rows;
        }
        String database = environment.database();
        QualifiedName name = QualifiedName.of(table.name(), database);
        if (schema.find(name).orElse(null) instanceof ViewDefinition view && !(view instanceof TargetView)) {
            for (Definition source : schema.underQuery(view)) {
                if (source.id() != view.id()
                        && filters.keySet().stream().anyMatch(key -> names(key, source.name(), database))) {
                    throw new QueryException(
                            NOT_IMPLEMENTED,
                            "additional_table_filters cannot filter a table inside the view %s. Filter the view"
                                    .formatted(name));
                }
            }
        }
        return filters.entrySet().stream()
                .filter(filter -> filter.getKey().equals(table.alias()) || names(filter.getKey(), name, database))
                .findFirst()
                .filter(filter -> !filter.getValue().isEmpty())
                .map(filter -> filtered(rows, condition.apply(Parser.expression(filter.getValue()))))
                .orElse(rows);
    }

    private static boolean names(String key, QualifiedName name, String database) {
        return key.equals(name.database() + "." + name.table())
                || (name.database().equals(database) && key.equals(name.table()));
    }

    private static Relation filtered(Relation rows, Expression condition) {
        return new Relation(
                Plans.filter(rows.plan(), condition),
                rows.scope(),
                early -> Plans.filter(rows.prefiltered().apply(early), condition),
                rows.order());
    }

    private static Map<String, String> parse(String setting) {
        Map<String, String> filters = new LinkedHashMap<>();
        if (setting.equals(QuerySettings.TABLE_FILTERS.defaultValue())) {
            return filters;
        }
        if (!(Parser.expression(setting) instanceof Expr.Call map
                && map.name().equals("map")
                && map.arguments().size() % 2 == 0)) {
            throw invalid();
        }
        for (int i = 0; i < map.arguments().size(); i += 2) {
            filters.putIfAbsent(
                    text(map.arguments().get(i)), text(map.arguments().get(i + 1)));
        }
        return filters;
    }

    private static String text(Expr written) {
        if (written instanceof Expr.Literal literal && literal.value() instanceof String text) {
            return text;
        }
        throw invalid();
    }

    private static QueryException invalid() {
        return new QueryException(
                BAD_ARGUMENTS, "Setting additional_table_filters must be a map, such as {'orders': 'total > 0'}");
    }
}
