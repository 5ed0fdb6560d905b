package dev.freshet.rewrite;

import dev.freshet.collect.Maps;
import dev.freshet.function.Stability;
import dev.freshet.incremental.StagedView;
import dev.freshet.incremental.StoredRows;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Matches one normalized query to views. It looks at the query's top operators, down to the first with several inputs. */
public final class ViewMatcher {
    private static final Match OTHER_JOINS = MatchedInputs.OTHER_JOINS;

    private final Plan query;
    private final MatchContext context;
    private final @Nullable Outline outline;
    private final boolean needsRows;
    private @Nullable String fingerprint;

    private final CanonicalForm.Vocabulary vocabulary = new CanonicalForm.Vocabulary();

    public ViewMatcher(Plan query, MatchContext context) {
        this.context = context;
        this.query = Normalizer.of(query);
        outline = Outline.of(this.query).orElse(null);
        needsRows = !Plans.has(this.query, Plan.Aggregate.class);
    }

    /** Whether matching a plan also tries the part just below it. A subquery becomes a join, at which matching stops. */
    @SuppressWarnings("ReferenceEquality") // An equal plan may be a subquery.
    public static boolean reaches(Plan plan, Plan below) {
        return plan instanceof Plan.Unary node
                && node.input() == below
                && node.expressions().stream().noneMatch(Expressions::hasSubquery);
    }

    /** ROLLUP, CUBE or GROUPING SETS as a union of plain aggregates, each of which is matched by itself. */
    public static Optional<Plan> withoutGroupingSets(Plan plan) {
        return plan instanceof Plan.Aggregate aggregate
                        && !aggregate.groupingSets().isEmpty()
                        && isRepeatable(plan)
                ? Optional.of(Plans.rename(PruneColumns.copy(plan), plan.columns()))
                : Optional.empty();
    }

    /** Whether the plan's rows depend on nothing but its tables and the clock. */
    public static boolean isRepeatable(Plan plan) {
        return Plans.outerColumns(plan).isEmpty()
                && Plans.nodes(plan).stream()
                        .flatMap(node -> node.expressions().stream())
                        .noneMatch(each -> Expressions.has(each, Stability.VOLATILE));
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

    static boolean showsRowOrder(AggregateCall call) {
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
            view.groups()
                    .forEach(groups ->
                            tries.add(new GroupMatcher(aggregate, view, groups, vocabulary, context).match()));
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
                ? new Match.Found(node.withInput(inner.plan()), inner.tableShare())
                : tries.stream()
                        .filter(each -> !each.equals(OTHER_JOINS))
                        .findFirst()
                        .orElse(below);
    }

    private Match fromRows(Plan.Unary node, StoredRows rows) {
        if (node.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return OTHER_JOINS;
        }
        return MatchedInputs.of(node.input(), rows.input(), vocabulary, pair -> {
            StoredValues values =
                    new StoredValues(Maps.mapValues(Plans.identity(rows.stored().columns()), pair::ofView), context);
            List<Optional<Expression>> filter =
                    pair.furtherConditions().stream().map(values::restate).toList();
            return filter.contains(Optional.empty())
                            || node.expressions().stream()
                                    .anyMatch(each ->
                                            values.restate(pair.ofQuery(each)).isEmpty())
                    ? new Match.Missed("it lacks a column that the query needs")
                    : new Match.Found(node.map(
                            input -> Plans.filter(
                                    rows.stored(),
                                    Expressions.and(filter.stream()
                                            .map(Optional::orElseThrow)
                                            .toList())),
                            each -> values.restate(pair.ofQuery(each)).orElseThrow()));
        });
    }
}
