package dev.freshet.view.refreshable;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.storage.commit.StoredForms;

/** Identifies a refreshable view's query, those of the views in it, and which table is its target. */
public final class RunMeaning {
    private RunMeaning() {}

    static String of(Schema schema, RefreshableView view, long targetId) {
        return StoredForms.digest(targetId
                + schema.underQuery(view).stream()
                        .filter(ViewDefinition.class::isInstance)
                        .map(ViewDefinition.class::cast)
                        .filter(each -> each.id() == view.id() || !(each instanceof TargetView))
                        .map(each ->
                                SqlText.of(each.query().syntax()) + each.query().settings())
                        .collect(joining("\n")));
    }

    /** For a view that has come from another schema with its target. If its last result had the old view's meaning, it gets the new one's. */
    public static State carried(Schema earlier, RefreshableView old, State state, RefreshableView view) {
        Runs runs = state.runs(view.id());
        RunResult last = runs.result();
        if (last == null
                || earlier.find(old.target())
                        .filter(target -> of(earlier, old, target.id()).equals(last.meaning()))
                        .isEmpty()
                || state.schema()
                        .find(view.target())
                        .filter(target -> target.id() == last.targetId())
                        .isEmpty()) {
            return state;
        }
        return state.withRuns(
                view.id(),
                new Runs(
                        runs.timing(),
                        new RunResult(
                                last.version(),
                                last.generatedAt(),
                                last.fingerprint(),
                                of(state.schema(), view, last.targetId()),
                                last.sources(),
                                last.cursors(),
                                last.targetId(),
                                last.targetVersion(),
                                last.rows(),
                                last.readRows(),
                                last.writtenRows(),
                                last.changedRows(),
                                last.lateRows())));
    }
}
