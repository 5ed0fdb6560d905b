package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The pending change of an {@link AggregateStage}: for each touched group, stored + added - removed. Groups whose states
 * cannot be had that way are found by a probe, and recomputed from the source rows within their bounds.
 */
final class GroupChange {
    /** Up to this many stored groups, merging them all with the change is quicker than joining to find the touched ones. */
    private static final long FEW_GROUPS = 20_000;

    private final AggregateStage stage;
    private final List<Change> changes;
    private final Evaluator evaluator;
    /** For states that do not subtract: their value over the removed rows alone, and over the added rows alone. */
    private final Map<GroupState, GroupState> lost = new LinkedHashMap<>();

    private final Map<GroupState, GroupState> gained = new LinkedHashMap<>();

    GroupChange(AggregateStage stage, List<Change> changes, Evaluator evaluator) {
        this.stage = stage;
        this.changes = changes;
        this.evaluator = evaluator;
        if (!Plans.isEmpty(changes.get(0).removed())) {
            stage.states().stream()
                    .filter(state -> state.isRecomputed() && state.rule() != GroupState.Rule.OTHER)
                    .forEach(state -> {
                        lost.put(state, new GroupState(state.column().copy(), state.rule()));
                        gained.put(state, new GroupState(state.column().copy(), state.rule()));
                    });
        }
    }

    Pending pending(long storedRows) {
        if (changes.stream().allMatch(Change::isEmpty)) {
            return Pending.none(stage.scan());
        }
        List<Column> keys = stage.keys();
        List<Plan> partials = partials();
        List<GroupState> tracked = Plans.concat(stage.states(), Plans.concat(lost.values(), gained.values()));
        Plan delta = new Plan.Shared(stage.align(tracked, partials));
        Plan old = Plans.matching(Plan.Join.Kind.SEMI, stage.scan(), keys, delta, keys);
        Plan merged = evaluator.share(stage.combine(tracked, List.of(old, delta)));

        Expression isStale = isStale();
        Plan stale = Plans.filter(stage.living(merged), isStale);
        StaleGroups found =
                isStale.equals(Expressions.FALSE) ? StaleGroups.NONE : StaleGroups.probe(stage, stale, evaluator);
        if (found.isEmpty()) {
            Pending pending = Pending.of(
                    stage.scan(),
                    keys,
                    merged,
                    Plans.select(stage.living(merged), stage.scan().columns()),
                    0);
            return storedRows > FEW_GROUPS
                    ? pending
                    : pending.readAs(
                            stage.living(stage.combine(stage.states(), Plans.concat(List.of(stage.scan()), partials))));
        }
        List<Column> sound = Plans.concat(
                keys,
                stage.states().stream()
                        .filter(state -> !state.isRecomputed())
                        .map(GroupState::column)
                        .toList());
        Plan repaired = stage.combine(
                stage.states(),
                List.of(
                        Plans.filter(stage.living(merged), Expressions.isNotTrue(isStale)),
                        Plans.select(stale, sound),
                        recomputed(stale, found)));
        return Pending.of(stage.scan(), keys, merged, evaluator.share(repaired), found.rows());
    }

    /** Each feed over its added rows, and over its removed rows with the sign turned. */
    private List<Plan> partials() {
        List<Plan> partials = new ArrayList<>();
        for (int i = 0; i < changes.size(); i++) {
            Plan.Aggregate feed = stage.feeds().get(i);
            Map<Column, Expression> plus = Plans.identity(stage.keys());
            Map<Column, Expression> minus = Plans.identity(stage.keys());
            for (GroupState state : stage.states()) {
                Column column = state.column();
                if (!feed.calls().containsKey(column) || state.rule() == GroupState.Rule.OTHER) {
                    continue;
                }
                plus.put(column, column);
                if (state.subtracts()) {
                    minus.put(column, Expressions.call("negate", column));
                }
                if (lost.containsKey(state)) {
                    minus.put(requireNonNull(lost.get(state)).column(), column);
                    plus.put(requireNonNull(gained.get(state)).column(), column);
                }
            }
            Change change = changes.get(i);
            if (!Plans.isEmpty(change.added())) {
                partials.add(Plans.project(feed.withInput(change.added()), plus));
            }
            if (!Plans.isEmpty(change.removed())) {
                partials.add(Plans.project(feed.withInput(change.removed()), minus));
            }
        }
        return partials;
    }

    /** Whether a touched group must be recomputed. */
    private Expression isStale() {
        if (stage.states().stream().anyMatch(state -> state.rule() == GroupState.Rule.OTHER)) {
            return Expressions.TRUE;
        }
        List<Expression> reasons = new ArrayList<>();
        lost.forEach((state, loss) -> {
            Expression lostAny = Expressions.call("isNotNull", loss.column());
            reasons.add(
                    state.rule() == GroupState.Rule.FLOAT_SUM
                            ? lostAny
                            : Expressions.and(List.of(
                                    lostAny,
                                    Expressions.call("isNotDistinctFrom", loss.column(), state.column()),
                                    Expressions.call(
                                            "not",
                                            Expressions.call(
                                                    "isNotDistinctFrom",
                                                    requireNonNull(gained.get(state))
                                                            .column(),
                                                    state.column())))));
        });
        return Expressions.or(reasons);
    }

    private Plan recomputed(Plan stale, StaleGroups found) {
        Plan.Aggregate feed = stage.feeds().get(0);
        Map<Column, AggregateCall> calls = new LinkedHashMap<>(feed.calls());
        calls.keySet()
                .retainAll(stage.states().stream()
                        .filter(GroupState::isRecomputed)
                        .map(GroupState::column)
                        .toList());
        // The input as it is now equals kept + added, and takes one scan.
        Plan rows = Plans.filter(feed.input(), found.sourceFilter());
        if (!stage.keys().isEmpty()) {
            rows = Plans.matching(
                    Plan.Join.Kind.SEMI, rows, List.copyOf(feed.keys().values()), stale, stage.keys());
        }
        return new Plan.Aggregate(rows, feed.keys(), calls);
    }
}
