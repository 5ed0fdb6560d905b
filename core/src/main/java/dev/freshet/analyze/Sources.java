package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.freshet.access.Authority;
import dev.freshet.analyze.data.SourceCall;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Cluster;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserFunction;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the analyzer needs from the layers above it. Rows that take work to get, such as a view's pending change, come as
 * scans of virtual tables, which are bound when the plan is run.
 */
public interface Sources {
    /** A plan that gives the view's columns from its storage, or nothing if its query is to be run. */
    Optional<Plan> managedView(ManagedView view, Settings settings);

    Optional<Plan> systemTable(String name, Authority reader);

    /** The rows of a dictionary whose source is on another host, given those of its inner table, which may not be loaded yet. */
    Plan loaded(DictionaryView view, Plan stored);

    /** The table as it is now: others can change a remote table's columns. Its scan can be run only after this call. */
    default TableDefinition current(TableDefinition table) {
        return table;
    }

    /** A table function that reads a table of another system. */
    Plan remoteFunction(TableEngine engine);

    /** A table function that reads a table of a database on another server. */
    default Plan sourceTable(SourceCall call) {
        throw new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "Changes are tracked for tables, not table functions. Mirror the database with CREATE DATABASE .. ENGINE = "
                        + call.engine());
    }

    /** A table of one column with these strings. A statement keeps them out of its SQL, which DuckDB copies many times. */
    default Plan texts(List<String> values) {
        return Plans.texts(values);
    }

    Cluster cluster();

    /** Finds a function that CREATE FUNCTION made. A stored definition calls none, as it has their bodies. */
    default Optional<UserFunction> function(String name) {
        return Optional.empty();
    }

    /** Is told that the query reads whichever tables match a pattern. */
    default void listsTables() {}

    /** Fails if the statement should stop. An analysis that may take long calls it now and then. */
    default void checkCancelled() {}

    /** Runs an expression that uses no column. */
    @Nullable
    Object evaluate(Expression expression);

    /**
     * A stream's pending rows: the source's columns (for a table, those of its scan), then change$action, change$is_update,
     * change$row_id and perhaps change$receipt. Reading moves no offset.
     */
    default Plan stream(StreamDefinition stream) {
        throw StreamAnalyzer.notInViews(stream.name());
    }

    /** The rows of a recursive query: the first ones, and what the step makes of its last rows until that is nothing. */
    default Plan recursion(Plan first, UnaryOperator<Plan> step, long maxDepth) {
        throw new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "A managed view cannot be recursive. Use a plain view, or a schedule (REFRESH EVERY)");
    }

    default Plan explanation(Statement.Explain explain) {
        throw new QueryException(NOT_IMPLEMENTED, "EXPLAIN is not supported here");
    }

    /** Fails if a statement's whole query would read more than the settings allow. */
    default void checkReading(Plan query, Settings settings) {}

    /** Is told of each LIMIT, with the rows before and after it. */
    default void limited(Plan before, Plan after) {}

    /** The rows of a view that is read by its query, which the supplier analyzes. */
    default Plan inlined(ViewDefinition view, Settings settings, Supplier<Plan> query) {
        return query.get();
    }

    /** Is told of each view that is read by someone who may not read all that lies under it. */
    default void shielded(ViewDefinition view) {}

    /** What a queue has yet to consume, with the columns of its scan. */
    default Plan pendingMessages(TableDefinition table, Settings settings) {
        throw onlyForTriggers(table);
    }

    static QueryException onlyForTriggers(TableDefinition queue) {
        return new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                ("The %s table %s keeps no rows, so a view can read it only as the first table of a triggered view. "
                                + "Store its rows with CREATE MATERIALIZED VIEW .. TO, and read that table")
                        .formatted(queue.kind().name(), queue.name()));
    }
}
