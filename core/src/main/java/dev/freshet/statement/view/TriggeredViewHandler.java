package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;

import dev.freshet.access.Definer;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.StreamAnalyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.error.QueryException;
import dev.freshet.external.iceberg.IcebergWriter;
import dev.freshet.external.kafka.KafkaTable;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Execution;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.statement.ddl.Dependents;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.Warnings;
import dev.freshet.view.triggered.DesignChecks;
import dev.freshet.view.triggered.InsertCascade;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Creates triggered views, and changes their queries. */
public final class TriggeredViewHandler {
    private TriggeredViewHandler() {}

    /** The sources stay locked until the commit, so POPULATE takes each row that the view will not be fired for, and no other. */
    static void create(Execution execution, Statement.CreateMaterializedView create) {
        if (!create.clusterBy().isEmpty()
                || (create.target() != null && !create.layout().equals(TableLayout.NONE))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    create.name().position(),
                    "CLUSTER BY is for managed views, and a view with TO takes its layout from its target");
        }
        ViewDefinition draft = ViewDefinition.of(
                0, create, execution.environment().database(), Map.of(), Definer.DEFAULT, List.of(), new TreeSet<>());
        Function<Schema, List<TableDefinition>> tables =
                schema -> Stream.concat(draft.triggers().stream().map(Trigger::source), Stream.ofNullable(draft.to()))
                        .flatMap(name -> schema.find(name).orElse(null) instanceof TableDefinition table
                                ? schema.cascade(table).stream()
                                : Stream.empty())
                        .toList();
        Creation.run(
                execution,
                create.name(),
                create.onExists(),
                tables::apply,
                write -> {
                    Analyzer analyzer = execution.describer(write);
                    Plan plan = analyzer.query(create.query());
                    if (create.populate()) {
                        requireUnpopulated(write, draft);
                    }
                    return TargetViews.define(execution, write, create, plan, analyzer.named());
                },
                write -> {
                    ViewDefinition view = (ViewDefinition) write.schema().get(draft.name());
                    TargetViews.requireColumns(view, TargetViews.target(write.schema(), view), THERE_IS_NO_COLUMN);
                    check(execution, write, view);
                    for (QualifiedName name : view.triggers().stream()
                            .map(Trigger::source)
                            .distinct()
                            .toList()) {
                        if (write.schema().find(name).orElse(null) instanceof TableDefinition source) {
                            fill(execution, write, view, source, create.populate());
                        }
                    }
                });
    }

    private static void requireUnpopulated(Write write, ViewDefinition view) {
        if (view.to() != null
                && write.schema().find(view.name()).orElse(null) instanceof ViewDefinition old
                && old.target().equals(view.target())
                && old.triggers().stream()
                        .map(Trigger::source)
                        .anyMatch(source -> view.triggers().stream()
                                .anyMatch(own -> own.source().equals(source)))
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

    private static void fill(
            Execution execution, Write write, ViewDefinition view, TableDefinition source, boolean populate) {
        if (populate) {
            KafkaTable.refuse(source, "keeps no rows to POPULATE a view with");
        }
        long rows = write.state().version(source.id()).rows();
        if (rows > 0 && populate) {
            new InsertCascade(write, execution.analyzer(write), execution.settings())
                    .push(view, source, source.scan(), Optional.empty());
        } else if (rows > 0) {
            execution.warn(write, view, DesignChecks.notPopulated(view, source.name(), rows));
        }
    }

    public static void modifyQuery(Execution execution, Name name, Query query) {
        Function<Schema, ViewDefinition> named = schema -> {
            if (execution.get(schema, name) instanceof ViewDefinition view
                    && view.kind() == ViewDefinition.Kind.TRIGGERED) {
                return view;
            }
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    name.position(),
                    "MODIFY QUERY is for views with TO or ENGINE. Use CREATE OR REPLACE");
        };
        try (Write write = execution.write(schema -> List.of(named.apply(schema)))) {
            ViewDefinition view = TargetViews.withQuery(
                    execution, execution.describer(write), write, named.apply(write.schema()), query);
            Warnings.clear(write, view);
            write.change(state -> state.with(view));
            check(execution, write, view);
            Dependents.requireReadable(execution, write, List.of(view.name()), HAVE_DEPENDENT_OBJECTS);
            write.commit();
        }
    }

    private static void check(Execution execution, Write write, ViewDefinition view) {
        new ViewRights(write.schema()).requireRun(execution.authority(), view);
        for (QualifiedName source : view.sources()) {
            if (write.schema().find(source).orElse(null) instanceof StreamDefinition) {
                throw StreamAnalyzer.notInViews(source);
            }
        }
        write.change(state -> {
            state.schema().requireNoCycle();
            return state;
        });
        TableDefinition target = TargetViews.target(write.schema(), view);
        for (TableDefinition lake : write.schema().lakes()) {
            if (lake.id() == target.id()
                    || view.triggers().stream()
                            .anyMatch(trigger -> trigger.source().equals(lake.name()))) {
                throw IcebergWriter.noTriggers(lake);
            }
        }
        for (Trigger trigger : view.triggers()) {
            if (write.schema().find(trigger.source()).orElse(null) instanceof TableDefinition source) {
                Plan rows = execution.describer(write).triggered(view, trigger, source.scan());
                TargetColumns.byName(rows, target);
                new DesignChecks(view, target, rows)
                        .findings()
                        .forEach(message -> execution.warn(write, view, message));
            } else {
                execution.warn(write, view, DesignChecks.neverFires(view, trigger.source()));
            }
        }
    }
}
