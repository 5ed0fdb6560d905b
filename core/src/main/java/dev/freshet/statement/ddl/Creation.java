package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.refreshable.RetainedHistory;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** What all CREATE statements of tables and views share: IF NOT EXISTS, OR REPLACE, and races for the name. */
public record Creation(Caller caller, QueryPlanner planner, Reply reply, Background background) {

    /**
     * Creates an object in one commit.
     *
     * @param build makes the new object. It sees the one that it replaces, which it may read.
     * @param check sees the schema with the new object in it, and may throw to refuse it
     */
    public <D extends Definition> void run(
            Name syntax,
            Statement.OnExists onExists,
            Function<Schema, Collection<? extends Definition>> alsoLocked,
            Function<Write, D> build,
            BiConsumer<Write, D> check) {
        QualifiedName name = caller.qualifyNew(syntax);
        Function<Schema, Collection<? extends Definition>> replaced = schema -> onExists == Statement.OnExists.REPLACE
                ? schema.find(name).stream().toList()
                : List.of();
        // What is taken while the object is built is no name of ours, but a place in another system.
        boolean building = false;
        try (Write write = new DropHandler(caller, background)
                .lock(schema -> Lists.<Definition>concat(
                        Lists.<Definition>concat(replaced.apply(schema), KeptHistory.locks(schema, name)),
                        alsoLocked.apply(schema)))) {
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            requireOrdinaryName(name);
            write.schema().requireDatabase(name.database());
            if (onExists != Statement.OnExists.REPLACE) {
                requireFree(write.schema(), name);
            }
            for (Definition old : replaced.apply(write.schema())) {
                // Its own table goes with it, and may have the only copy of some rows.
                if (old instanceof RefreshableView view
                        && view.target().table().startsWith(ViewDefinition.INNER_PREFIX)) {
                    RetainedHistory.requireNone(planner, write, view);
                }
                new KeptHistory(write).requireNone(old, "replacing it, unlike MODIFY QUERY,");
            }
            building = true;
            D created = build.apply(write);
            building = false;
            replaced.apply(write.schema()).forEach(old -> DropHandler.remove(write, old));
            write.change(state -> {
                requireFree(state.schema(), name);
                State next = state.with(created);
                // A new table can close a cycle, as views find their sources and targets by name.
                next.schema().requireNoCycle();
                return next;
            });
            if (created instanceof TableDefinition table) {
                ProjectionViews.add(planner, write, table);
            }
            above.arrangeHistory(List.of(name), HAVE_DEPENDENT_OBJECTS);
            check.accept(write, created);
            above.requireReadable(List.of(name), HAVE_DEPENDENT_OBJECTS);
            write.commit();
        } catch (QueryException failure) {
            if (building || failure.code() != TABLE_ALREADY_EXISTS || onExists != Statement.OnExists.SKIP) {
                throw failure;
            }
        }
    }

    static void requireOrdinaryName(QualifiedName name) {
        if (name.table().startsWith(ViewDefinition.INNER_PREFIX)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The name " + name + " is that of a view's inner table, which comes and goes with its view");
        }
    }

    static void requireFree(Schema schema, QualifiedName name) {
        if (schema.findDetached(name).isPresent()) {
            throw new QueryException(TABLE_ALREADY_EXISTS, "Table " + name + " already exists, detached");
        }
        if (schema.find(name).isPresent()) {
            throw new QueryException(TABLE_ALREADY_EXISTS, "Table " + name + " already exists");
        }
    }
}
