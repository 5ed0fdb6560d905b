package dev.freshet.rewrite;

import dev.freshet.collect.Maps;
import dev.freshet.incremental.Regroup;
import dev.freshet.incremental.StagedView;
import dev.freshet.incremental.StoredGroups;
import dev.freshet.incremental.StoredRows;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Matches one normalized query to views. It looks at the query's top operators, down to the first with several inputs. */
public final class ViewMatcher {
    private static final Match OTHER_JOINS = new Match.Missed("it joins or nests the tables in another way");

    private final Plan query;
    private final @Nullable Outline outline;
    private final boolean needsRows;
    private @Nullable String fingerprint;

    private final CanonicalForm.Vocabulary vocabulary = new CanonicalForm.Vocabulary();

    public ViewMatcher(Plan query) {
        this.query = Normalizer.of(query);
        outline = Outline.of(this.query).orElse(null);
        needsRows = !Plans.has(this.query, Plan.Aggregate.class);
    }

    /** Whether a view with this outline is worth matching. */
    public boolean mayMatch(Outline view) {
        return !needsRows && (outline == null || view.mayAnswer(outline));
    }

    private String fingerprint() {
        if (fingerprint == null) {
            fingerprint = Fingerprint.of(query);
        }
        return fingerprint;
    }

    /** Whether the result can show the order in which a table gives its rows, which a view does not keep. */
    public static boolean showsRowOrder(Plan plan) {
        return Plans.nodes(plan).stream()
                .anyMatch(node -> node instanceof Plan.Arrival
                        || (node instanceof Plan.Limit limit && !Plans.isOrdered(limit.input()))
                        || (node instanceof Plan.Aggregate aggregate
                                && aggregate.calls().values().stream().anyMatch(ViewMatcher::showsRowOrder))
                        || (node instanceof Plan.Windowed window
                                && window.calls().values().stream()
                                        .anyMatch(call -> call.orderBy().isEmpty()
                                                && (!call.call().reduction().isBasic() || call.frame() != null))));
    }

    private static boolean showsRowOrder(AggregateCall call) {
        return call.reduction().dependsOnOrder() && call.orderBy().isEmpty();
    }

    /** Tries to answer the query from a view. With {@code keepsRowOrder}, the answer must keep the order in which a table's rows come. */
    public Match match(StagedView view, boolean keepsRowOrder) {
        Plan definition = view.definition();
        if (!keepsRowOrder
                && types(definition).equals(types(query))
                && !view.usesClock()
                && Fingerprint.of(definition).equals(fingerprint())) {
            return new Match.Found(view.result());
        }
        Match match = match(query, view, keepsRowOrder);
        return match.equals(OTHER_JOINS) && needsRows && !view.groups().isEmpty()
                ? new Match.Missed("it keeps groups, and the query needs rows")
                : match;
    }

    private static List<Type> types(Plan plan) {
        return plan.columns().stream().map(Column::type).toList();
    }

    private Match match(Plan plan, StagedView view, boolean keepsRowOrder) {
        if (!(plan instanceof Plan.Unary node)) {
            return OTHER_JOINS;
        }
        List<Match> tries = new ArrayList<>();
        if (node instanceof Plan.Aggregate aggregate) {
            view.groups().forEach(groups -> tries.add(fromGroups(aggregate, groups)));
        }
        if (node instanceof Plan.Aggregate || node instanceof Plan.Project) {
            view.rows()
                    .forEach(rows -> tries.add(
                            keepsRowOrder
                                    ? new Match.Missed("the result depends on the order of the rows")
                                    : fromRows(node, rows)));
        }
        Optional<Match> found =
                tries.stream().filter(Match.Found.class::isInstance).findFirst();
        if (found.isPresent()) {
            return found.get();
        }
        Match below = match(node.input(), view, keepsRowOrder);
        return below instanceof Match.Found inner
                ? new Match.Found(node.withInput(inner.plan()))
                : tries.stream()
                        .filter(each -> !each.equals(OTHER_JOINS))
                        .findFirst()
                        .orElse(below);
    }

    /** A query and a view that read the same inputs, the query no more of their rows than the view. */
    private record Pair(CanonicalForm query, CanonicalForm view, UnaryOperator<Expression> unifier) {
        Expression ofQuery(Expression expression) {
            return unifier.apply(query.meaning(expression));
        }

        Expression ofView(Expression expression) {
            return unifier.apply(view.meaning(expression));
        }

        /** What the query filters beyond the view, on the view's columns. */
        Optional<Expression> filter(Function<Expression, Optional<Expression>> onStored) {
            List<Optional<Expression>> rest = query.conditions().stream()
                    .filter(condition -> !Implication.holds(view.conditions(), condition))
                    .map(condition -> onStored.apply(unifier.apply(condition)))
                    .toList();
            return rest.contains(Optional.empty())
                    ? Optional.empty()
                    : Optional.of(Expressions.and(
                            rest.stream().map(Optional::orElseThrow).toList()));
        }
    }

    private Match paired(Plan queryInput, Plan viewInput, Function<Pair, Match> answer) {
        CanonicalForm asked = CanonicalForm.of(queryInput, vocabulary).orElse(null);
        CanonicalForm stored = CanonicalForm.of(viewInput, vocabulary).orElse(null);
        if (asked == null || stored == null || !asked.inputs().equals(stored.inputs())) {
            return OTHER_JOINS;
        }
        return stored.conditions().stream().allMatch(condition -> Implication.holds(asked.conditions(), condition))
                ? answer.apply(new Pair(asked, stored, stored.unifier()))
                : new Match.Missed("its filter may leave out rows that the query needs");
    }

    private Match fromGroups(Plan.Aggregate aggregate, StoredGroups original) {
        if (aggregate.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return OTHER_JOINS;
        }
        return paired(aggregate.input(), original.input(), pair -> {
            StoredGroups groups = original.map(pair::ofView);
            StoredValues values = new StoredValues(groups.keys());
            Optional<Expression> filter = pair.filter(values::restateOnKeys);
            if (filter.isEmpty()) {
                return new Match.Missed("the query filters on something that it does not group by");
            }
            Map<Column, Expression> keys = new LinkedHashMap<>();
            aggregate
                    .keys()
                    .forEach((column, key) ->
                            values.restateOnKeys(pair.ofQuery(key)).ifPresent(value -> keys.put(column, value)));
            if (keys.size() < aggregate.keys().size()) {
                return new Match.Missed("the query groups by something that does not follow from its keys");
            }
            if (aggregate.calls().values().stream().anyMatch(ViewMatcher::showsRowOrder)) {
                return new Match.Missed("an aggregate depends on the order of the rows");
            }
            return new Regroup(groups, values::restateOnKeys)
                    .of(filter.get(), keys, Maps.mapValues(aggregate.calls(), call -> call.map(pair::ofQuery)))
                    .<Match>map(Match.Found::new)
                    .orElse(new Match.Missed("it lacks an aggregate that the query needs, or cannot merge it"));
        });
    }

    private Match fromRows(Plan.Unary node, StoredRows rows) {
        if (node.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return OTHER_JOINS;
        }
        return paired(node.input(), rows.input(), pair -> {
            StoredValues values =
                    new StoredValues(Maps.mapValues(Plans.identity(rows.stored().columns()), pair::ofView));
            Optional<Expression> filter = pair.filter(values::restate);
            return filter.isEmpty()
                            || node.expressions().stream()
                                    .anyMatch(each ->
                                            values.restate(pair.ofQuery(each)).isEmpty())
                    ? new Match.Missed("it lacks a column that the query needs")
                    : new Match.Found(node.map(
                            input -> Plans.filter(rows.stored(), filter.get()),
                            each -> values.restate(pair.ofQuery(each)).orElseThrow()));
        });
    }
}
