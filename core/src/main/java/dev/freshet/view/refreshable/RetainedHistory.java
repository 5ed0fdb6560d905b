package dev.freshet.view.refreshable;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells whether the target of a LOOKBACK view holds rows that its sources could not give again, which a run over everything would erase. */
public record RetainedHistory(Analyzer analyzer, Write write, RefreshableView view) {
    /** How many rows each source had lost at the last run over everything. */
    private static final String MARK = "removed_at_full_run";

    /** Fails if a run over everything would erase the only copy of some rows. */
    public static void requireNone(QueryPlanner planner, Write write, RefreshableView view) {
        if (view.refresh().lookback() != null) {
            new RetainedHistory(planner.beforeRun().analyzer(write), write, view)
                    .find(true, Instant.ofEpochMilli(write.now()))
                    .ifPresent(cause -> {
                        throw refusal(view, cause);
                    });
        }
    }

    /** Files the view's counts under their tables' new ids. A table without one counts as dropped, and so as having lost its rows. */
    public static State renumbered(State state, long viewId, Map<Long, Long> ids) {
        String text = state.marks(viewId).get(MARK);
        if (text == null) {
            return state;
        }
        Map<String, String> counts = new TreeMap<>();
        StoredForms.marks(text)
                .forEach((id, count) ->
                        counts.put(ids.getOrDefault(Long.valueOf(id), 0L).toString(), count));
        return state.withMark(viewId, MARK, StoredForms.write(counts));
    }

    static QueryException refusal(RefreshableView view, String cause) {
        return new QueryException(
                BAD_ARGUMENTS,
                "A run of %1$s over everything would erase rows for good: %2$s. To give them up, use REFRESH MATERIALIZED VIEW %1$s FULL DISCARD"
                        .formatted(view.name(), cause));
    }

    private List<TableDefinition> sources() {
        return write.schema().underQuery(view).stream()
                .filter(TableDefinition.class::isInstance)
                .map(TableDefinition.class::cast)
                .toList();
    }

    private Map<String, String> removals() {
        Map<String, String> removals = new TreeMap<>();
        sources()
                .forEach(table -> removals.put(
                        Long.toString(table.id()),
                        Long.toString(write.state().version(table.id()).removed())));
        return removals;
    }

    void noteFullRun() {
        String removals = StoredForms.write(removals());
        write.change(state -> state.withMark(view.id(), MARK, removals));
    }

    /**
     * Why there is reason to think so, if there is.
     *
     * @param sameQuery says that the stored rows came from this query. Another may rightly give other times, so
     *     while the sources are whole, only times before its first count as lost.
     */
    Optional<String> find(boolean sameQuery, Instant now) {
        RefreshClause.Lookback lookback = requireNonNull(view.refresh().lookback());
        TableDefinition target = write.schema().writable(view.name());
        Plan.Scan scan = target.scan();
        Column stored = TrailingWindow.storedTime(target, scan, lookback);
        Plan old =
                Plans.filter(scan, Expressions.call("less", stored, TrailingWindow.edge(lookback, stored.type(), now)));
        Map<String, String> before =
                StoredForms.marks(write.state().marks(view.id()).getOrDefault(MARK, "{}"));
        Map<String, String> present = removals();
        if ((!sameQuery && before.equals(present)) || !hasRows(old)) {
            return Optional.empty();
        }
        for (TableDefinition source : sources()) {
            // A TTL also takes a part of a day, which the query's times do not show.
            String id = Long.toString(source.id());
            if (Expiry.appliesTo(source) && !before.getOrDefault(id, "0").equals(present.get(id))) {
                return Optional.of("rows of %s may have expired since they were counted".formatted(source.name()));
            }
        }
        Plan query = analyzer.definition(view);
        Expression time = TrailingWindow.asStored(view, query, stored, lookback);
        Map<Column, Expression> keys = new LinkedHashMap<>(Map.of(stored, time));
        boolean hasLostRows = hasLostRows(before, present);
        if (hasLostRows) {
            RowKeys.of(view, query, target, scan).forEach(keys::putIfAbsent);
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        keys.forEach((column, value) -> outputs.put(new Column(column.name(), value.type()), value));
        Plan given = Plans.project(query, outputs);
        Plan lost;
        if (sameQuery || hasLostRows) {
            lost = Plans.matching(Plan.Join.Kind.ANTI, old, List.copyOf(keys.keySet()), given, given.columns());
        } else {
            Object first = write.transaction()
                    .aggregate(
                            given,
                            AggregateCall.of(Accumulator::min, given.columns().get(0)));
            lost = first == null
                    ? old
                    : Plans.filter(old, Expressions.call("less", stored, new Expression.Literal(stored.type(), first)));
        }
        return hasRows(lost)
                ? Optional.of("its target has values of %s that the query does not give"
                        .formatted(keys.keySet().stream()
                                .map(column -> Quoting.backQuoted(column.name()))
                                .collect(joining(", "))))
                : Optional.empty();
    }

    /** The tables that an earlier query read count too, as the stored rows came from them. */
    private boolean hasLostRows(Map<String, String> before, Map<String, String> present) {
        return Stream.concat(before.keySet().stream(), present.keySet().stream())
                .map(Long::valueOf)
                .anyMatch(id -> write.schema().find(id).isEmpty()
                        || write.state().version(id).removed()
                                != Long.parseLong(before.getOrDefault(id.toString(), "0")));
    }

    private boolean hasRows(Plan rows) {
        return !Long.valueOf(0).equals(write.transaction().aggregate(rows, AggregateCall.countRows()));
    }
}
