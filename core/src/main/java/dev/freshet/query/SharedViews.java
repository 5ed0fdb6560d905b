package dev.freshet.query;

import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Settings;
import dev.freshet.function.Stability;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.SqlSecurity;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a query from growing with the number of paths through its views, which doubles with each view that reads the one below twice. A
 * view that is itself on views is inlined a few times, so that conditions reach its tables, and is then evaluated once for all further uses.
 */
final class SharedViews {
    private static final int MAX_INLINED = 2;

    private record Key(long viewId, Map<String, String> settings) {}

    private final Map<Key, Integer> uses = new HashMap<>();
    private final Map<Key, Plan> evaluated = new HashMap<>();
    private @Nullable State seen;

    @SuppressWarnings("ReferenceEquality") // Each change makes a new State.
    Plan read(ViewDefinition view, Settings settings, State state, Supplier<Plan> query, UnaryOperator<Plan> evaluate) {
        if (state != seen) {
            seen = state;
            evaluated.clear();
        }
        boolean isOnViews = view.sources().stream()
                .anyMatch(name -> state.schema().find(name).orElse(null) instanceof ViewDefinition inner
                        && !(inner instanceof TargetView));
        Key key = new Key(view.id(), settings.changed());
        // The rows of a dictionary or of an invoker's view depend on who reads it.
        if (!isOnViews
                || view instanceof DictionaryView
                || view.query().definer().security() == SqlSecurity.Kind.INVOKER
                || uses.merge(key, 1, Integer::sum) <= MAX_INLINED) {
            return query.get();
        }
        Plan rows = evaluated.get(key);
        if (rows == null) {
            rows = query.get();
            if (Plans.nodes(rows).stream().anyMatch(SharedViews::mustBeInlined)) {
                return rows;
            }
            rows = evaluate.apply(rows);
            evaluated.put(key, rows);
        }
        return Plans.fresh(rows);
    }

    /** Each use of rand() draws anew, and numbers may have no end but the reader's LIMIT. */
    private static boolean mustBeInlined(Plan node) {
        return (node instanceof Plan.Numbers numbers && numbers.end() == Long.MAX_VALUE)
                || node.expressions().stream().anyMatch(value -> Expressions.has(value, Stability.VOLATILE));
    }
}
