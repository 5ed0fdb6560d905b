package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.incremental.Estimate;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.Match;
import dev.freshet.rewrite.Outline;
import dev.freshet.rewrite.ViewMatcher;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Costs;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewRead;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers the parts of one statement's query on tables from managed views, where that is cheaper. */
final class QueryRewriter {
    private record Candidate(ViewRead read, Plan plan, double cost) {}

    private final Snapshot snapshot;
    private final ViewCompiler compiler;
    private final StatementSources sources;
    private final QuerySettings.ReadMode mode;
    private final IdentityHashMap<Plan, Plan> done = new IdentityHashMap<>();
    private final List<ViewRead> used = new ArrayList<>();
    private final Map<QualifiedName, String> passedOver = new LinkedHashMap<>();

    /** These match the views that their outlines ruled out after all, which finds the reasons for EXPLAIN. */
    private final List<Runnable> unexplained = new ArrayList<>();

    private boolean keepsRowOrder;

    /** A rewrite must not change an answer, so it never accepts a stale one.  */
    QueryRewriter(Snapshot snapshot, ViewCompiler compiler, StatementSources sources, QuerySettings.ReadMode mode) {
        this.snapshot = snapshot;
        this.compiler = compiler;
        this.sources = sources;
        this.mode = mode == QuerySettings.ReadMode.STORED ? QuerySettings.ReadMode.AUTO : mode;
    }

    /** Leaves alone the parts of the plan that read views already. */
    public Plan rewrite(Plan plan, Collection<Plan> ofViews) {
        ofViews.forEach(part -> done.put(part, part));
        keepsRowOrder = ViewMatcher.showsRowOrder(plan);
        return mode == QuerySettings.ReadMode.LIVE ? plan : visit(plan, Set.of());
    }

    public List<ViewRead> used() {
        return Collections.unmodifiableList(used);
    }

    /** Lines for EXPLAIN, on the views that its reader may know of. */
    public List<String> describe(Predicate<QualifiedName> isShown) {
        unexplained.forEach(Runnable::run);
        passedOver.keySet().removeIf(isShown.negate());
        used.forEach(read -> passedOver.remove(read.view().view().name()));
        return Stream.concat(
                        used.stream()
                                .filter(read -> isShown.test(read.view().view().name()))
                                .map(read -> read.describe() + ", in place of its tables"),
                        passedOver.entrySet().stream()
                                .map(entry -> "Passed over %s: %s".formatted(entry.getKey(), entry.getValue())))
                .toList();
    }

    /** {@code tried} are the tables of a plan just above, whose attempt covered this one too. */
    private Plan visit(Plan plan, Set<String> tried) {
        Plan result = done.get(plan);
        if (result == null) {
            Set<String> tables = tablesOf(plan);
            Optional<Plan> answer =
                    plan instanceof Plan.Unary && !tables.equals(tried) ? answer(plan) : Optional.empty();
            int before = used.size();
            result = answer.orElseGet(() -> Plans.mapBelow(
                    plan,
                    below -> visit(
                            below, plan instanceof Plan.Unary node && node.input() == below ? tables : Set.of())));
            // An unchanged plan stays the same object, by which shared parts are known.
            result = answer.isEmpty()
                            && used.size() == before
                            && plan.inputs().stream().allMatch(input -> done.get(input) == input)
                    ? plan
                    : result;
            done.put(plan, result);
        }
        return result;
    }

    private static Set<String> tablesOf(Plan plan) {
        return Plans.scans(plan).stream().map(Plan.Scan::table).collect(Collectors.toSet());
    }

    private Optional<Plan> answer(Plan plan) {
        List<ManagedView> views = viewsOn(plan);
        if (views.isEmpty() || !isRepeatable(plan)) {
            return Optional.empty();
        }
        ViewMatcher matcher = new ViewMatcher(plan);
        double own = Estimate.ofQuery(plan, id -> snapshot.state().version(id).rows());
        List<ManagedView> likely = new ArrayList<>();
        List<Optional<Outline>> outlines = compiler.outlines(views, snapshot.schema());
        for (int i = 0; i < views.size(); i++) {
            if (outlines.get(i).isEmpty() || matcher.mayMatch(outlines.get(i).get())) {
                likely.add(views.get(i));
            }
        }
        unexplained.add(() ->
                views.stream().filter(view -> !likely.contains(view)).forEach(view -> candidate(view, matcher, own)));
        Optional<Candidate> best = likely.stream()
                .flatMap(view -> candidate(view, matcher, own).stream())
                .min(Comparator.comparingDouble(Candidate::cost));
        best.ifPresent(chosen -> used.add(chosen.read));
        return best.map(chosen -> Plans.rename(sources.onStages(chosen.read, chosen.plan), plan.columns()));
    }

    /** The managed views that read all the tables, if the plan reads nothing else. */
    private List<ManagedView> viewsOn(Plan plan) {
        List<ManagedView> views = null;
        Set<String> seen = new HashSet<>();
        for (Plan.Scan scan : Plans.scans(plan)) {
            if (!(snapshot.schema().find(scan.tableId()).orElse(null) instanceof TableDefinition table
                    && table.storedName().equals(scan.table()))) {
                return List.of();
            }
            if (seen.add(scan.table())) {
                List<ManagedView> own = snapshot.schema().managedViewsOn(table.name());
                Set<Long> ids = views == null
                        ? Set.of()
                        : own.stream().map(ManagedView::id).collect(Collectors.toSet());
                views = views == null
                        ? own
                        : views.stream().filter(view -> ids.contains(view.id())).toList();
            }
        }
        return views == null ? List.of() : views;
    }

    private static boolean isRepeatable(Plan plan) {
        return Plans.outerColumns(plan).isEmpty()
                && Plans.nodes(plan).stream()
                        .flatMap(node -> node.expressions().stream())
                        .noneMatch(each -> Expressions.has(each, Stability.VOLATILE));
    }

    private Optional<Candidate> candidate(ManagedView definition, ViewMatcher matcher, double own) {
        CompiledView view;
        try {
            view = compiler.compile(definition, snapshot);
        } catch (QueryException broken) {
            return passOver(definition, "it cannot be compiled: " + broken.reason());
        }
        // This is the quicker test of the two.
        ViewRead read = sources.choose(view, mode);
        if (read.route() == ViewRead.Route.LIVE) {
            return passOver(definition, read.reason());
        }
        Match match = matcher.match(view.staged(), keepsRowOrder);
        if (!(match instanceof Match.Found found)) {
            return passOver(definition, ((Match.Missed) match).reason());
        }
        List<Long> stageRows = requireNonNull(read.lag().checkpoint()).stageRows();
        double rows = view.staged().readBy(found.plan()).stream()
                .mapToDouble(stage -> stageRows.get(view.staged().stages().indexOf(stage)))
                .sum();
        double cost = rows
                + (read.route() == ViewRead.Route.HYBRID
                        ? Costs.of(view, snapshot.state()).change()
                        : 0);
        return cost < own || mode == QuerySettings.ReadMode.HYBRID
                ? Optional.of(new Candidate(read, found.plan(), cost))
                : passOver(
                        definition,
                        "the tables are as cheap to read; estimated costs: %d against %d"
                                .formatted(Math.round(own), Math.round(cost)));
    }

    private Optional<Candidate> passOver(ManagedView view, String reason) {
        passedOver.putIfAbsent(view.name(), reason);
        return Optional.empty();
    }
}
