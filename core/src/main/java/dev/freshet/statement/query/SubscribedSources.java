package dev.freshet.statement.query;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Sources;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.context.Cluster;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.view.managed.VersionedSources;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets the analyzer read what a managed view can, and call users' functions, which a view's definition has inlined. */
record SubscribedSources(VersionedSources versioned) implements Sources {
    /** A view's stored rows change with its refreshes, and a subscription follows only the tables under it. */
    static void requireCurrent(Settings settings) {
        if (settings.get(QuerySettings.VIEW_READ_MODE) == QuerySettings.ReadMode.STORED) {
            throw new QueryException(
                    BAD_ARGUMENTS, "A subscription is always current, so view_read_mode cannot be 'stored'");
        }
    }

    @Override
    public Optional<Plan> managedView(ManagedView view, Settings settings) {
        requireCurrent(settings);
        return versioned.managedView(view, settings);
    }

    @Override
    public Optional<UserFunction> function(String name) {
        return versioned.snapshot().state().function(name);
    }

    @Override
    public Optional<Plan> systemTable(String name, Authority reader) {
        return versioned.systemTable(name, reader);
    }

    @Override
    public Plan loaded(DictionaryView view, Plan stored) {
        // The stored rows are followed even before their first load, which commits to them.
        return stored;
    }

    @Override
    public TableDefinition current(TableDefinition table) {
        return versioned.current(table);
    }

    @Override
    public Plan remoteFunction(TableEngine engine) {
        return versioned.remoteFunction(engine);
    }

    @Override
    public Cluster cluster() {
        return versioned.cluster();
    }

    @Override
    public void listsTables() {
        versioned.listsTables();
    }

    @Override
    public void checkCancelled() {
        versioned.snapshot().cancellation().check();
    }

    @Override
    public @Nullable Object evaluate(Expression expression) {
        return versioned.evaluate(expression);
    }
}
