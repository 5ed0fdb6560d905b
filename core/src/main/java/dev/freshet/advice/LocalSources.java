package dev.freshet.advice;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Sources;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Cluster;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets the analyzer reach only the definitions of local tables and plain views. Planning a logged query with it reads no row, file or
 * host, and evaluates nothing but constants.
 */
record LocalSources(Store store, State state, Cancellation cancellation) implements Sources {
    /** A view stands for its query in another query's plan only when it is read Live, so there is nothing to advise. */
    @Override
    public Optional<Plan> managedView(ManagedView view, Settings settings) {
        throw refusal();
    }

    @Override
    public Optional<Plan> systemTable(String name, Authority reader) {
        throw refusal();
    }

    /** A view above the dictionary needs only its keys, so its stored rows will do whether or not they are loaded. */
    @Override
    public Plan loaded(DictionaryView view, Plan stored) {
        return stored;
    }

    @Override
    public TableDefinition current(TableDefinition table) {
        if (table.isRemote() || table.isQueue()) {
            throw refusal();
        }
        return table;
    }

    @Override
    public Plan remoteFunction(TableEngine engine) {
        throw refusal();
    }

    @Override
    public Cluster cluster() {
        return store.part(Cluster.class);
    }

    @Override
    public Optional<UserFunction> function(String name) {
        return state.function(name);
    }

    @Override
    public void checkCancelled() {
        cancellation.check();
    }

    /** What such a view hides would show in the advice. */
    @Override
    public void shielded(ViewDefinition view) {
        throw refusal();
    }

    /** A failure ends a transaction, so each evaluation has its own. */
    @Override
    public @Nullable Object evaluate(Expression expression) {
        if (Expressions.hasSubquery(expression) || Expressions.has(expression, Stability.VOLATILE)) {
            throw refusal();
        }
        try (Snapshot own = store.read(cancellation)) {
            return own.transaction().evaluate(expression);
        }
    }

    private static QueryException refusal() {
        return new QueryException(NOT_IMPLEMENTED, "Advice is given only for queries on local tables");
    }
}
