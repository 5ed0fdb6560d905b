package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The pending change of an {@link AggregateStage}: for each touched group, stored + added - removed. Groups whose states
 * cannot be had that way are found by a probe, and recomputed from the source rows within their bounds.
 */
final class GroupChange {
    /** Up to this many stored groups, merging them all with the change is quicker than joining to find the touched ones. */
    private static final long FEW_GROUPS = 10_000;

    private final AggregateStage stage;
    private final List<Change> changes;
    private final Evaluator evaluator;

    /** These map each state that does not subtract to its value over the removed rows alone, and over the added rows alone. */
    private final Map<GroupState, GroupState> lost = new LinkedHashMap<>();

    private final Map<GroupState, GroupState> gained = new LinkedHashMap<>();

    /** If the stage feeds another, this maps each state to its stored value, which saves looking the old rows up again. */
    private final Map<GroupState, GroupState> was = new LinkedHashMap<>();

    GroupChange(AggregateStage stage, List<Change> changes, Evaluator evaluator, boolean feedsAnother) {
        if (feedsAnother) {
            for (GroupState state : stage.states()) {
                Column old = new Column("was", state.column().type().orNull());
                was.put(state, new GroupState(old, Reduction.ANY_VALUE));
            }
        }
        this.stage = stage;
        this.changes = changes;
        this.evaluator = evaluator;
        for (GroupState state : changes.get(0).removes() ? stage.states() : List.<GroupState>of()) {
            boolean isExtreme = state.maintenance() == Maintenance.EXTREME;
            if (isExtreme
                    || state.maintenance() == Maintenance.ADD
                    || (state.column().equals(stage.rowCount()) && stage.has(Maintenance.MERGE))) {
                lost.put(state, state.in(state.column().copy()));
            }
            if (isExtreme) {
                gained.put(state, state.in(state.column().copy()));
            }
        }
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
        List<GroupState> tracked = Stream.of(stage.states(), lost.values(), gained.values(), was.values())
                .flatMap(Collection::stream)
                .toList();
        boolean isSmall = storedRows <= FEW_GROUPS && stage.states().stream().noneMatch(GroupState::isList);
        Plan merged = evaluator.share(
                stage.onlySubtracts()
                        ? new SignedSums(stage, changes.get(0), !isSmall).addedToStored(was)
                        : isSmall || keys.isEmpty()
                                ? mergedWithAll(tracked, partials)
                                : mergedWithTouched(tracked, partials));
        if (Plans.isEmpty(merged)) {
            return Pending.none(stage);
        }
        Expression isStale = isStale();
        Plan stale = Plans.filter(stage.living(merged), isStale);
        StaleGroups found =
                isStale.equals(Expressions.FALSE) ? StaleGroups.NONE : StaleGroups.probe(stage, stale, evaluator);
        if (found.isEmpty()) {
            Pending pending = pending(merged, stage.living(merged));
            return !isSmall || !(merged instanceof Plan.Shared)
                    ? pending
                    : pending.readAs(stage.living(
                            stage.combine(stage.states(), Lists.concat(List.of(stage.scan()), partials), true)));
        }
        List<Column> sound = Lists.concat(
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
                        recomputed(stale, found)),
                false);
        // An aggregate without keys gives a row even of nothing, and the change may not have touched the stored one.
        return pending(
                merged,
                evaluator.share(
                        keys.isEmpty() ? Plans.matching(Plan.Join.Kind.SEMI, repaired, keys, merged, keys) : repaired));
    }

    private Pending pending(Plan merged, Plan added) {
        Pending pending = Pending.of(stage, stage.keys(), merged, added);
        if (was.isEmpty()) {
            return pending;
        }
        Map<Column, Expression> old = Plans.identity(stage.keys());
        was.forEach((state, stored) -> old.put(state.column(), stored.column()));
        return pending.removing(Plans.project(
                Plans.filter(merged, Expressions.call("isNotNull", requireNonNull(old.get(stage.rowCount())))), old));
    }

    private Plan withOldStates(Plan stored) {
        Map<Column, Expression> copies = new LinkedHashMap<>();
        was.forEach((state, old) -> copies.put(old.column(), state.column()));
        return Plans.extend(stored, copies);
    }

    private Plan mergedWithTouched(List<GroupState> tracked, List<Plan> partials) {
        Plan delta = Plans.shared(stage.align(tracked, partials));
        Plan old = Plans.matching(Plan.Join.Kind.SEMI, stage.scan(), stage.keys(), delta, stage.keys());
        return stage.combine(tracked, List.of(withOldStates(old), delta), true);
    }

    private Plan mergedWithAll(List<GroupState> tracked, List<Plan> partials) {
        GroupState touched = new GroupState(new Column("touched", Types.UINT8.orNull()), Reduction.MAX);
        Stream<Plan> marked =
                partials.stream().map(partial -> Plans.extend(partial, Map.of(touched.column(), Expressions.TRUE)));
        Plan all = stage.combine(
                Lists.concat(tracked, List.of(touched)),
                Stream.concat(Stream.of(withOldStates(stage.scan())), marked).toList(),
                true);
        return Plans.select(
                Plans.filter(all, touched.column()),
                all.columns().subList(0, all.columns().size() - 1));
    }

    /** The feed over its added rows, and over its removed rows with the sign turned. */
    private Plan partial(Plan.Aggregate feed, Change change) {
        Map<Column, Expression> groups = new LinkedHashMap<>(feed.keys());
        Column sign = change.sign();
        Expression isAdded = Expressions.isPositive(sign);
        if (change.isMixed()) {
            groups.put(sign, sign);
        }
        BinaryOperator<Expression> either = (ifAdded, ifRemoved) -> !change.isMixed()
                ? (change.adds() ? ifAdded : ifRemoved)
                : Expressions.primitive(
                        "if", Term.of(ifAdded.type(), "CASE WHEN ?1 THEN $2 ELSE $3 END"), isAdded, ifAdded, ifRemoved);
        Map<Column, Expression> outputs = Plans.identity(stage.keys());
        for (GroupState state : stage.states()) {
            Column column = state.column();
            if (!feed.calls().containsKey(column) || state.maintenance() == Maintenance.RECOMPUTE) {
                continue;
            }
            outputs.put(
                    column,
                    either.apply(column, state.subtracts() ? Expressions.call("negate", column) : state.absent()));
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
        if (stage.has(Maintenance.RECOMPUTE)) {
            return Expressions.TRUE;
        }
        List<Expression> reasons = new ArrayList<>();
        lost.forEach((state, loss) -> {
            if (state.subtracts()) {
                reasons.add(Expressions.isPositive(loss.column()));
                return;
            }
            List<Expression> tests = new ArrayList<>(List.of(Expressions.call("isNotNull", loss.column())));
            if (gained.containsKey(state)) {
                tests.add(Expressions.call("isNotDistinctFrom", loss.column(), state.column()));
                if (stage.states().stream().noneMatch(other -> state.equals(other.extreme()))) {
                    Column gain = requireNonNull(gained.get(state)).column();
                    tests.add(Expressions.call("not", Expressions.call("isNotDistinctFrom", gain, state.column())));
                }
            }
            reasons.add(Expressions.and(tests));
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
        Plan rows = Plans.filter(changes.get(0).after(), found.sourceFilter());
        // Without a probe it is not known that even the one group of a stage without keys is stale.
        if (!stage.keys().isEmpty() || !evaluator.prunesByRanges()) {
            rows = PushKeys.matching(rows, List.copyOf(feed.keys().values()), stale, stage.keys());
        }
        return new Plan.Aggregate(rows, feed.keys(), calls);
    }
}
