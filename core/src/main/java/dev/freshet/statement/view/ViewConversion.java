package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.PlainView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.collect.Lists;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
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
            if (!command.discards()) {
                requireNothingElse(write, target);
            }
            List<QualifiedName> names = List.of(view.name(), target.name());
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            Runnable requireUnbroken = above.watch(names);
            TargetQuery spelled =
                    new TargetQuery(view, target, planner.describer(write).definition(view));

            ManagedView managed = managed(write, target, spelled, command.settings());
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
            if (target.expiresRows()) {
                reply.warnings()
                        .add(
                                "The TTL of the target has become a filter of view %s, which hides old rows and does not delete them"
                                        .formatted(view.name()));
            }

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
            // A read of the view went through the target, and so through its policies.
            Set<List<Object>> policies = policies(state, target.name());
            if (!policies.isEmpty() && !policies.equals(policies(state, view.name()))) {
                throw refusal(
                        "its readers would escape the row policies of its target. Give the view the same ones first");
            }
            state.schema().triggeredBy(target.name()).forEach(next -> {
                throw refusal("the view %s is fired by its target. Convert that one first".formatted(next.name()));
            });
        });
        target.requireOwnRows();
        if (target.tableEngine().keepsNoRows() || target.tableEngine().keepsFirstOfKey()) {
            throw refusal(
                    "the engine %s of its target does not keep the rows that it is given".formatted(target.engine()));
        }
        if (target.layout().ttl().stream().anyMatch(ttl -> !ttl.groupBy().isEmpty())
                || target.columns().stream()
                        .anyMatch(column -> column.declaration().ttl() != null)) {
            throw refusal("a TTL of its target changes rows. Remove that first");
        }
    }

    /** CHECK VIEW looks neither at detached partitions nor at the columns that the query does not fill. */
    private void requireNothingElse(Write write, TableDefinition target) {
        Plan.Scan scan = target.scan();
        String detached = TableDefinition.detachedName(target.id());
        if (write.transaction().hasTable(detached) && hasRows(write, scan.from(detached))) {
            throw refusal("its target has detached partitions. To give those up, add DISCARD");
        }
        for (ColumnDefinition column : target.storedColumns()) {
            if (column.declaration().expression() == null
                    && !view.query().columns().contains(column.name())) {
                Column stored = scan.columns().get(target.storedColumns().indexOf(column));
                Plan.Scan other = target.scan();
                Plan unset = Plans.project(
                        new Plan.Limit(other, 1, 0), Map.of(stored.copy(), Expressions.defaultOf(stored.type())));
                if (hasRows(
                        write, Plans.matching(Plan.Join.Kind.ANTI, scan, List.of(stored), unset, unset.columns()))) {
                    throw refusal(
                            "its target has values in the column %s, which its query does not give. To give those up, add DISCARD"
                                    .formatted(Quoting.backQuoted(column.name())));
                }
            }
        }
    }

    private static boolean hasRows(Write write, Plan rows) {
        return !write.transaction()
                .rows(new Plan.Limit(
                        Plans.select(
                                rows,
                                rows.columns()
                                        .subList(
                                                rows.columns().size() - 1,
                                                rows.columns().size())),
                        1,
                        0))
                .isEmpty();
    }

    /** What the row policies on a name say, and to whom. */
    private static Set<List<Object>> policies(State state, QualifiedName name) {
        return state.accounts().policies().values().stream()
                .filter(policy -> policy.condition() != null && policy.place().contains(name.place()))
                .map(policy ->
                        List.<Object>of(String.valueOf(policy.condition()), policy.restrictive(), policy.holders()))
                .collect(Collectors.toSet());
    }

    private ManagedView managed(
            Write write, TableDefinition target, TargetQuery spelled, Map<String, String> settings) {
        Query syntax = spelled.query();
        List<ColumnDeclaration> columns = spelled.columns();
        // A default may look a value up, and so add to what the view reads.
        Analyzer analyzer = planner.describer(write).inDatabaseOf(target.name());
        target.columns().stream()
                .filter(column -> !view.query().columns().contains(column.name()))
                .flatMap(column -> Stream.ofNullable(column.declaration().expression()))
                .forEach(value -> analyzer.scalar(value, analyzer.scope(target, target.scan())));
        StoredQuery old = view.query();
        StoredQuery query = new StoredQuery(
                syntax,
                old.database(),
                old.settings(),
                old.definer(),
                columns.stream().map(ColumnDeclaration::name).toList(),
                new TreeSet<>(Lists.concat(old.sources(), analyzer.named())),
                old.knownColumns());
        ManagedView managed = new ManagedView(
                new ViewDefinition.Header(write.newId(), view.name(), query, columns, view.comment()),
                List.of(),
                Map.of());
        ManagedView configured = managed.withSettings(ObjectSettings.VIEW.of(settings));
        return StageStores.of(configured).completed(configured, caller.settings());
    }

    private PlainView successor(Write write, TableDefinition target) {
        List<String> names = target.columns().stream()
                .filter(column -> !column.isEphemeral())
                .map(ColumnDefinition::name)
                .toList();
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
        return refusal(view, reason);
    }

    static QueryException refusal(TriggeredView view, String reason) {
        return new QueryException(
                BAD_ARGUMENTS, "View %s cannot become a managed one: %s".formatted(view.name(), reason));
    }
}
