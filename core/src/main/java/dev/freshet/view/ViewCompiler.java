package dev.freshet.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.engine.SqlPrinter;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.function.SqlTypes;
import dev.freshet.function.Stability;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compiles managed views, and keeps each result while the definitions under it stand. */
public final class ViewCompiler {
    private final Map<Long, CompiledView> compiled = new ConcurrentHashMap<>();

    public CompiledView compile(ViewDefinition view, Snapshot snapshot) {
        return find(view, snapshot.schema()).orElseGet(() -> {
            CompiledView result = compileAnew(view, snapshot);
            compiled.put(view.id(), result);
            return result;
        });
    }

    /** The compiled view, if that needs no work. */
    public Optional<CompiledView> find(ViewDefinition view, Schema schema) {
        return Optional.ofNullable(compiled.get(view.id())).filter(known -> known.isValidIn(schema));
    }

    public void retain(Set<Long> viewIds) {
        compiled.keySet().retainAll(viewIds);
    }

    private static CompiledView compileAnew(ViewDefinition view, Snapshot snapshot) {
        Schema schema = snapshot.schema();
        Analyzer analyzer = new Analyzer(schema, Environment.INTERNAL, new VersionedSources(snapshot));
        Plan plan = analyzer.definition(view);
        List<Plan> nodes = Plans.nodes(plan);
        Set<Long> scanned = nodes.stream()
                .filter(Plan.Scan.class::isInstance)
                .map(scan -> ((Plan.Scan) scan).tableId())
                .collect(Collectors.toSet());
        List<Definition> definitions = new ArrayList<>();
        collect(view, schema, definitions);
        SortedMap<Long, QualifiedName> tables = new TreeMap<>();
        definitions.stream()
                .filter(each -> scanned.contains(each.id()))
                .forEach(table -> tables.put(table.id(), table.name()));
        List<Expression> clusterBy = view.clusterBy().stream()
                .map(key -> analyzer.scalar(key, Scope.of(plan.columns())))
                .toList();
        if (dependsOnClock(view, nodes)) {
            return new CompiledView(view, Plans.fields(plan), null, tables, List.of(), "", definitions);
        }

        StagedView staged = StagedView.compile(plan, stage -> ViewDefinition.stageName(view.id(), stage));
        List<Expression> order = clusterBy.isEmpty()
                ? List.copyOf(staged.last().order())
                : clusterBy.stream()
                        .map(key -> staged.onLastStage(key)
                                .orElseThrow(() -> new QueryException(
                                        BAD_ARGUMENTS,
                                        "CLUSTER BY cannot use a column that is computed over several stored rows")))
                        .toList();
        return new CompiledView(view, Plans.fields(plan), staged, tables, order, fingerprint(staged), definitions);
    }

    private static void collect(Definition definition, Schema schema, List<Definition> found) {
        if (found.stream().noneMatch(each -> each.id() == definition.id())) {
            found.add(definition);
            if (definition instanceof ViewDefinition view) {
                view.reads().forEach(name -> schema.find(name).ifPresent(source -> collect(source, schema, found)));
            }
        }
    }

    /** Only a filter may use the clock. Any other changing function is refused. */
    private static boolean dependsOnClock(ViewDefinition view, List<Plan> nodes) {
        boolean found = false;
        for (Plan node : nodes) {
            for (Expression.Call call : node.expressions().stream()
                    .flatMap(ViewCompiler::changingCalls)
                    .toList()) {
                if (call.stability() == Stability.VOLATILE || !(node instanceof Plan.Filter)) {
                    throw new QueryException(
                            QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                            "View %s cannot use %s()%s: its value differs from run to run.%s"
                                    .formatted(
                                            view.name(),
                                            call.name(),
                                            call.stability() == Stability.VOLATILE ? "" : " outside a filter",
                                            VersionedSources.POINTER));
                }
                found = true;
            }
        }
        return found;
    }

    private static Stream<Expression.Call> changingCalls(Expression expression) {
        return expression instanceof Expression.Call call && call.stability() != Stability.IMMUTABLE
                ? Stream.of(call)
                : expression.children().stream().flatMap(ViewCompiler::changingCalls);
    }

    /** The stages' SQL names tables and columns by id, so it changes with a swap, a retyped column or a new compiler. */
    private static String fingerprint(StagedView staged) {
        String text = staged.stages().stream()
                .map(stage -> stage.scan().columns().stream()
                                .map(column -> SqlTypes.of(column.type()))
                                .toList()
                        + SqlPrinter.query(stage.build()))
                .collect(joining("\n"));
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }
}
