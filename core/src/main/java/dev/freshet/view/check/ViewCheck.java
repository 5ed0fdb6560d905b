package dev.freshet.view.check;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Type;
import java.util.LinkedHashMap;
import java.util.Map;

/** Compares what a view stores with its query, on one snapshot. */
public final class ViewCheck {
    private ViewCheck() {}

    /** The analyzers differ in how they read managed views: from storage with the pending change, or by their queries. */
    public static Comparison run(Snapshot snapshot, ViewDefinition view, Analyzer hybrid, Analyzer live) {
        From name = new From.Table(view.name().syntax(), null, false);
        return switch (view.kind()) {
            case TRIGGERED -> new TargetCheck(snapshot, live, view).run();
            case REFRESHABLE -> {
                if (view.refreshClause().mode() != RefreshClause.Mode.REPLACE) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            "View %s appends, so its target is not meant to equal its query".formatted(view.name()));
                }
                yield new TargetCheck(snapshot, live, view).against(live.definition(view));
            }
            case MANAGED ->
                Comparison.of(snapshot.transaction(), finalized(hybrid.relation(name)), finalized(live.relation(name)));
            case PLAIN -> {
                // It stores nothing, so it cannot differ, even if it calls rand().
                Plan rows = finalized(live.relation(name));
                Comparison.Side side = Comparison.of(snapshot.transaction(), rows, Plans.empty(rows.columns()))
                        .stored();
                yield new Comparison(side, side, 0, 0);
            }
        };
    }

    /** States that give one value can be laid out differently, and a merge gathers an array in any order. */
    static Plan finalized(Plan rows) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            Expression value = column.type() instanceof Type.AggregateState
                    ? Expressions.call("finalizeAggregation", column)
                    : column;
            String function = column.type() instanceof Type.AggregateState state
                    ? state.function()
                    : column.type() instanceof Type.SimpleAggregate simple ? simple.function() : "";
            if (function.startsWith("group") && value.type().base() instanceof Type.Array) {
                value = Expressions.call("arraySort", value);
            }
            outputs.put(new Column(column.name(), value.type()), value);
        }
        return Plans.project(rows, outputs);
    }
}
