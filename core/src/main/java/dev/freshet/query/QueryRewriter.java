package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.incremental.Estimate;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.Match;
import dev.freshet.rewrite.Outline;
import dev.freshet.rewrite.ViewMatcher;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Types;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Costs;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewRead;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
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
    /** The memory engine reads about so many stored rows in the time that DuckDB takes for any query. */
    private static final double START_OF_DUCKDB = 300_000;

    private record Candidate(ViewRead read, Plan plan, double cost) {
        double rank() {
            return cost + (hasLists(read.view()) ? START_OF_DUCKDB : 0);
        }
    }

    /** The figures follow from how many rows the query's tables have, which a row policy must be able to hide. */
    private record Refusal(String reason, String figures) {}

    private final Snapshot snapshot;
    private final ViewCompiler compiler;
    private final StatementSources sources;
    private final QuerySettings.ReadMode mode;
    private final IdentityHashMap<Plan, Plan> done = new IdentityHashMap<>();
    private final List<ViewRead> used = new ArrayList<>();
    private final Map<QualifiedName, Refusal> passedOver = new LinkedHashMap<>();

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
    public List<String> describe(Predicate<QualifiedName> isShown, boolean showsFigures) {
        unexplained.forEach(Runnable::run);
        passedOver.keySet().removeIf(isShown.negate());
        used.forEach(read -> passedOver.remove(read.view().view().name()));
        return Stream.concat(
                        used.stream()
                                .filter(read -> isShown.test(read.view().view().name()))
                                .map(read -> read.describe() + ", in place of its tables"),
                        passedOver.entrySet().stream()
                                .map(entry -> "Passed over %s: %s%s"
                                        .formatted(
                                                entry.getKey(),
                                                entry.getValue().reason,
                                                showsFigures ? entry.getValue().figures : "")))
                .toList();
    }

    /** {@code tried} are the tables of a plan just above, whose attempt covered this one too. */
    private Plan visit(Plan plan, Set<String> tried) {
        Plan result = done.get(plan);
        if (result == null) {
            Set<String> tables = tablesOf(plan);
            Optional<Plan> answer = (plan instanceof Plan.Unary && !tables.equals(tried)
                            ? answer(plan)
                            : Optional.<Plan>empty())
                    .or(() -> answerGroupingSets(plan));
            int before = used.size();
            result = answer.orElseGet(() ->
                    Plans.mapBelow(plan, below -> visit(below, ViewMatcher.reaches(plan, below) ? tables : Set.of())));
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

    /** Unless a view answers some of the sets, DuckDB is quicker with them as they are. */
    private Optional<Plan> answerGroupingSets(Plan plan) {
        int before = used.size();
        return ViewMatcher.withoutGroupingSets(plan)
                .map(plain -> visit(plain, Set.of()))
                .filter(rewritten -> used.size() > before);
    }

    private static Set<String> tablesOf(Plan plan) {
        return Plans.scans(plan).stream().map(Plan.Scan::table).collect(Collectors.toSet());
    }

    private Optional<Plan> answer(Plan plan) {
        List<ManagedView> views = viewsOn(plan);
        if (views.isEmpty() || !ViewMatcher.isRepeatable(plan)) {
            return Optional.empty();
        }
        ViewMatcher matcher = new ViewMatcher(plan, sources);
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
        Optional<Candidate> best = cheapest(likely, matcher, own);
        best.ifPresent(chosen -> {
            used.add(chosen.read);
            sources.noteUse(chosen.read.view().id());
        });
        return best.map(chosen -> {
            Plan rows = sources.onStages(chosen.read, chosen.plan);
            // What is joined to the view's groups may have an answer of its own.
            return Plans.rename(joinedRows(chosen.plan) > 0 ? visit(rows, Set.of()) : rows, plan.columns());
        });
    }

    /** Matching takes about as long as reading a small view, so a view that stores more than the best so far costs is not matched. */
    private Optional<Candidate> cheapest(List<ManagedView> views, ViewMatcher matcher, double own) {
        Candidate best = null;
        for (ManagedView view :
                views.stream().sorted(Comparator.comparingLong(this::leastRows)).toList()) {
            if (best != null && leastRows(view) >= best.rank()) {
                unexplained.add(() -> candidate(view, matcher, own));
                continue;
            }
            Candidate found = candidate(view, matcher, own).orElse(null);
            best = found != null && (best == null || found.rank() < best.rank()) ? found : best;
        }
        return Optional.ofNullable(best);
    }

    /** The rows of the view's smallest stage. */
    private long leastRows(ManagedView view) {
        return snapshot.state().checkpoint(view.id()).stream()
                .flatMap(checkpoint -> checkpoint.stageRows().stream())
                .min(Comparator.naturalOrder())
                .orElse(0L);
    }

    /** The managed views that read all the tables, or just the largest, if the plan reads nothing but tables. */
    private List<ManagedView> viewsOn(Plan plan) {
        Map<Long, TableDefinition> tables = new LinkedHashMap<>();
        for (Plan.Scan scan : Plans.scans(plan)) {
            if (!(snapshot.schema().find(scan.tableId()).orElse(null) instanceof TableDefinition table
                    && table.storedName().equals(scan.table()))) {
                return List.of();
            }
            tables.put(table.id(), table);
        }
        List<ManagedView> views = tables.values().stream()
                .max(Comparator.comparingLong(
                        table -> snapshot.state().version(table.id()).rows()))
                .map(largest -> snapshot.schema().managedViewsOn(largest.name()))
                .orElse(List.of());
        return tables.size() == 1
                ? views
                : views.stream()
                        .filter(view -> {
                            List<Definition> read = snapshot.schema().under(view).stream()
                                    .filter(TableDefinition.class::isInstance)
                                    .toList();
                            return read.size() == 1
                                    || read.stream()
                                                    .filter(table -> tables.containsKey(table.id()))
                                                    .count()
                                            == tables.size();
                        })
                        .toList();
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
                + joinedRows(found.plan())
                + found.tableShare() * own
                + (read.route() == ViewRead.Route.HYBRID
                        ? Costs.of(view, snapshot.state()).change()
                        : 0);
        return cost < own || mode == QuerySettings.ReadMode.HYBRID
                ? Optional.of(new Candidate(read, found.plan(), cost))
                : passOver(
                        definition,
                        new Refusal(
                                "the tables are as cheap to read",
                                "; estimated costs: %d against %d".formatted(Math.round(own), Math.round(cost))));
    }

    /** Whether the view stores values that the memory engine cannot hold. */
    private static boolean hasLists(CompiledView view) {
        return view.staged().stages().stream()
                .flatMap(stage -> Plans.types(stage.scan()).stream())
                .anyMatch(Types::isContainer);
    }

    /** The rows of the tables that an answer still reads. */
    private double joinedRows(Plan answer) {
        return Plans.scans(answer).stream()
                .filter(scan -> snapshot.schema().find(scan.tableId()).orElse(null) instanceof TableDefinition)
                .mapToDouble(scan ->
                        (double) snapshot.state().version(scan.tableId()).rows())
                .sum();
    }

    private Optional<Candidate> passOver(ManagedView view, String reason) {
        return passOver(view, new Refusal(reason, ""));
    }

    private Optional<Candidate> passOver(ManagedView view, Refusal refusal) {
        passedOver.putIfAbsent(view.name(), refusal);
        return Optional.empty();
    }
}
