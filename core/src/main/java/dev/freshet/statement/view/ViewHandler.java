package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.catalog.Definition;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.check.Comparison;
import java.util.List;

/** The statements on one view, which each kind of view handles in its own way. The defaults are the refusals. */
interface ViewHandler {
    /** For CREATE this is a draft, which has no id yet and whose query has not been analyzed. */
    Definition view();

    default void create(Statement create) {
        throw new IllegalStateException(view().name() + " is not a view");
    }

    /** Compares what the view stores with its query. */
    default Comparison check(Snapshot snapshot) {
        throw new QueryException(INCORRECT_QUERY, view().name() + " is not a view");
    }

    default void refresh(Statement.Extent extent) {
        throw notManaged();
    }

    default List<String> explainRefresh(Snapshot snapshot) {
        throw notManaged();
    }

    default void modifyQuery(Name name, Query query) {
        throw new QueryException(
                NOT_IMPLEMENTED, name.position(), "MODIFY QUERY is for materialized views. Use CREATE OR REPLACE");
    }

    default void deleteExpired(Name name, Expr where) {
        throw notManaged();
    }

    default void convertToManaged(Alteration.ConvertToManaged command) {
        throw new QueryException(BAD_ARGUMENTS, view().name() + " is not a triggered materialized view");
    }

    default void modifyRefresh(Name name, RefreshClause clause) {
        throw new QueryException(
                NOT_IMPLEMENTED, name.position(), "MODIFY REFRESH is for views that were created with REFRESH");
    }

    private QueryException notManaged() {
        return new QueryException(BAD_ARGUMENTS, view().name() + " is not a managed materialized view");
    }
}
