package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.ILLEGAL_FINAL;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.NOT_AN_AGGREGATE;
import static dev.freshet.error.ErrorCode.NO_COMMON_TYPE;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.PlainView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.check.Comparison;
import java.util.List;
import java.util.Set;

/** The statements on a view that stores nothing. */
record PlainViewHandler(PlainView view, QueryPlanner planner, Reply reply, ViewDefinitions definitions)
        implements ViewHandler {
    /** The faults of a query that depend on other objects, or on the arguments of a call. */
    private static final Set<ErrorCode> MAY_WAIT = Set.of(
            UNKNOWN_IDENTIFIER,
            UNKNOWN_TABLE,
            UNKNOWN_DATABASE,
            UNKNOWN_FUNCTION,
            ILLEGAL_FINAL,
            ILLEGAL_TYPE_OF_ARGUMENT,
            NO_COMMON_TYPE,
            NOT_AN_AGGREGATE,
            TYPE_MISMATCH);

    @Override
    public void create(Statement statement) {
        Statement.CreateView create = (Statement.CreateView) statement;
        definitions
                .creation()
                .run(
                        create.name(),
                        create.onExists(),
                        schema -> List.of(),
                        write -> view.with(define(write, create)),
                        (write, created) -> {
                            if (created.hasKnownSources()) {
                                planner.describer(write).withSampleParameters().check(created);
                            }
                        });
    }

    /** ClickHouse checks a view with parameters only when it is used, so migrations hold some that do not work. */
    private ViewDefinition.Header define(Write write, Statement.CreateView create) {
        try {
            return definitions.define(
                    write, planner.describer(write).withSampleParameters(), view, create.name(), create.security());
        } catch (QueryException failure) {
            if (!MAY_WAIT.contains(failure.code())
                    || !create.columns().isEmpty()
                    || !SqlText.hasParameters(create.query())) {
                throw failure;
            }
            reply.warnings().add("View %s cannot be used as things stand: %s".formatted(view.name(), failure.reason()));
            return definitions.defineAhead(write, view, List.of(), create.security());
        }
    }

    /** A plain view stores nothing, so it cannot differ from its query, even if that calls rand(). */
    @Override
    public Comparison check(Snapshot snapshot) {
        Plan rows = Comparison.finalized(
                planner.reading(QuerySettings.ReadMode.LIVE).analyzer(snapshot).relation(view.name()));
        Comparison.Side side = Comparison.of(snapshot.transaction(), rows, Plans.empty(rows.columns()))
                .stored();
        return new Comparison(side, side, 0, 0);
    }
}
