package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads several tables as one, for the engine Merge and the table function merge(). */
public record MergedTables(Analyzer analyzer, List<QualifiedName> names) {
    /** Leaves out the tables that the reader may not know of, but not inside a view, whose rows must not depend on a grant. */
    public static MergedTables matching(Analyzer analyzer, String database, String pattern) {
        return new MergedTables(
                analyzer.withoutBlocks().withoutNotes(),
                analyzer.schema().matching(database, pattern).stream()
                        .filter(name -> analyzer.isInsideView()
                                || analyzer.authority().has(Privilege.SHOW_TABLES, name.place()))
                        .toList());
    }

    /** Every column that any of the tables has, in a type that holds all its values. */
    public List<Field> fields() {
        Map<String, List<Type>> types = new LinkedHashMap<>();
        names.forEach(name -> analyzer.relation(name)
                .columns()
                .forEach(column -> types.computeIfAbsent(column.name(), key -> new ArrayList<>())
                        .add(column.type())));
        if (types.isEmpty()) {
            throw new QueryException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE, "No table matches the pattern, so the columns are not known");
        }
        return types.entrySet().stream()
                .map(column -> new Field(column.getKey(), Supertypes.of(column.getValue())))
                .toList();
    }

    /** A column that a table lacks has its type's default. The last two columns are {@code _database} and {@code _table}. */
    Plan rows(List<Field> fields, boolean isFinal, From.@Nullable Sample sample) {
        List<Column> columns = Lists.concat(
                        fields,
                        List.of(new Field("_database", TableScopes.NAME), new Field("_table", TableScopes.NAME)))
                .stream()
                .map(field -> new Column(field.name(), field.type()))
                .toList();
        return Plans.union(
                columns,
                names.stream()
                        .map(name -> {
                            boolean merges = analyzer.schema()
                                    .tableBehind(name)
                                    .filter(table -> table.tableEngine().merges()
                                            || table.forwardsTo().isPresent())
                                    .isPresent();
                            Relation rows = new TableAnalyzer(new QueryContext(analyzer))
                                    .analyze(new From.Table(name.syntax(), null, isFinal && merges, sample));
                            List<Expression> values = fields.stream()
                                    .map(field -> rows.scope()
                                            .find(field.name())
                                            .map(entry -> ColumnDefaults.forStorage(entry.value(), field.type()))
                                            .orElse(Expressions.defaultOf(field.type())))
                                    .toList();
                            return Plans.project(
                                    rows.plan(),
                                    Maps.zip(
                                            columns,
                                            Lists.concat(
                                                    values,
                                                    List.of(
                                                            TableScopes.name(name.database()),
                                                            TableScopes.name(name.table())))));
                        })
                        .toList());
    }

    /** The table function {@code merge([database,] pattern)}. */
    static Relation function(Expr.Call call, ExpressionAnalyzer expressions, List<List<String>> qualifiers) {
        Analyzer analyzer = expressions.context().analyzer();
        List<Expr> arguments = call.arguments();
        if (arguments.isEmpty() || arguments.size() > 2) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function merge takes a database and a pattern");
        }
        analyzer.sources().listsTables();
        MergedTables tables = matching(
                analyzer,
                arguments.size() == 1 ? analyzer.environment().database() : analyzer.word(arguments.get(0)),
                analyzer.word(arguments.get(arguments.size() - 1)));
        List<Field> fields = tables.fields();
        Plan rows = tables.rows(fields, false, null);
        return new Relation(
                rows,
                Scope.of(rows.columns(), qualifiers)
                        .map(entry -> rows.columns().indexOf(entry.value()) < fields.size() ? entry : entry.hidden()));
    }
}
