package dev.freshet.rewrite;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.incremental.Regroup;
import dev.freshet.incremental.StagedView;
import dev.freshet.incremental.StoredGroups;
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
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Answers one aggregate from the groups that a view stores. */
record GroupMatcher(
        Plan.Aggregate aggregate,
        StagedView view,
        StoredGroups stored,
        CanonicalForm.Vocabulary vocabulary,
        MatchContext context) {
    private static final Match OTHER_FILTER =
            new Match.Missed("the query filters on something that it does not group by");

    Match match() {
        if (aggregate.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return MatchedInputs.OTHER_JOINS;
        }
        Match whole = MatchedInputs.of(
                aggregate.input(),
                stored.input(),
                vocabulary,
                pair -> regroup(pair, pair::ofQuery, List.of(), List.of()));
        List<Plan.Scan> tables = Plans.scans(stored.input());
        return whole.equals(MatchedInputs.OTHER_JOINS) && tables.size() == 1
                ? Spine.of(aggregate.input(), tables.get(0).table())
                        .filter(spine -> !spine.steps().isEmpty())
                        .map(this::belowJoins)
                        .orElse(whole)
                : whole;
    }

    /**
     * Joins the view's groups in place of its table's rows. If the joins use only keys, all the rows of a group have the same
     * partners, so a group that is repeated or dropped stands for rows that are.
     */
    private Match belowJoins(Spine spine) {
        List<Expression> above = new ArrayList<>(spine.conditions());
        Plan rows = Plans.filter(spine.base(), Spine.take(above, spine.base().columns()));
        return MatchedInputs.of(
                rows,
                stored.input(),
                vocabulary,
                pair -> regroup(
                        pair,
                        expression -> pair.ofQuery(spine.restate(expression)),
                        spine.steps().stream()
                                .map(step -> new Spine.Step(step.kind(), step.other(), pair.ofQuery(step.condition())))
                                .toList(),
                        above.stream().map(pair::ofQuery).toList()));
    }

    /** The function restates the aggregate's expressions in the vocabulary, in which the steps and the conditions above them are. */
    private Match regroup(
            MatchedInputs pair, UnaryOperator<Expression> meaning, List<Spine.Step> steps, List<Expression> above) {
        StoredGroups groups = stored.map(pair::ofView);
        Map<Column, Expression> known = new LinkedHashMap<>(groups.keys());
        steps.forEach(step -> known.putAll(Plans.identity(step.other().columns())));
        StoredValues values = new StoredValues(known, context);

        List<Expression> further = Lists.concat(pair.furtherConditions(), above);
        List<Expression> conditions = new ArrayList<>();
        List<Expression> open = new ArrayList<>();
        further.forEach(each -> values.restateOnKeys(each).ifPresentOrElse(conditions::add, () -> open.add(each)));
        RangeEdges edges = open.isEmpty()
                ? null
                : RangeEdges.of(open, further, List.copyOf(groups.keys().values()), context)
                        .orElse(null);
        CanonicalForm.Origin origin =
                edges == null ? null : origin(edges.bucket().source());
        if (!open.isEmpty() && origin == null) {
            return OTHER_FILTER;
        }
        List<Spine.Step> joins = steps.stream()
                .flatMap(step -> values.restateOnKeys(step.condition()).stream()
                        .map(condition -> new Spine.Step(step.kind(), step.other(), condition)))
                .toList();
        if (joins.size() < steps.size()) {
            return new Match.Missed("the query joins on something that it does not group by");
        }
        Map<Column, Expression> keys = new LinkedHashMap<>();
        aggregate
                .keys()
                .forEach((column, key) ->
                        values.restateOnKeys(meaning.apply(key)).ifPresent(value -> keys.put(column, value)));
        if (keys.size() < aggregate.keys().size()) {
            return new Match.Missed("the query groups by something that does not follow from its keys");
        }
        if (aggregate.calls().values().stream().anyMatch(ViewMatcher::showsRowOrder)) {
            return new Match.Missed("an aggregate depends on the order of the rows");
        }
        List<Column> own = List.copyOf(groups.keys().keySet());
        Expression onOwnKeys = Spine.take(new ArrayList<>(conditions), own);

        Map<Column, AggregateCall> calls = Maps.mapValues(aggregate.calls(), call -> call.map(meaning));
        return (joins.isEmpty()
                        ? new Regroup(groups, values::restateOnKeys).of(Expressions.and(conditions), keys, calls)
                        : afterJoins(groups, values, joins, conditions, keys, calls))
                .<Match>map(plan -> edges == null || origin == null
                        ? new Match.Found(plan)
                        : new Match.Found(edges.apply(plan, view, origin, own, onOwnKeys, context), edges.share()))
                .orElse(new Match.Missed("it lacks an aggregate that the query needs, or cannot merge it"));
    }

    private Optional<Plan> afterJoins(
            StoredGroups groups,
            StoredValues values,
            List<Spine.Step> joins,
            List<Expression> conditions,
            Map<Column, Expression> keys,
            Map<Column, AggregateCall> calls) {
        // A join can repeat a group, so states must be merged even for the view's own keys.
        // A count with a condition that no view can have forces that.
        Column always = new Column("always", Expressions.TRUE.type());
        AggregateCall unstored = AggregateCall.countRows().onlyIf(always);
        Regroup regroup = new Regroup(
                groups, each -> each.equals(always) ? Optional.of(Expressions.TRUE) : values.restateOnKeys(each));
        Map<Column, AggregateCall> more = new LinkedHashMap<>(calls);
        more.put(new Column("rows", unstored.type()), unstored);
        return regroup.of(Expressions.TRUE, keys, more).map(plan -> {
            Plan.Project results = (Plan.Project) plan;
            Plan.Aggregate merge = (Plan.Aggregate) results.input();
            return Plans.select(
                    results.withInput(merge.withInput(Spine.join(merge.input(), joins, conditions))),
                    aggregate.columns());
        });
    }

    /** The table's column that this is, if a filter on it is the same at the table's scan as just below the view's aggregate. */
    private CanonicalForm.@Nullable Origin origin(Expression source) {
        CanonicalForm.Origin origin = vocabulary.origin(source);
        return origin != null
                        && Spine.of(stored.input(), origin.table()).isPresent()
                        && Plans.scans(stored.input()).stream()
                                        .filter(scan -> scan.table().equals(origin.table()))
                                        .count()
                                == 1
                ? origin
                : null;
    }
}
