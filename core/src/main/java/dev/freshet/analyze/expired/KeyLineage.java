package dev.freshet.analyze.expired;

import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Traces a view's columns back to the rows of one of its folds, so that a user can name a group as the view does. */
final class KeyLineage {
    /** Grouping sets wrap a key in these, for the sets that lack it. */
    private static final Set<String> WRAPPERS = Set.of("onlyIf", "assumeNotNull");

    private final Plan query;
    private final TableFold fold;

    /** What each column is made of. A union's column has a value for each input. */
    private final Map<Column, List<Expression>> origins = new HashMap<>();

    KeyLineage(Plan query, TableFold fold) {
        this.query = query;
        this.fold = fold;
        for (Plan node : Plans.nodes(query)) {
            if (node instanceof Plan.Project project) {
                project.outputs().forEach(this::note);
            } else if (node instanceof Plan.Aggregate aggregate) {
                aggregate
                        .keys()
                        .forEach((key, value) -> note(key, fold.groupKeys().getOrDefault(key, value)));
            } else if (node instanceof Plan.Union union) {
                union.inputs()
                        .forEach(input ->
                                Maps.zip(union.columns(), input.columns()).forEach(this::note));
            }
        }
    }

    private void note(Column column, Expression value) {
        if (!value.equals(column)) {
            origins.computeIfAbsent(column, any -> new ArrayList<>()).add(value);
        }
    }

    Map<Integer, Expression> ofResult() {
        Map<Integer, Expression> found = new TreeMap<>();
        for (int i = 0; i < query.columns().size(); i++) {
            int place = i;
            trace(query.columns().get(i)).ifPresent(value -> found.put(place, value));
        }
        return found;
    }

    private Optional<Expression> trace(Expression value) {
        if (value instanceof Expression.Call call
                && WRAPPERS.contains(call.name())
                && !fold.keys().containsKey(value)) {
            return trace(call.children().get(call.children().size() - 1));
        }
        Set<Column> columns = Expressions.columns(value);
        if (fold.own().decide(value)) {
            return Optional.of(value).filter(any -> !columns.isEmpty());
        }
        if (value instanceof Column column) {
            // Where the inputs of a union disagree, the name says nothing sure about a row.
            return Optional.of(origins.getOrDefault(column, List.of()).stream()
                            .flatMap(origin -> trace(origin).stream())
                            .distinct()
                            .toList())
                    .filter(values -> values.size() == 1)
                    .map(values -> values.get(0));
        }
        Map<Column, Expression> traced = new HashMap<>();
        columns.forEach(column -> trace(column).ifPresent(origin -> traced.put(column, origin)));
        return Optional.of(Expressions.substitute(value, traced))
                .filter(each -> !columns.isEmpty() && fold.own().decide(each));
    }
}
