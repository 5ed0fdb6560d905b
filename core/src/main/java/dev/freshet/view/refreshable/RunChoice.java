package dev.freshet.view.refreshable;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.RefreshChoice;
import dev.freshet.view.managed.ViewCompiler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a refreshable view's next run will go, and why. It needs no query.
 *
 * @param stages is there if the run goes through the stages of a managed view
 */
public record RunChoice(
        RefreshChoice.Strategy strategy,
        String reason,
        @Nullable RefreshChoice stages) {
    private RunChoice(RefreshChoice.Strategy strategy, String reason) {
        this(strategy, reason, null);
    }

    boolean isIdle() {
        return strategy == RefreshChoice.Strategy.NO_CHANGE;
    }

    /** The lines of EXPLAIN REFRESH. */
    public static List<String> explain(
            Snapshot snapshot, ViewCompiler compiler, RefreshableView view, Settings settings) {
        RunInputs inputs = RunInputs.of(snapshot, compiler, view);
        RunChoice choice = of(inputs, snapshot.state(), settings, null);
        return RefreshChoice.explain(
                view.name(),
                choice.strategy,
                choice.reason,
                keepsStages(inputs) ? requireNonNull(inputs.compiled()).staged().stages() : List.of());
    }

    /** {@code rebuild} is the reason, if there is one, for a replacing view to run its whole query. */
    static RunChoice of(RunInputs inputs, State state, Settings settings, @Nullable String rebuild) {
        return switch (inputs.view().refresh().mode()) {
            case REPLACE -> replacing(inputs, state, settings, rebuild != null ? rebuild : whyWhole(inputs, state));
            case APPEND -> new RunChoice(RefreshChoice.Strategy.FULL, "APPEND adds the whole result");
            case APPEND_INCREMENTAL -> appendingNewRows(inputs, state);
        };
    }

    private static RunChoice replacing(RunInputs inputs, State state, Settings settings, @Nullable String whole) {
        CompiledView compiled = inputs.compiled();
        RunResult last = inputs.last();
        if (whole == null
                && compiled != null
                && last != null
                && last.fingerprint().equals(inputs.fingerprint())
                && last.areSourcesUnchanged(state)
                && last.isTargetUntouched(state, inputs.target())
                && inputs.hasSteadyDefaults()) {
            return new RunChoice(RefreshChoice.Strategy.NO_CHANGE, "no table has changed since the last run");
        }
        if (keepsStages(inputs)) {
            RefreshChoice stages = RefreshChoice.of(
                    requireNonNull(compiled), state, settings.get(QuerySettings.VIEW_REFRESH_MODE), whole);
            boolean isWhole = stages.strategy() == RefreshChoice.Strategy.FULL;
            return new RunChoice(
                    isWhole ? RefreshChoice.Strategy.FULL : RefreshChoice.Strategy.INCREMENTAL,
                    stages.reason(),
                    stages);
        }
        RefreshClause.Lookback lookback = inputs.view().refresh().lookback();
        if (whole != null) {
            return new RunChoice(RefreshChoice.Strategy.FULL, whole);
        }
        if (lookback != null) {
            return new RunChoice(
                    RefreshChoice.Strategy.INCREMENTAL,
                    "the rows whose %s lies in the last %s".formatted(lookback.column(), lookback.span()));
        }
        return new RunChoice(
                RefreshChoice.Strategy.FULL,
                compiled == null
                        ? "the query is volatile, or reads what has no versions"
                        : "the query reads a managed view or its own target");
    }

    /** A refresh of the stages would have to advance any managed views below, and could not see its own target change. */
    private static boolean keepsStages(RunInputs inputs) {
        RefreshClause clause = inputs.view().refresh();
        CompiledView compiled = inputs.compiled();
        return clause.mode() == RefreshClause.Mode.REPLACE
                && clause.lookback() == null
                && compiled != null
                && compiled.below().isEmpty()
                && !inputs.readsItsTarget();
    }

    /** Older rows than a LOOKBACK's are left alone, whoever changed them or their tables: their source rows may be gone. */
    private static @Nullable String whyWhole(RunInputs inputs, State state) {
        RunResult last = inputs.last();
        if (last == null) {
            return "the first run";
        }
        if (inputs.view().refresh().lookback() != null) {
            return last.meaning().equals(inputs.meaning()) ? null : "the query was changed, or the target replaced";
        }
        if (!last.fingerprint().equals(inputs.fingerprint())) {
            return "the query, its tables or the target were redefined";
        }
        return last.isTargetUntouched(state, inputs.target()) ? null : "something else has written to the target";
    }

    private static RunChoice appendingNewRows(RunInputs inputs, State state) {
        TableDefinition source = IncrementalSource.of(inputs.view(), state.schema());
        long cursor = inputs.cursor(source).version();
        boolean isIdle = inputs.last() != null
                && cursor == state.version(source.id()).version()
                && inputs.givesNothingForNothing();
        return isIdle
                ? new RunChoice(RefreshChoice.Strategy.NO_CHANGE, "no row was committed since the last run")
                : new RunChoice(
                        RefreshChoice.Strategy.INCREMENTAL,
                        "the rows of %s after version %d".formatted(source.name(), cursor));
    }
}
