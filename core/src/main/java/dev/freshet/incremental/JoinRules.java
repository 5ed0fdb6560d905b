package dev.freshet.incremental;

import static dev.freshet.plan.Plan.Join.Kind.ANTI;
import static dev.freshet.plan.Plan.Join.Kind.INNER;
import static dev.freshet.plan.Plan.Join.Kind.LEFT;
import static dev.freshet.plan.Plan.Join.Kind.SEMI;

import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinKey;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The change of a join. No term joins a removed row to an added one, so no expression sees rows that never coexisted. A
 * delta that is used twice is shared, which keeps the SQL polynomial in the number of joins.
 */
final class JoinRules {
    private final Plan.Join join;
    private final Change left;
    private final Change right;
    private final Evaluator evaluator;
    private final Delta delta;

    private JoinRules(Plan.Join join, Change left, Change right, Evaluator evaluator) {
        this.join = join;
        this.left = left;
        this.right = right;
        this.evaluator = evaluator;
        this.delta = new Delta(join.columns());
    }

    static Change of(Plan.Join join, Change left, Change right, Evaluator evaluator) {
        if (left.isEmpty() && right.isEmpty()) {
            return Change.none(join.with(left.after(), right.after()));
        }
        boolean probes = PushKeys.needsRanges(join, left.kept(), right.kept());
        boolean reuses = switch (join.kind()) {
            case INNER -> left.isMixed() && right.isMixed();
            case SEMI, LEFT -> !right.isEmpty();
            case ANTI, FULL, ASOF_INNER, ASOF_LEFT -> true;
        };
        UnaryOperator<Plan> evaluation =
                probes ? evaluator::materialize : reuses ? rows -> once(rows, evaluator) : rows -> rows;
        JoinRules rules = new JoinRules(join, left.withDelta(evaluation), right.withDelta(evaluation), evaluator);
        Plan kept = switch (join.kind()) {
            case INNER -> rules.inner();
            case SEMI, ANTI -> rules.semiOrAnti();
            case LEFT -> rules.left();
            case FULL -> rules.full();
            case ASOF_INNER, ASOF_LEFT -> rules.asOf();
        };
        return rules.delta.change(
                join.with(left.before(), right.before()), join.with(left.after(), right.after()), kept);
    }

    /** Evaluates a delta that is used again. DuckDB misjudges the size of a join's result, so that gets a table, which may also turn out empty. */
    private static Plan once(Plan rows, Evaluator evaluator) {
        return Plans.has(rows, Plan.Join.class) ? evaluator.materialize(rows) : Plans.shared(rows);
    }

    private Plan join(Plan.Join.Kind kind, Plan rows, Plan others) {
        return new Plan.Join(kind, rows, others, join.condition()).with(rows, others);
    }

    /** Narrows the large side of a term by dropping most of its rows that can join none of the few changed ones. */
    private Plan near(Plan many, Plan few) {
        return PushKeys.throughJoin(join.condition(), many, few, evaluator);
    }

    /** Those of the many rows that meet the whole condition with one of the few. */
    private Plan partners(Plan many, Plan few) {
        return Plans.shared(PushKeys.partners(join.condition(), many, few, evaluator));
    }

    /**
     * added = added(L) ⋈ after(R) + kept(L) ⋈ added(R), and removed likewise with before(R). If each side has both, the
     * pairs of two changed rows are a term of their own, so that each side's kept rows are read once.
     */
    private Plan inner() {
        Plan forLeft = right.kept();
        Plan forRight = left.kept();
        if (!left.isMixed()) {
            forLeft = left.adds() ? right.after() : right.before();
        } else if (!right.isMixed()) {
            forRight = right.adds() ? left.after() : left.before();
        } else {
            Expression sameSign =
                    Expressions.and(List.of(Expressions.call("equals", left.sign(), right.sign()), join.condition()));
            delta.like(left, new Plan.Join(INNER, left.delta(), right.delta(), sameSign));
        }
        delta.like(left, join(INNER, left.delta(), near(forLeft, left.delta())));
        delta.like(right, join(INNER, near(forRight, right.delta()), right.delta()));
        return join(INNER, left.kept(), right.kept());
    }

    /** The left change, joined with before(R) or after(R). Of the kept right rows, the given ones hold all its partners. */
    private void leftChange(Plan keptPartners) {
        if (right.isEmpty()) {
            delta.like(left, join.with(left.delta(), keptPartners));
        } else {
            delta.add(join.with(left.added(), Plans.union(keptPartners, right.added())));
            delta.remove(join.with(left.removed(), Plans.union(keptPartners, right.removed())));
        }
    }

    /** Takes kept left rows whose partners are all among the changed ones, and gives those that had no partner before. */
    private Plan gainedFirst(Plan lonely) {
        return right.adds() ? join(ANTI, lonely, right.removed()) : Plans.empty(lonely.columns());
    }

    private Plan lostLast(Plan lonely) {
        return right.removes() ? join(ANTI, lonely, right.added()) : Plans.empty(lonely.columns());
    }

    /** A kept left row moves only if it meets a changed right row and no kept one, and whether it has a partner flips. */
    private Plan semiOrAnti() {
        boolean isSemi = join.kind() == SEMI;
        List<JoinKey> keys = JoinKey.all(join.condition(), join.right());
        if (right.isEmpty()) {
            // DuckDB prunes by a semi join, and not by an anti join.
            leftChange(isSemi ? near(right.kept(), left.delta()) : partners(right.kept(), left.changed()));
        } else if (JoinKey.decide(join) && !keys.isEmpty() && keys.stream().allMatch(JoinKey::isExact)) {
            new PartnerKeys(join, keys, left, right, evaluator).addTo(delta);
        } else {
            Plan met = evaluator.materialize(partners(left.kept(), right.changed()));
            Plan keptPartners = partners(right.kept(), Plans.union(left.changed(), met));
            Plan lonely = Plans.shared(join(ANTI, met, keptPartners));
            leftChange(keptPartners);
            delta.add(isSemi ? gainedFirst(lonely) : lostLast(lonely));
            delta.remove(isSemi ? lostLast(lonely) : gainedFirst(lonely));
        }
        if (!isSemi) {
            return join(ANTI, join(ANTI, left.kept(), right.after()), right.removed());
        }
        return right.isMixed()
                ? join(SEMI, join(SEMI, left.kept(), right.after()), right.before())
                : join(SEMI, left.kept(), right.kept());
    }

    /** The inner join's change, and the anti join's, padded. */
    private Plan left() {
        if (right.isEmpty()) {
            leftChange(near(right.kept(), left.delta()));
            return join(LEFT, left.kept(), right.kept());
        }
        Plan met = partners(left.kept(), right.changed());
        Plan keptPartners = partners(right.kept(), Plans.union(left.changed(), met));
        Plan lonely = Plans.shared(join(ANTI, met, keptPartners));
        leftChange(keptPartners);
        delta.like(right, join(INNER, met, right.delta()));
        delta.add(Plans.padded(lostLast(lonely), join.columns()));
        delta.remove(Plans.padded(gainedFirst(lonely), join.columns()));

        // A padded row is kept unless a changed right row is its partner.
        Column present = new Column("present", Types.UINT8.orNull());
        Plan pairs = join(LEFT, left.kept(), Plans.extend(right.kept(), Map.of(present, Expressions.TRUE)));
        Plan changed = Plans.fresh(right.changed());
        Expression meets = Expressions.substitute(join.condition(), Maps.zip(right.columns(), changed.columns()));
        return new Plan.Join(ANTI, pairs, changed, Expressions.and(List.of(meets, Expressions.call("isNull", present))))
                .with(pairs, changed);
    }

    /** The left join, and the mirrored anti join, padded. */
    private Plan full() {
        Change matched = of(join.as(LEFT), left, right, evaluator);
        Plan.Join mirrored = new Plan.Join(ANTI, /* left= */ join.right(), /* right= */ join.left(), join.condition());
        Change unmatched =
                of(mirrored, right, left, evaluator).map((Plan.Unary) Plans.padded(mirrored, join.columns()));
        delta.like(matched, matched.delta()).like(unmatched, unmatched.delta());
        return Plans.union(matched.kept(), unmatched.kept());
    }

    /** A kept left row that a changed right row could serve is removed and added again. The right side has no ties. */
    private Plan asOf() {
        Plan met = partners(left.kept(), right.changed());
        Plan keptPartners = partners(right.kept(), Plans.union(left.changed(), met));
        delta.add(join.with(Plans.union(left.added(), met), Plans.union(keptPartners, right.added())));
        delta.remove(join.with(Plans.union(left.removed(), met), Plans.union(keptPartners, right.removed())));
        return join.with(join(ANTI, left.kept(), right.changed()), right.after());
    }
}
