package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;

import dev.freshet.analyze.StreamAnalyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewRights;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.query.QueryPlanner;
import dev.freshet.schedule.QueryLogViews;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.ddl.KeptHistory;
import dev.freshet.statement.ddl.ViewsAbove;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.Warnings;
import dev.freshet.view.check.Comparison;
import dev.freshet.view.check.TargetCheck;
import dev.freshet.view.triggered.DesignChecks;
import dev.freshet.view.triggered.InsertCascade;
import dev.freshet.view.triggered.TargetRepair;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The statements on a triggered view. */
record TriggeredViewHandler(
        TriggeredView view, Caller caller, QueryPlanner planner, Reply reply, ViewDefinitions definitions)
        implements ViewHandler {
    /** The sources stay locked until the commit, so POPULATE takes each row that the view will not be fired for, and no other. */
    @Override
    public void create(Statement statement) {
        Statement.CreateMaterializedView create = (Statement.CreateMaterializedView) statement;
        if (!create.clusterBy().isEmpty()
                || (create.target() != null && !create.layout().equals(TableLayout.NONE))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    create.name().position(),
                    "CLUSTER BY is for managed views, and a view with TO takes its layout from its target");
        }
        definitions
                .creation()
                .run(
                        create.name(),
                        create.onExists(),
                        schema -> Stream.concat(view.firedBy().stream(), Stream.ofNullable(view.to()))
                                .flatMap(name -> schema.find(name, TableDefinition.class).stream())
                                .flatMap(table -> schema.cascade(table).stream())
                                .toList(),
                        write -> {
                            if (create.populate() && view.firedBy().stream().anyMatch(QueryLogViews::fires)) {
                                throw new QueryException(
                                        NOT_IMPLEMENTED, "POPULATE from system.query_log is not supported");
                            }
                            if (create.populate()) {
                                requireUnpopulated(write);
                            }
                            return view.with(definitions.define(write, planner.describer(write), view, create));
                        },
                        (write, created) -> {
                            ViewDefinitions.requireColumns(
                                    created.query(),
                                    created,
                                    ViewDefinitions.target(write.schema(), created),
                                    THERE_IS_NO_COLUMN);
                            checkDefinition(write, created);
                            for (QualifiedName name : created.firedBy()) {
                                write.schema()
                                        .find(name, TableDefinition.class)
                                        .ifPresent(source -> fill(write, created, source, create.populate()));
                            }
                        });
    }

    @Override
    public Comparison check(Snapshot snapshot) {
        return TargetCheck.ofTriggered(
                snapshot, planner.reading(QuerySettings.ReadMode.LIVE).analyzer(snapshot), view);
    }

    @Override
    public void refresh(Statement.Extent extent) {
        TargetRepair.refresh(
                planner.queries().store(),
                view.name(),
                extent,
                planner::analyzer,
                caller.settings(),
                caller.cancellation());
    }

    private void requireUnpopulated(Write write) {
        if (view.to() != null
                && write.schema().find(view.name()).orElse(null) instanceof TriggeredView old
                && old.target().equals(view.target())
                && !Collections.disjoint(old.firedBy(), view.firedBy())
                && write.schema()
                        .find(view.target())
                        .filter(target -> write.state().version(target.id()).rows() > 0)
                        .isPresent()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "POPULATE would count the rows again that the present %1$s has put into %2$s. Leave it out, and then run REFRESH MATERIALIZED VIEW %1$s FULL"
                            .formatted(view.name(), view.target()));
        }
    }

    private void fill(Write write, TriggeredView view, TableDefinition source, boolean populate) {
        if (populate) {
            source.refuseIfQueue("keeps no rows to POPULATE a view with");
            if (source.forwardsTo().isPresent()) {
                throw new QueryException(NOT_IMPLEMENTED, "POPULATE from a Distributed table is not supported");
            }
        }
        long rows = write.state().version(source.id()).rows();
        if (rows > 0 && populate) {
            new InsertCascade(write, planner.analyzer(write), caller.settings())
                    .push(view, source.name(), source.scan(), Optional.empty());
        } else if (rows > 0) {
            reply.warn(write, view, DesignChecks.notPopulated(view, source.name(), rows));
        }
    }

    @Override
    public void modifyQuery(Name name, Query query) {
        try (Write write =
                caller.write(schema -> Lists.concat(List.of(view), KeptHistory.locks(schema, view.name())))) {
            if (!(write.schema().find(view.id()).orElse(null) instanceof TriggeredView old
                    && old.name().equals(view.name()))) {
                throw new QueryException(
                        ABORTED, view.name() + " was changed by another statement meanwhile. Try again");
            }
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            TriggeredView changed = old.with(definitions.withQuery(write, planner.describer(write), old, query));
            Warnings.clear(write, changed);
            write.change(state -> state.with(changed));
            checkDefinition(write, changed);
            above.requireReadable(List.of(changed.name()), HAVE_DEPENDENT_OBJECTS);
            write.commit();
        }
    }

    @Override
    public void convertToManaged(Alteration.ConvertToManaged command) {
        new ViewConversion(view, caller, planner, reply).run(command);
    }

    private void checkDefinition(Write write, TriggeredView view) {
        new ViewRights(write.schema()).requireRun(caller.authority(), view);
        for (QualifiedName source : view.sources()) {
            if (write.schema().find(source).orElse(null) instanceof StreamDefinition) {
                throw StreamAnalyzer.notInViews(source);
            }
        }
        write.require(state -> state.schema().requireNoCycle());
        TableDefinition target = ViewDefinitions.target(write.schema(), view);
        target.refuseTriggersIfRemote();
        view.firedBy()
                .forEach(name -> write.schema()
                        .find(name, TableDefinition.class)
                        .ifPresent(TableDefinition::refuseTriggersIfRemote));
        for (Trigger trigger : view.triggers()) {
            if (write.schema().find(trigger.source()).orElse(null) instanceof TableDefinition source) {
                Plan rows = planner.describer(write).triggered(view, trigger, source.scan());
                TargetColumns.byName(rows, target);
                new DesignChecks(view, target, rows).findings().forEach(message -> reply.warn(write, view, message));
            } else if (!QueryLogViews.fires(trigger.source())) {
                reply.warn(write, view, DesignChecks.neverFires(view, trigger.source()));
            }
        }
    }
}
