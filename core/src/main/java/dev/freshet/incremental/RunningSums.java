package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ValueOrder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the groups of a small view up to date in memory, if its one stage has nothing but counts and exact sums: groups + added -
 * removed. A group is a row of the stage, with the keys first.
 */
public final class RunningSums {
    private final AggregateStage stage;
    private final int keys;

    private RunningSums(AggregateStage stage) {
        this.stage = stage;
        keys = stage.keys().size();
    }

    /** The keys must be equal in Java just when they fall in one group. */
    public static Optional<RunningSums> of(StagedView view) {
        return view.stages().size() == 1
                        && view.stages().get(0) instanceof AggregateStage groups
                        && groups.onlySubtracts()
                        && groups.keys().stream().allMatch(key -> ValueOrder.covers(key.type()))
                ? Optional.of(new RunningSums(groups))
                : Optional.empty();
    }

    public Plan.Scan stored() {
        return stage.scan();
    }

    /** The stage's columns over the added rows and over the removed ones, and then the sign that tells which. */
    public Plan differences(ChangeRules changes) {
        Plan.Aggregate feed = stage.feeds().get(0);
        Change change = changes.of(feed.input());
        List<Column> columns = Lists.concat(stage.scan().columns(), List.of(change.sign()));
        if (change.isEmpty()) {
            return Plans.empty(columns);
        }
        Map<Column, Expression> groups = new LinkedHashMap<>(feed.keys());
        if (change.isMixed()) {
            groups.put(change.sign(), change.sign());
        }
        Map<Column, Expression> outputs = Plans.identity(columns);
        outputs.put(change.sign(), change.isMixed() ? change.sign() : change.adds() ? Change.PLUS : Change.MINUS);
        return Plans.project(new Plan.Aggregate(change.delta(), groups, feed.calls()), outputs);
    }

    /** The groups with the differences applied. Those given stay as they are. */
    public List<List<@Nullable Object>> apply(
            List<List<@Nullable Object>> groups, List<List<@Nullable Object>> differences) {
        Map<List<@Nullable Object>, List<@Nullable Object>> byKey = new LinkedHashMap<>(2 * groups.size());
        groups.forEach(group -> byKey.put(group.subList(0, keys), group));
        for (List<@Nullable Object> difference : differences) {
            int width = difference.size() - 1;
            boolean adds = (Long) requireNonNull(difference.get(width)) > 0;
            List<@Nullable Object> old = byKey.get(difference.subList(0, keys));
            List<@Nullable Object> group = new ArrayList<>(difference.subList(0, width));
            for (int i = keys; i < width; i++) {
                group.set(i, sum(old == null ? null : old.get(i), adds, group.get(i)));
            }
            byKey.put(group.subList(0, keys), group);
        }
        int count = stage.scan().columns().indexOf(stage.rowCount());
        return byKey.values().stream()
                .filter(group -> keys == 0 || (Long) requireNonNull(group.get(count)) > 0)
                .toList();
    }

    /** Adds a part to a total, or subtracts it. NULL is the sum of no values. */
    private static @Nullable Object sum(@Nullable Object total, boolean adds, @Nullable Object part) {
        if (part instanceof Long count) {
            return (total == null ? 0 : (Long) total) + (adds ? count : -count);
        }
        if (part instanceof BigDecimal decimal) {
            return (total == null ? BigDecimal.ZERO : (BigDecimal) total).add(adds ? decimal : decimal.negate());
        }
        if (part instanceof BigInteger integer) {
            return (total == null ? BigInteger.ZERO : (BigInteger) total).add(adds ? integer : integer.negate());
        }
        return total;
    }
}
