package dev.freshet.statement.view;

import dev.freshet.catalog.PlainView;
import dev.freshet.context.QuerySettings;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.check.Comparison;
import java.util.List;

/** The statements on a view that stores nothing. */
record PlainViewHandler(PlainView view, QueryPlanner planner, ViewDefinitions definitions) implements ViewHandler {
    @Override
    public void create(Statement statement) {
        Statement.CreateView create = (Statement.CreateView) statement;
        definitions
                .creation()
                .run(
                        create.name(),
                        create.onExists(),
                        schema -> List.of(),
                        write -> view.with(definitions.define(
                                write,
                                planner.describer(write).withSampleParameters(),
                                view,
                                create.name(),
                                create.security())),
                        (write, created) ->
                                planner.describer(write).withSampleParameters().check(created));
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
