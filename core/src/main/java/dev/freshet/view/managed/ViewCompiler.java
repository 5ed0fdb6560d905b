package dev.freshet.view.managed;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Sources;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.connector.RemoteKind;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.function.Stability;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.Outline;
import dev.freshet.sql.tree.Expr;
import dev.freshet.storage.commit.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Compiles managed views, and keeps each result while the definitions under it stand. */
public final class ViewCompiler {
    private static final int MAX_NESTED_VIEWS = 100;

    private final Map<Long, CompiledView> compiled = new ConcurrentHashMap<>();

    /** The outlines of the lists of views that schemas have, by the identity of each list, and for as long as it lives. */
    private final Cache<List<ManagedView>, List<Optional<Outline>>> outlines =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    /** Compiles the view and looks at the remote tables under it, so the snapshot's state must be asked for afterwards. */
    public CompiledView compile(RefreshingView view, Snapshot snapshot) {
        if (!snapshot.schema().remoteTables().isEmpty()) {
            List<Definition> under = snapshot.schema().underQuery(view);
            RemoteKind.lookAt(snapshot, under);
            under.stream()
                    .filter(ViewDefinition.class::isInstance)
                    .forEach(each -> StageStores.attach(snapshot, each.id()));
        }
        return compile(view, snapshot, 0);
    }

    private CompiledView compile(RefreshingView view, Snapshot snapshot, int depth) {
        if (depth >= MAX_NESTED_VIEWS) {
            throw new QueryException(
                    TOO_DEEP_RECURSION,
                    "Views are nested more than %d deep, or read themselves".formatted(MAX_NESTED_VIEWS));
        }
        return find(view, snapshot.schema()).orElseGet(() -> {
            CompiledView result = compileAnew(view, snapshot, depth);
            compiled.put(view.id(), result);
            return result;
        });
    }

    /** The compiled view, if that needs no work. */
    public Optional<CompiledView> find(RefreshingView view, Schema schema) {
        return Optional.ofNullable(compiled.get(view.id())).filter(known -> known.isValidIn(schema));
    }

    /** The outline of each of the schema's views in the list, where it has one and has been compiled. */
    public List<Optional<Outline>> outlines(List<ManagedView> views, Schema schema) {
        List<Optional<Outline>> known = outlines.getIfPresent(views);
        if (known != null) {
            return known;
        }
        List<Optional<CompiledView>> found =
                views.stream().map(view -> find(view, schema)).toList();
        known = found.stream().map(view -> view.flatMap(CompiledView::outline)).toList();
        if (found.stream().allMatch(Optional::isPresent)) {
            outlines.put(views, known);
        }
        return known;
    }

    public void retain(Set<Long> viewIds) {
        compiled.keySet().retainAll(viewIds);
    }

    private CompiledView compileAnew(RefreshingView view, Snapshot snapshot, int depth) {
        Map<Long, CompiledView> named = new TreeMap<>();
        Sources sources = new VersionedSources(snapshot, inner -> {
            CompiledView below = compile(inner, snapshot, depth + 1);
            below.fromTheBottom().forEach(each -> named.put(each.id(), each));
            return Optional.of(below.staged().result());
        });
        Analyzer analyzer = new Analyzer(snapshot.schema(), Environment.INTERNAL, sources);
        Plan plan = analyzer.definition(view);
        requireRepeatable("View " + view.name(), plan);
        VersionedSources.requireLoaded(plan, snapshot.schema());
        for (Definition each : snapshot.schema().underQuery(view)) {
            if (!each.hasKnownSources()) {
                throw new QueryException(
                        QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                        "View %s was created before its query could run, so its tables are not known. Create it again"
                                .formatted(each.name()));
            }
        }
        StagedView staged = StagedView.compile(
                view.id(),
                plan,
                table -> named.values().stream()
                        .flatMap(each -> each.staged().find(table).stream())
                        .findFirst());
        // A key is only a hint, and one that no single stored row determines orders nothing.
        List<Expr> clusterBy = view instanceof ManagedView managed ? managed.clusterBy() : List.of();
        List<Expression> order = clusterBy.stream()
                .flatMap(key -> staged.onLastStage(analyzer.scalar(key, Scope.of(plan.columns()))).stream())
                .filter(Expressions::dependsOnRowAlone)
                .toList();
        return new CompiledView(view, plan, staged, named.values(), order, snapshot.schema());
    }

    /** Only a condition may use the clock. Any other changing function is refused. */
    public static void requireRepeatable(String subject, Plan plan) {
        for (Plan node : Plans.nodes(plan)) {
            for (Expression.Call call : node.expressions().stream()
                    .flatMap(ViewCompiler::changingCalls)
                    .toList()) {
                if (call.stability() == Stability.VOLATILE
                        || !(node instanceof Plan.Filter || node instanceof Plan.Join)) {
                    throw new QueryException(
                            QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                            "%s cannot use %s()%s: its value differs from run to run.%s"
                                    .formatted(
                                            subject,
                                            call.name(),
                                            call.stability() == Stability.VOLATILE ? "" : " outside a filter",
                                            VersionedSources.POINTER));
                }
            }
        }
    }

    private static Stream<Expression.Call> changingCalls(Expression expression) {
        return expression instanceof Expression.Call call && call.stability() != Stability.IMMUTABLE
                ? Stream.of(call)
                : expression.children().stream().flatMap(ViewCompiler::changingCalls);
    }
}
