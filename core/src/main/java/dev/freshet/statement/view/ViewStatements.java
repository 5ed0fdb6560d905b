package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.access.Definer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.PlainView;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.connector.RemoteKind;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.view.check.Comparison;
import dev.freshet.view.dictionary.DictionaryLoader;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Hands each statement on a view to the handler of the view's kind. */
public record ViewStatements(Caller caller, QueryPlanner planner, Reply reply, Background background) {
    /** Each kind of view has its line here. */
    private ViewHandler handler(Definition definition) {
        ViewDefinitions definitions =
                new ViewDefinitions(caller, planner, new Creation(caller, planner, reply, background));
        if (definition instanceof PlainView view) {
            return new PlainViewHandler(view, planner, reply, definitions);
        } else if (definition instanceof DictionaryView view) {
            return new DictionaryHandler(view, planner, definitions);
        } else if (definition instanceof ManagedView view) {
            return new ManagedViewHandler(view, caller, planner, reply, definitions);
        } else if (definition instanceof TriggeredView view) {
            return new TriggeredViewHandler(view, caller, planner, reply, definitions);
        } else if (definition instanceof RefreshableView view) {
            return new RefreshableViewHandler(view, caller, planner, background.refreshable(), definitions);
        }
        return () -> definition;
    }

    /** A dictionary on a local source is always current, so for that this only checks that the source can be read. */
    public void reload(Statement.ReloadDictionary reload) {
        Name name = reload.name();
        if (name == null) {
            load(caller.schema().all(DictionaryView.class));
        } else if (caller.get(caller.schema(), name) instanceof DictionaryView view) {
            try (Snapshot snapshot = caller.read()) {
                planner.describer(snapshot).check(view);
            }
            load(List.of(view));
        } else {
            throw new QueryException(BAD_ARGUMENTS, caller.qualify(name) + " is not a dictionary");
        }
    }

    /** One source that fails does not keep the others from being loaded. */
    private void load(List<DictionaryView> views) {
        List<QueryException> failures = new ArrayList<>();
        for (DictionaryView view : views) {
            try {
                if (view.innerTable().isPresent()) {
                    new DictionaryLoader(planner.queries(), caller.cancellation()).reload(view);
                }
            } catch (QueryException failure) {
                failures.add(failure.within("while loading the dictionary " + view.name()));
            }
        }
        background.dictionaries().wake();
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** CREATE VIEW, CREATE MATERIALIZED VIEW and CREATE DICTIONARY. */
    public void create(Statement create) {
        handler(ViewDefinition.of(
                        0,
                        create,
                        caller.database(),
                        query -> new StoredQuery(
                                query,
                                caller.database(),
                                Map.of(),
                                Definer.DEFAULT,
                                List.of(),
                                new TreeSet<>(),
                                Map.of())))
                .create(create);
    }

    public void refresh(Statement.Refresh refresh) {
        Schema schema = caller.schema();
        Definition view = caller.get(schema, refresh.view());
        planner.shield(schema, view.name());
        handler(view).refresh(refresh.extent());
    }

    public void explainRefresh(Statement.ExplainRefresh explain) {
        try (Snapshot snapshot = caller.read()) {
            List<String> lines =
                    handler(caller.get(snapshot.schema(), explain.view())).explainRefresh(snapshot);
            reply.emit(snapshot, Rows.lines("explain", lines.stream()));
        }
    }

    public void check(Statement.CheckView check) {
        try (Snapshot snapshot = caller.read()) {
            Schema schema = snapshot.schema();
            planner.shield(schema, caller.qualify(check.view()));
            Definition definition = caller.get(schema, check.view());
            if (definition instanceof ViewDefinition view) {
                RemoteKind.lookAt(snapshot, Lists.concat(schema.underQuery(view), schema.under(view)));
            }
            Comparison result = handler(definition).check(snapshot);
            reply.emit(
                    snapshot,
                    Rows.table(
                            "ok UInt8, stored_rows UInt64, expected_rows UInt64, missing_rows UInt64, extra_rows UInt64, stored_checksum UInt64, expected_checksum UInt64",
                            Stream.of(Rows.row(
                                    Rows.flag(result.isEqual()),
                                    BigInteger.valueOf(result.stored().rows()),
                                    BigInteger.valueOf(result.expected().rows()),
                                    BigInteger.valueOf(result.missing()),
                                    BigInteger.valueOf(result.extra()),
                                    result.stored().checksum(),
                                    result.expected().checksum()))));
        }
    }

    /** Runs an ALTER TABLE if it is meant for a view itself and not for its target, and returns whether it was. */
    public boolean alter(Statement.Alter alter) {
        Definition view = caller.get(caller.schema(), alter.table());
        List<Alteration> commands = alter.commands();
        if (commands.size() == 1 && commands.get(0) instanceof Alteration.ModifyRefresh modify) {
            handler(view).modifyRefresh(alter.table(), modify.clause());
        } else if (commands.size() == 1 && commands.get(0) instanceof Alteration.ModifyQuery modify) {
            handler(view).modifyQuery(alter.table(), modify.query());
        } else if (commands.size() == 1 && commands.get(0) instanceof Alteration.DeleteExpired delete) {
            handler(view).deleteExpired(alter.table(), delete.where());
        } else if (commands.size() == 1 && commands.get(0) instanceof Alteration.ConvertToManaged convert) {
            handler(view).convertToManaged(convert);
        } else if (commands.stream()
                .anyMatch(command -> command instanceof Alteration.ModifyRefresh
                        || command instanceof Alteration.ModifyQuery
                        || (view instanceof RefreshableView && command instanceof Alteration.ModifySettings))) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    alter.table().position(),
                    "MODIFY QUERY and MODIFY REFRESH each take an ALTER of their own, and a refresh's settings change with MODIFY REFRESH");
        } else {
            return false;
        }
        return true;
    }
}
