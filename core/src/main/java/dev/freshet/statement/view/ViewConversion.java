package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;

import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.PlainView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.ddl.DropHandler;
import dev.freshet.statement.ddl.KeptHistory;
import dev.freshet.statement.ddl.ViewsAbove;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import dev.freshet.view.check.TargetCheck;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.triggered.DesignChecks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * ALTER MATERIALIZED VIEW .. CONVERT TO MANAGED. A managed view with the same columns takes the triggered view's name. A target
 * of its own would go stale without a word, so a plain view of the new one takes that name.
 */
record ViewConversion(TriggeredView view, Caller caller, QueryPlanner planner, Reply reply) {
    void run(Alteration.ConvertToManaged command) {
        try (Write write = caller.write(this::locks)) {
            if (!write.schema().holds(view)) {
                throw new QueryException(
                        ABORTED, view.name() + " was changed by another statement meanwhile. Try again");
            }
            TableDefinition target = ViewDefinitions.target(write.schema(), view);
            requireRights(write.schema(), target);
            requireSameReads(write, target);
            planner.shield(write.schema(), view.name());
            if (!command.discards()
                    && TargetCheck.ofTriggered(
                                            write,
                                            planner.reading(QuerySettings.ReadMode.LIVE)
                                                    .analyzer(write),
                                            view)
                                    .extra()
                            > 0) {
                throw refusal(
                        "it holds rows that its query no longer gives, as CHECK VIEW shows, and may have their only copy. To give those up, add DISCARD");
            }
            List<QualifiedName> names = List.of(view.name(), target.name());
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            Runnable requireUnbroken = above.watch(names);
            ManagedView managed = managed(write, target, command.settings());
            DropHandler.remove(write, view);
            write.change(state -> state.with(managed));
            if (view.to() != null) {
                DropHandler.remove(write, target);
                PlainView successor = successor(write, target);
                write.change(state -> state.with(successor));
            }
            above.requireReadable(names, HAVE_DEPENDENT_OBJECTS);
            AlterViewHandler.check(planner, write, (ManagedView) write.schema().get(view.name()));
            requireUnbroken.run();
            write.commit();
        }
    }

    private List<Definition> locks(Schema schema) {
        return Stream.of(view.name(), view.target())
                .flatMap(name -> Stream.concat(
                        DropHandler.withInnerTables(
                                schema, schema.find(name).stream().toList())
                                .stream(),
                        KeptHistory.locks(schema, name).stream()))
                .toList();
    }

    private void requireRights(Schema schema, TableDefinition target) {
        caller.authority().require(Privilege.DROP_VIEW, view.name().place());
        if (view.to() != null) {
            Stream.of(Privilege.DROP_TABLE, Privilege.CREATE_VIEW)
                    .forEach(each ->
                            caller.authority().require(each, target.name().place()));
            caller.authority().require(Privilege.SELECT, view.name().place());
        }
        new ViewRights(schema).requireUnfiltered(caller.authority(), view.name(), "converting it");
    }

    /** Whoever reads the view or its target must get what they got, or what they should have. */
    private void requireSameReads(Write write, TableDefinition target) {
        Schema schema = write.schema();
        for (QualifiedName name : view.firedBy()) {
            if (!(schema.find(name).orElse(null) instanceof TableDefinition source)
                    || source.isQueue()
                    || source.tableEngine().keepsNoRows()) {
                throw refusal("its source %s keeps no rows".formatted(name));
            }
        }
        write.require(state -> {
            state.schema().withDetached().stream()
                    .filter(each -> each instanceof TargetView writer
                            && writer.id() != view.id()
                            && state.schema().writesTo(writer, target))
                    .forEach(writer -> {
                        throw refusal("the view %s writes to its target too".formatted(writer.name()));
                    });
            state.schema().triggeredBy(target.name()).forEach(next -> {
                throw refusal("the view %s is fired by its target. Convert that one first".formatted(next.name()));
            });
        });
        target.requireOwnRows();
        if (Expiry.appliesTo(target) || target.tableEngine().keepsNoRows()) {
            throw refusal(
                    "its target lets rows go, by a TTL or its engine, and a managed view has all that its query gives");
        }
        for (ColumnDefinition column : target.columns()) {
            if (!view.query().columns().contains(column.name())) {
                throw refusal("its query does not give the column %s of its target. Add it with MODIFY QUERY"
                        .formatted(Quoting.backQuoted(column.name())));
            }
        }
        if (target.tableEngine().merges()
                && !new DesignChecks(view, target, planner.describer(write).definition(view)).givesEachKeyOnce()) {
            throw refusal(
                    "the engine %s of its target merges rows that its query keeps apart. Group the query by the target's sorting key, with MODIFY QUERY"
                            .formatted(target.engine()));
        }
    }

    private ManagedView managed(Write write, TableDefinition target, Map<String, String> settings) {
        List<String> names = view.columnNames();
        StoredQuery query = view.query();
        if (!names.equals(query.columns())) {
            query = new StoredQuery(
                    select(names, new From.Derived(query.syntax(), null)),
                    query.database(),
                    query.settings(),
                    query.definer(),
                    names,
                    query.sources(),
                    query.knownColumns());
        }
        List<ColumnDeclaration> columns = names.stream()
                .map(name -> new ColumnDeclaration(
                        name,
                        target.column(name).type(),
                        ColumnDeclaration.Kind.PLAIN,
                        null,
                        null,
                        null,
                        Position.NONE))
                .toList();
        ManagedView managed = new ManagedView(
                new ViewDefinition.Header(write.newId(), view.name(), query, columns, view.comment()),
                List.of(),
                Map.of());
        ManagedView configured = managed.withSettings(ObjectSettings.VIEW.of(settings));
        return StageStores.of(configured).completed(configured, caller.settings());
    }

    private PlainView successor(Write write, TableDefinition target) {
        List<String> names =
                target.columns().stream().map(ColumnDefinition::name).toList();
        StoredQuery query = new StoredQuery(
                select(names, new From.Table(view.name().syntax())),
                target.name().database(),
                Map.of(),
                caller.definer(write, SqlSecurity.UNSTATED),
                names,
                new TreeSet<>(Set.of(view.name())),
                Map.of());
        return new PlainView(
                new ViewDefinition.Header(write.newId(), target.name(), query, List.of(), target.comment()));
    }

    private static Query select(List<String> names, From from) {
        return Query.Select.of(
                names.stream()
                        .<Expr>map(name -> new Expr.Identifier(List.of(name), Position.NONE))
                        .toList(),
                from,
                null);
    }

    private QueryException refusal(String reason) {
        return new QueryException(
                BAD_ARGUMENTS, "View %s cannot become a managed one: %s".formatted(view.name(), reason));
    }
}
