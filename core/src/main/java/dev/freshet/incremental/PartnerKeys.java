package dev.freshet.incremental;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinKey;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The change of a semi or anti join on equal keys alone. For each key in either side's change, one pass over the right
 * side finds the lowest and the highest sign among its rows, with 0 for a kept one. Kept left rows move only where all
 * those rows were added, or all removed.
 */
record PartnerKeys(Plan.Join join, List<JoinKey> keys, Change left, Change right, Evaluator evaluator) {
    void addTo(Delta delta) {
        List<Expression> rightKeys = keys.stream().map(JoinKey::right).toList();
        List<Column> names =
                rightKeys.stream().map(key -> new Column("key", key.type())).toList();
        Column lowest = new Column("lowest", Types.INT64.orNull());
        Column highest = lowest.copy();
        Plan signs = Plans.union(
                Lists.concat(right.columns(), List.of(right.sign())),
                List.of(Plans.extend(keptPartners(), Map.of(right.sign(), Expressions.literal(0))), right.delta()));
        Plan found = evaluator.materialize(new Plan.Aggregate(
                signs,
                Maps.zip(names, rightKeys),
                Maps.zip(
                        List.of(lowest, highest),
                        List.of(
                                AggregateCall.of(Accumulator::min, right.sign()),
                                AggregateCall.of(Accumulator::max, right.sign())))));
        Map<Expression, Expression> byName = new HashMap<>();
        Maps.zip(names, rightKeys).forEach((name, key) -> byName.put(key, name));
        Expression meets = Expressions.replace(join.condition(), byName);

        // A changed row has a partner unless all the rows with its key have the opposite sign.
        Expression opposite = Expressions.call("negate", left.sign());
        Expression coexists = Expressions.or(List.of(
                Expressions.call("notEquals", lowest, opposite), Expressions.call("notEquals", highest, opposite)));
        delta.like(
                left,
                new Plan.Join(join.kind(), left.delta(), found, Expressions.and(List.of(meets, coexists)))
                        .with(left.delta(), found));

        Plan flipped =
                Plans.filter(found, Expressions.and(List.of(Expressions.call("equals", lowest, highest), lowest)));
        Plan moved = PushKeys.near(meets, left.kept(), flipped, evaluator);
        boolean isSemi = join.kind() == Plan.Join.Kind.SEMI;
        delta.term(
                new Plan.Join(Plan.Join.Kind.INNER, moved, flipped, meets).with(moved, flipped),
                isSemi ? lowest : Expressions.call("negate", lowest),
                isSemi ? right.adds() : right.removes(),
                isSemi ? right.removes() : right.adds());
    }

    /** The kept right rows that have a key of either change. A left key that does not fit the right's type only adds some. */
    private Plan keptPartners() {
        List<Column> asked = keys.stream()
                .map(key -> new Column(
                        "key", key.right().type().orNullIf(key.left().type().isNullable())))
                .toList();
        List<Expression> ofLeft = IntStream.range(0, keys.size())
                .mapToObj(i -> Expressions.cast(keys.get(i).left(), asked.get(i).type()))
                .toList();
        Plan few = Plans.union(
                asked,
                List.of(
                        Plans.project(left.delta(), Maps.zip(asked, ofLeft)),
                        Plans.project(
                                right.delta(),
                                Maps.zip(
                                        asked, keys.stream().map(JoinKey::right).toList()))));
        Expression same = Expressions.and(IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i).matchesNull()
                        ? Expressions.sameGroup(keys.get(i).right(), asked.get(i))
                        : Expressions.plainlyEqual(keys.get(i).right(), asked.get(i)))
                .toList());
        return PushKeys.partners(same, right.kept(), few, evaluator);
    }
}
