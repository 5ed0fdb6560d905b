package dev.freshet.advice;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.context.QuerySettings;
import dev.freshet.function.Stability;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.rewrite.MatchContext;
import dev.freshet.sql.parser.ParseOptions;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.NormalizedText;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.system.LoggedSelect;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The logged runs of queries that differ only in their literals and parameters, oldest first. */
record Shape(List<LoggedSelect> runs) {
    private static final int MAX_SHAPES = 100;
    private static final int MAX_VARIANTS = 16;

    /** A bound that follows the clock can lie at the edge of a bucket by chance, but not also this much later. */
    private static final Duration ODD_TIME = Duration.parse("P1DT1H1M1S");

    private static final Place QUERY_LOG = new Place(Schema.SYSTEM, "query_log");

    /** One way in which the query was asked, with a plan for its rows and perhaps one for its totals. */
    record Variant(
            Query query, List<Plan> plans, Map<String, String> settings, String database, MatchContext context) {}

    /** The shapes that took the most time, among the runs that the reader may know of. */
    static List<Shape> of(List<LoggedSelect> log, Study study) {
        Map<String, String> normalized = new HashMap<>();
        Map<List<Object>, List<LoggedSelect>> groups = new LinkedHashMap<>();
        for (LoggedSelect run : log) {
            study.snapshot().cancellation().check();
            if (isShown(run, study.reader()) && couldUseViews(run, study)) {
                String text = normalized.computeIfAbsent(run.request().text(), NormalizedText::of);
                groups.computeIfAbsent(
                                List.of(text, run.database(), run.request().settings()), key -> new ArrayList<>())
                        .add(run);
            }
        }
        return groups.values().stream()
                .map(Shape::new)
                .sorted(Comparator.comparingDouble(Shape::millis).reversed())
                .limit(MAX_SHAPES)
                .toList();
    }

    /** A literal may end up in a statement, so another's query counts only for a reader who can find all of it in the log anyway. */
    private static boolean isShown(LoggedSelect run, Authority reader) {
        return reader.covers(run.authority())
                || ((reader.hasAll()
                                || (reader.seesAllOf(QUERY_LOG) && run.request().isWhollyLogged()))
                        && !run.request().logged().mayHoldSecret());
    }

    /** A row policy is part of a query's plan, which no advised view would match. */
    private static boolean couldUseViews(LoggedSelect run, Study study) {
        return run.versions().keySet().stream()
                .flatMap(id -> study.state().schema().find(id).stream())
                .allMatch(read -> run.authority().filters(read.name().place()).isEmpty());
    }

    double millis() {
        return runs.stream()
                .mapToDouble(run -> (double) run.elapsed().toNanos() / 1e6)
                .sum();
    }

    /** Whether a table that it reads has had rows updated or deleted since its first run. */
    boolean hasSeenRemovals(State state) {
        return runs.get(0).versions().entrySet().stream()
                .anyMatch(table -> state.version(table.getKey()).removed()
                        > table.getValue().removed());
    }

    /** The latest text, as the log shows it. */
    String example() {
        return runs.get(runs.size() - 1).request().logged().text();
    }

    private List<LoggedSelect> distinct() {
        Map<LoggedSelect.Request, LoggedSelect> latest = new LinkedHashMap<>();
        runs.forEach(run -> latest.put(run.request(), run));
        return List.copyOf(latest.values());
    }

    boolean isAlwaysTheSame() {
        return distinct().size() == 1;
    }

    /** Plans some of the runs, spread over the log. It gives none unless the reader may select all that they read. */
    List<Variant> variants(Study study) {
        List<LoggedSelect> all = distinct();
        int count = Math.min(all.size(), MAX_VARIANTS);
        return study.attempt(() -> {
                    List<Variant> variants = new ArrayList<>();
                    for (int i = 0; i < count; i++) {
                        LoggedSelect run = all.get(all.size() - 1 - i * all.size() / count);
                        variants.add(variant(run, run.start(), study));
                        if (i == 0 && usesClock(variants.get(0))) {
                            variants.add(variant(run, run.start().plus(ODD_TIME), study));
                        }
                    }
                    return variants;
                })
                .filter(variants -> variants.stream().allMatch(variant -> isOpen(variant, study)))
                .orElse(List.of());
    }

    private static Variant variant(LoggedSelect run, Instant now, Study study) {
        ParseOptions options = new ParseOptions(
                run.request().parameters()::get, ParseOptions.DEFAULT.maxDepth(), name -> {}, study.state()::function);
        Query query = ((Statement.Select)
                        Parser.command(run.request().text(), options).statement())
                .query();
        Analyzer.Result result =
                study.analyzer(run.database(), run.request().settings(), now).result(query);
        // The plan has the table filters that applied. In a statement, which ones do would depend on where it is run.
        Map<String, String> settings = new TreeMap<>(run.request().settings());
        settings.remove(QuerySettings.TABLE_FILTERS.name());
        return new Variant(
                query,
                Stream.concat(Stream.of(result.rows()), Stream.ofNullable(result.totals()))
                        .toList(),
                settings,
                run.database(),
                study.context(now));
    }

    static boolean usesClock(Variant variant) {
        return variant.plans.stream()
                .flatMap(plan -> Plans.nodes(plan).stream())
                .flatMap(node -> node.expressions().stream())
                .anyMatch(each -> Expressions.has(each, Stability.STATEMENT));
    }

    private static boolean isOpen(Variant variant, Study study) {
        return variant.plans.stream()
                .flatMap(plan -> Plans.scans(PruneColumns.copy(plan)).stream())
                .allMatch(scan -> study.table(scan)
                        .filter(table -> study.reader().seesAllOf(table.name().place()))
                        .isPresent());
    }
}
