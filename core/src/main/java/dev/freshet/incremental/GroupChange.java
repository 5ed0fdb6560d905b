package dev.freshet.incremental;

import dev.freshet.plan.AggregateCall;
import java.util.ArrayList;
import java.util.function.BinaryOperator;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import java.util.stream.IntStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.function.Stability;
import dev.freshet.function.Term;
import static java.util.Objects.requireNonNull;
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
        for (GroupState state : changes.get(0).removes() ? stage.states() : List.<GroupState>of()) {
            boolean isExtreme = state.rule() == GroupState.Rule.MIN || state.rule() == GroupState.Rule.MAX;
            if (isExtreme || state.rule() == GroupState.Rule.FLOAT_SUM || (state.column().equals(stage.rowCount()) && has(GroupState.Rule.MERGED))) {
                lost.put(state, state.in(state.column().copy()));
            }
            if (isExtreme) {
                gained.put(state, state.in(state.column().copy()));
            }
        }
    }

    private boolean has(GroupState.Rule rule) {
        return stage.states().stream().anyMatch(state -> state.rule() == rule);
    }

    Pending pending(long storedRows) {
        if (changes.stream().allMatch(Change::isEmpty)) {
            return Pending.none(stage);
        }
        List<Column> keys = stage.keys();
        List<Plan> partials = IntStream.range(0, changes.size())
                .filter(i -> !changes.get(i).isEmpty())
                .mapToObj(i -> partial(stage.feeds().get(i), changes.get(i)))
                .toList();
        List<GroupState> tracked = Plans.concat(stage.states(), Plans.concat(lost.values(), gained.values()));
        Plan delta = Plans.shared(stage.align(tracked, partials));
        Plan old = keys.isEmpty() ? stage.scan() : Plans.matching(Plan.Join.Kind.SEMI, stage.scan(), keys, delta, keys);
        Plan merged = evaluator.share(stage.combine(tracked, List.of(old, delta), true));
        if (Plans.isEmpty(merged)) {
            return Pending.none(stage);
        }
        Expression isStale = isStale();
        Plan stale = Plans.filter(stage.living(merged), isStale);
        StaleGroups found = isStale.equals(Expressions.FALSE) ? StaleGroups.NONE : StaleGroups.probe(stage, stale, evaluator);
        if (found.isEmpty()) {
            Pending pending = Pending.of(stage, keys, merged, stage.living(merged));
            return storedRows > FEW_GROUPS || !(merged instanceof Plan.Shared) || stage.states().stream().anyMatch(GroupState::isList)
                    ? pending
                    : pending.readAs(stage.living(stage.combine(stage.states(), Plans.concat(List.of(stage.scan()), partials), true)));
        }
        List<Column> sound = Plans.concat(keys, stage.states().stream().filter(state -> !state.isRecomputed()).map(GroupState::column).toList());
        Plan repaired = stage.combine(
                stage.states(),
                List.of(Plans.filter(stage.living(merged), Expressions.isNotTrue(isStale)), Plans.select(stale, sound), recomputed(stale, found)),
                false);
        return Pending.of(stage, keys, merged, evaluator.share(repaired));
    }

    /** The feed over its added rows, and over its removed rows with the sign turned. */
    private Plan partial(Plan.Aggregate feed, Change change) {
        Map<Column, Expression> groups = new LinkedHashMap<>(feed.keys());
        Column sign = change.sign();
        Expression isAdded = Expressions.call("greater", sign, Expressions.literal(0));
        if (change.isMixed()) {
            groups.put(sign, sign);
        }
        BinaryOperator<Expression> either = (ifAdded, ifRemoved) -> !change.isMixed()
                ? (change.adds() ? ifAdded : ifRemoved)
                : new Expression.Call("if", List.of(isAdded, ifAdded, ifRemoved), Term.of(ifAdded.type(), "(CASE WHEN ?1 THEN $2 ELSE $3 END)"), Stability.IMMUTABLE);
        Map<Column, Expression> outputs = Plans.identity(stage.keys());
        for (GroupState state : stage.states()) {
            Column column = state.column();
            if (!feed.calls().containsKey(column) || state.rule() == GroupState.Rule.OTHER) {
                continue;
            }
            outputs.put(column, either.apply(column, state.subtracts() ? Expressions.call("negate", column) : state.absent()));
            if (lost.containsKey(state)) {
                outputs.put(requireNonNull(lost.get(state)).column(), either.apply(state.absent(), column));
            }
            if (gained.containsKey(state)) {
                outputs.put(requireNonNull(gained.get(state)).column(), either.apply(column, state.absent()));
            }
        }
        return Plans.project(new Plan.Aggregate(change.delta(), groups, feed.calls()), outputs);
    }

    /** Whether a touched group must be recomputed. */
    private Expression isStale() {
        if (has(GroupState.Rule.OTHER)) {
            return Expressions.TRUE;
        }
        List<Expression> reasons = new ArrayList<>();
        lost.forEach((state, loss) -> {
            if (state.subtracts()) {
                reasons.add(Expressions.call("greater", loss.column(), Expressions.literal(0)));
                return;
            }
            List<Expression> tests = new ArrayList<>(List.of(Expressions.apply("isNotNull", loss.column(), term -> Term.condition("$1 IS NOT NULL"))));
            if (gained.containsKey(state)) {
                tests.add(Expressions.call("isNotDistinctFrom", loss.column(), state.column()));
                if (stage.states().stream().noneMatch(other -> state.equals(other.extreme()))) {
                    tests.add(Expressions.call("not", Expressions.call("isNotDistinctFrom", requireNonNull(gained.get(state)).column(), state.column())));
                }
            }
            reasons.add(Expressions.and(tests));
        });
        return Expressions.or(reasons);
    }

    private Plan recomputed(Plan stale, StaleGroups found) {
        Plan.Aggregate feed = stage.feeds().get(0);
        Map<Column, AggregateCall> calls = new LinkedHashMap<>(feed.calls());
        calls.keySet().retainAll(stage.states().stream().filter(GroupState::isRecomputed).map(GroupState::column).toList());
        Plan rows = Plans.filter(changes.get(0).after(), found.sourceFilter());
        if (!stage.keys().isEmpty()) {
            rows = Plans.matching(Plan.Join.Kind.SEMI, rows, List.copyOf(feed.keys().values()), stale, stage.keys());
        }
        return new Plan.Aggregate(rows, feed.keys(), calls);
    }
}
