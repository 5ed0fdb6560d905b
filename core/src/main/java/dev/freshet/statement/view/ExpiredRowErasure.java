package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.expired.KeptQuery;
import dev.freshet.analyze.expired.TableFold;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** ALTER MATERIALIZED VIEW .. DELETE EXPIRED. Its condition may use the view's keys, and the columns of the table as far as those were kept. */
record ExpiredRowErasure(Caller caller, QueryPlanner planner) {
    void run(Name name, Expr where) {
        try (Write write = caller.write(
                schema -> List.of(schema.get(keeper(schema, name).innerTable().orElseThrow())))) {
            ManagedView view = keeper(write.schema(), name);
            planner.shield(write.schema(), view.name());
            Analyzer analyzer = planner.analyzer(write);
            KeptQuery query = analyzer.kept(view).query();
            for (TableFold fold : query.folds()) {
                Expression condition = analyzer.statedCondition(where, scope(analyzer, view, query, fold));
                new ExpiredRows(write, analyzer)
                        .erase(
                                view,
                                query.layout(),
                                fold,
                                fold.decided(condition)
                                        .orElseThrow(() -> new QueryException(
                                                BAD_ARGUMENTS,
                                                where.position(),
                                                "The expired rows of %s are kept as totals, so only whole groups can be erased. Use the keys that view %s takes from that table"
                                                        .formatted(fold.table().name(), view.name()))));
            }
            write.commit();
        }
    }

    private ManagedView keeper(Schema schema, Name name) {
        ManagedView view = AlterViewHandler.managed(caller, schema, name);
        if (!view.keepsExpiredRows()) {
            throw new QueryException(
                    BAD_ARGUMENTS, name.position(), "View %s keeps no expired rows".formatted(view.name()));
        }
        return view;
    }

    /** A name of the view's never means a column of the table. One that is no key stands for a value that no fold decides. */
    private Scope scope(Analyzer analyzer, ManagedView view, KeptQuery query, TableFold fold) {
        Map<Integer, Expression> keys = query.keyColumns(fold);
        Map<String, Expression> own = new LinkedHashMap<>();
        for (int i = 0; i < view.columnNames().size(); i++) {
            own.put(
                    view.columnNames().get(i),
                    keys.getOrDefault(i, query.original().columns().get(i)));
        }
        return caller.authority().seesAllOf(fold.table().name().place())
                ? Scope.of(own).plus(analyzer.scope(fold.table(), fold.source()))
                : Scope.of(own);
    }
}
