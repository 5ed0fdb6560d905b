package dev.freshet.query;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.engine.duckdb.Profile;
import dev.freshet.engine.memory.operator.Meter;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.query.profile.QueryProfile;
import dev.freshet.query.profile.Step;
import dev.freshet.query.profile.Steps;
import dev.freshet.sql.tree.Query;
import dev.freshet.storage.commit.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs a SELECT for EXPLAIN ANALYZE as it would run for a client, and drops its rows. */
final class ProfiledRun {
    private final long start = System.nanoTime();
    private final Snapshot snapshot;
    private final SelectPlan plan;
    private final ResultLimit limit;
    private final Predicate<QualifiedName> isShown;
    private final PlanOutline outline;
    private final Steps steps;

    ProfiledRun(QueryPlanner planner, Snapshot snapshot, Query query, Predicate<QualifiedName> isShown) {
        this.snapshot = snapshot;
        this.isShown = isShown;
        plan = new SelectPlan(planner, snapshot, query);
        limit = ResultLimit.of(
                planner.environment().settings().with(query.last().settings()));
        outline = new PlanOutline(snapshot.schema(), isShown, Set.of());
        steps = new Steps(snapshot.schema(), table -> outline.tableName(plan.storedName(table)));
    }

    QueryProfile run() {
        QueryProfile profile;
        try {
            profile = plan.readsViews() ? inMemory() : inDuckDb("DuckDB");
        } catch (Declined declined) {
            profile = inDuckDb("DuckDB (not memory, as " + declined.reason() + ")");
        }
        plan.countReads();
        // Even the order of the steps and the choice of the engine follow from the rows that are there.
        return plan.showsAllRows()
                ? profile
                : new QueryProfile(
                        List.of(),
                        "",
                        List.of(),
                        "they would tell of rows or columns that are hidden from this user",
                        profile.rows(),
                        profile.planning(),
                        profile.running());
    }

    private QueryProfile inMemory() {
        Meter meter = new Meter();
        long planned = System.nanoTime();
        MemoryRead.Answer answer = plan.inMemory(limit, meter);
        long ended = System.nanoTime();
        limit.check(answer.rows().size());
        return new QueryProfile(
                plan.describeViews(isShown),
                answer.engine(),
                answer.plans().stream()
                        .map(each -> steps.inMemory(each, meter, node -> node.accept(outline)))
                        .toList(),
                "",
                answer.rows().size(),
                Duration.ofNanos(planned - start),
                Duration.ofNanos(ended - planned));
    }

    private QueryProfile inDuckDb(String engine) {
        Analyzer.Result bound = plan.toRun();
        long planned = System.nanoTime();
        List<Profile> profiles = Stream.concat(Stream.of(limit.on(bound.rows())), Stream.ofNullable(bound.totals()))
                .map(rows -> snapshot.transaction().profile(rows, limit::check))
                .toList();
        long ended = System.nanoTime();
        List<Step> found =
                profiles.stream().flatMap(each -> steps.inDuckDb(each).stream()).toList();
        return new QueryProfile(
                plan.describeViews(isShown),
                engine,
                found,
                found.isEmpty() ? "DuckDB gave no profile for this query" : "",
                profiles.get(0).rows(),
                Duration.ofNanos(planned - start),
                Duration.ofNanos(ended - planned));
    }
}
