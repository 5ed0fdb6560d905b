package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.ILLEGAL_FINAL;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.List;

/** Analyzes a stream in FROM. It has its source's columns, and some that must be asked for by name. */
public final class StreamAnalyzer {

    private StreamAnalyzer() {}

    static Relation analyze(
            Analyzer analyzer, StreamDefinition stream, boolean isFinal, List<List<String>> qualifiers) {
        if (analyzer.isInsideView()) {
            throw notInViews(stream.name());
        }
        if (isFinal) {
            throw new QueryException(ILLEGAL_FINAL, "The stream " + stream.name() + " does not support FINAL");
        }
        Plan rows = analyzer.sources().stream(stream);
        int count = rows.columns().stream().map(Column::name).toList().lastIndexOf("change$action");
        Plan own = Plans.select(rows, rows.columns().subList(0, count));
        List<Column> change = rows.columns().subList(count, rows.columns().size());
        // Deletes come first and inserts in their own order, which matters to a target whose last row wins.
        List<Expression> order = new ArrayList<>(change.subList(0, 1));
        Scope scope = Scope.of(own.columns(), qualifiers);
        if (analyzer.schema().get(stream.source()) instanceof TableDefinition table) {
            scope = TableScopes.of(analyzer, table, own, qualifiers);
            order.addAll(List.of(HiddenColumn.BLOCK_NUMBER.in(own), HiddenColumn.BLOCK_OFFSET.in(own)));
        }
        return new Relation(
                rows,
                scope.plus(Scope.of(change, qualifiers).map(Scope.Entry::hidden)),
                condition -> Plans.filter(rows, condition),
                order);
    }

    public static QueryException notInViews(QualifiedName stream) {
        return new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "A view cannot read the stream %s, whose rows go when they are consumed. Read its source"
                        .formatted(stream));
    }
}
