package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static dev.freshet.error.ErrorCode.UNION_ALL_RESULT_STRUCTURES_MISMATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.dictionary.DictionaryRows;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Analyzes a view's stored query, with the database and the settings that it was created with. */
final class ViewAnalyzer {
    private final ViewDefinition view;
    private final Analyzer analyzer;

    /** The analyzer is the view's own: see {@link Analyzer#inside}. */
    ViewAnalyzer(ViewDefinition view, Analyzer analyzer) {
        this.view = view;
        this.analyzer = analyzer;
    }

    Analyzer analyzer() {
        return analyzer;
    }

    /** The query of a plain or a managed view, under the view's own column names. */
    Plan definition() {
        if (view instanceof DictionaryView dictionary) {
            return dictionary(dictionary).table();
        }
        Plan plan = query(view.query().syntax());
        if (!view.hasKnownSources()) {
            return plan;
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (int i = 0; i < view.query().columns().size(); i++) {
            Column column = column(plan, view.query().columns().get(i));
            // Columns go to a target by name, and take its types there.
            Type declared = view.columns().isEmpty() || view instanceof TargetView
                    ? null
                    : view.columns().get(i).type();
            Expression value = declared == null ? column : Expressions.cast(column, declared);
            outputs.put(
                    new Column(
                            (view instanceof TargetView ? view.query().columns() : view.columnNames()).get(i),
                            value.type()),
                    value);
        }
        return new Plan.Project(plan, outputs);
    }

    DictionaryRows dictionary(DictionaryView own) {
        if (own.innerTable().isPresent()) {
            Plan stored = DictionaryRows.stored(
                    analyzer.schema().writable(own.innerTable().orElseThrow()));
            return DictionaryRows.of(own.dictionary(), analyzer.sources().loaded(own, stored), false);
        }
        Name source = own.dictionary().source().table();
        boolean isOrdered = source != null
                && analyzer.schema()
                        .find(QualifiedName.of(source, view.query().database()), TableDefinition.class)
                        .filter(table ->
                                !table.isExternal() && !table.tableEngine().keepsNoRows())
                        .isPresent();
        Query.Select select = view.query().syntax().first();
        List<Expr> order = Stream.of(HiddenColumn.BLOCK_NUMBER, HiddenColumn.BLOCK_OFFSET)
                .<Expr>map(hidden -> new Expr.Identifier(List.of(hidden.storedName()), Position.NONE))
                .toList();
        Plan rows = query(
                isOrdered
                        ? Query.Select.of(
                                Lists.concat(select.items(), order), requireNonNull(select.from()), select.where())
                        : view.query().syntax());
        return DictionaryRows.of(own.dictionary(), rows, isOrdered);
    }

    /** One trigger's rows, under the names by which they go to the target. Later branches of a UNION ALL go by position. */
    Plan rows(Trigger trigger) {
        Plan plan = query(trigger.query());
        List<String> names = view.query().columns();
        boolean byName = trigger.query().first().equals(view.query().syntax().first());
        if (!byName && plan.columns().size() != names.size()) {
            throw new QueryException(
                    UNION_ALL_RESULT_STRUCTURES_MISMATCH,
                    "The branches of view " + view.name() + " no longer have the same columns");
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (String name : names) {
            Column column = byName ? column(plan, name) : plan.columns().get(outputs.size());
            // A constant stays visible as one, so that 19.99 keeps its digits on the way into a Decimal.
            Expression value = plan instanceof Plan.Project project
                            && project.outputs().get(column) instanceof Expression.Literal literal
                    ? literal
                    : column;
            outputs.put(new Column(name, column.type()), value);
        }
        return new Plan.Project(plan, outputs);
    }

    private Plan query(Query query) {
        try {
            return analyzer.query(query);
        } catch (QueryException failure) {
            throw failure.code() == TOO_DEEP_RECURSION
                    ? failure
                    : failure.within("in the definition of view " + view.name());
        }
    }

    private Column column(Plan plan, String name) {
        return plan.columns().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new QueryException(
                        UNKNOWN_IDENTIFIER,
                        "The query of view %s no longer has the column %s"
                                .formatted(view.name(), Quoting.backQuoted(name))));
    }
}
