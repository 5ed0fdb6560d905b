package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROW_POLICY;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.DroppedTables;
import dev.freshet.storage.table.ExpiredRows;
import java.util.Comparator;
import java.util.List;

/** UNDROP TABLE. The object gets its name and its id back, so grants, streams and cursors find it as they did before. */
public record UndropHandler(Caller caller, QueryPlanner planner, Reply reply) {
    public void run(Statement.Undrop undrop) {
        Store store = planner.queries().store();
        State.Dropped dropped = find(store.state(), undrop);
        Reinstatement reinstatement = new Reinstatement(caller, planner);
        reinstatement.requireCreating(dropped.object());
        try (Write write = caller.write(schema -> Lists.concat(
                dropped.parts(), KeptHistory.locks(schema, dropped.object().name())))) {
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            write.change(state -> {
                if (!state.dropped().containsValue(dropped)) {
                    throw notFound(undrop);
                }
                requirePolicies(state, dropped);
                State next = state.withDropped(dropped.object().id(), null);
                for (Definition part : dropped.parts()) {
                    Creation.requireFree(next.schema(), part.name());
                    next = next.with(part)
                            .withProgress(
                                    part.id(), requireNonNull(dropped.progress().get(part.id())));
                }
                return next;
            });
            reinstatement.complete(write, above, dropped.parts(), HAVE_DEPENDENT_OBJECTS);
            if (ExpiredRows.hasMissedSome(write.state(), dropped)) {
                reply.warnings()
                        .add("View %s lacks the rows that a statement expired while it was dropped"
                                .formatted(dropped.object().name()));
            }
            if (new KeptHistory(write).foldsOtherwise(dropped)) {
                reply.warnings()
                        .add(
                                "What view %s reads has changed since it was dropped, and its expired rows count as they did before"
                                        .formatted(dropped.object().name()));
            }
            store.listeners().restoring();
            write.commit();
        }
    }

    /** Of several with the name, the one that was dropped last. */
    private State.Dropped find(State state, Statement.Undrop undrop) {
        QualifiedName name = caller.qualifyNew(undrop.name());
        return state.dropped().values().stream()
                .filter(each -> each.object().name().equals(name) && each.belongsTo(caller.authority()))
                .filter(each -> undrop.uuid() == null
                        || Definition.uuid(each.object()).toString().equalsIgnoreCase(undrop.uuid()))
                .max(Comparator.comparing(State.Dropped::at)
                        .thenComparing(each -> each.object().id()))
                .orElseThrow(() -> notFound(undrop));
    }

    private QueryException notFound(Statement.Undrop undrop) {
        return new QueryException(
                UNKNOWN_TABLE,
                undrop.name().position(),
                "There is no dropped table %s. system.dropped_tables lists those that can be brought back"
                        .formatted(caller.qualifyNew(undrop.name())));
    }

    /** Policies go by name and outlast a DROP, but one may have been tidied away since. */
    private static void requirePolicies(State state, State.Dropped dropped) {
        List<String> present = DroppedTables.policies(state, dropped.parts());
        for (String title : dropped.policies()) {
            if (!present.contains(title)) {
                throw new QueryException(
                        UNKNOWN_ROW_POLICY,
                        "%s would come back without the row policy %s. Create that again first"
                                .formatted(dropped.object().name(), title));
            }
        }
    }
}
