package dev.freshet.random;

import dev.freshet.error.QueryException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plays a scenario on a new database and checks it. A query that has failed takes no further part. */
final class Trial {

    private final Transcript db;
    private final Tally tally;
    private final Scenario.Memory memory;
    private final List<Failure> failures = new ArrayList<>();
    private final Set<String> ended = new HashSet<>();

    /** Each view that exists, with its owner. */
    private final Map<Named, String> views = new LinkedHashMap<>();

    private final Set<Named> cut = new HashSet<>();

    /** These two hold until the next write. */
    private final Map<Named, Answer> expected = new HashMap<>();

    private final Set<Named> refreshed = new HashSet<>();

    private Trial(Transcript db, Tally tally, Scenario.Memory memory) {
        this.memory = memory;
        this.db = db;
        this.tally = tally;
    }

    static List<Failure> run(Scenario scenario, Tally tally) {
        try (Transcript db = new Transcript(scenario.memory())) {
            db.run("SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental'");
            scenario.settings().forEach(setting -> db.run("SET " + setting));
            Table.ALL.stream()
                    .filter(table -> scenario.steps().stream().anyMatch(step -> reads(step.subject(), table)))
                    .forEach(table -> db.run(table.create()));
            // What a DELETE or an UPDATE does to summed rows depends on whether they have merged, and a script must
            // repeat.
            db.run("SYSTEM STOP MERGES");
            Trial trial = new Trial(db, tally, scenario.memory());
            scenario.steps().forEach(trial::attempt);
            return trial.failures;
        }
    }

    private static boolean reads(Syntax syntax, Syntax part) {
        return syntax.subtrees().anyMatch(part::equals);
    }

    private void attempt(Step step) {
        if (ended.contains(step.owner()) || ended.contains(Step.SHARED)) {
            return;
        }
        try {
            take(step);
        } catch (QueryException error) {
            Optional<String> liveError = step.isShared() ? Optional.empty() : liveError((Relation) step.subject());
            if (liveError.isPresent()) {
                tally.countSkip(liveError.get(), Named.onTables((Relation) step.subject()));
                ended.add(step.owner());
            } else {
                fail(step, Failure.Symptom.ERROR, error.code() + "\n" + error.getMessage());
            }
        }
    }

    private Optional<String> liveError(Relation query) {
        try {
            db.plainAnswer(query instanceof Named view ? view.definition() : query);
            return Optional.empty();
        } catch (QueryException error) {
            return Optional.of(String.valueOf(error.getMessage()));
        }
    }

    private void take(Step step) {
        switch (step.action()) {
            case WRITE -> write(step.subject().sql());
            case TRUNCATE -> {
                write("TRUNCATE TABLE " + step.subject().sql());
                views.keySet().stream()
                        .filter(view -> reads(view, step.subject()))
                        .forEach(cut::add);
            }
            case CREATE -> create(step);
            case READ -> existing(step).ifPresent(view -> read(step, view));
            case REFRESH -> existing(step).ifPresent(view -> refresh(step, view));
            case REBUILD -> existing(step).ifPresent(view -> rebuild(view));
            case OPTIMIZE -> existing(step).ifPresent(view -> db.run("OPTIMIZE TABLE " + view.name()));
            case REWRITE -> rewrite(step, (Relation) step.subject());
        }
    }

    /** Shrinking can leave a step without its view. */
    private Optional<Named> existing(Step step) {
        return Optional.of((Named) step.subject()).filter(views::containsKey);
    }

    private void write(String statement) {
        expected.clear();
        refreshed.clear();
        db.run(statement);
    }

    private void create(Step step) {
        tally.count(Tally.PAIRS);
        for (Named view : Named.views(step.subject())) {
            db.run(view.create());
            db.run("SYSTEM STOP VIEW " + view.name());
            db.run("REFRESH MATERIALIZED VIEW " + view.name());
            views.put(view, step.owner());
        }
    }

    private void read(Step step, Named view) {
        String query = "SELECT * FROM " + view.name();
        Answer answer = expected.computeIfAbsent(view, absent -> db.plainAnswer(view.definition()));
        tally.count(answer.rows().isEmpty() ? "answers without rows" : "answers with rows");
        if (!compare(step, Failure.Symptom.WRONG_READ, query, answer, view.definition()) || refreshed.contains(view)) {
            return;
        }
        String plan = db.ask("EXPLAIN " + query);
        plan.lines()
                .filter(line -> line.startsWith("Engine: "))
                .forEach(line -> tally.count("memory " + memory + ", " + line));
        String path = plan.lines()
                .filter(line -> line.contains("." + view.name() + ": "))
                .findFirst()
                .orElse(plan);
        String kind = path.replaceAll("(?s).*?: (\\w+).*", "$1");
        tally.count("reads " + kind + (kind.equals("Live") ? excuse(view) : ""));
        if (kind.equals("Live") && excuse(view).isEmpty()) {
            fail(step, Failure.Symptom.NOT_HYBRID, path, "EXPLAIN " + query);
        }
    }

    private void refresh(Step step, Named view) {
        if (db.ask("EXPLAIN REFRESH MATERIALIZED VIEW " + view.name()).contains("Engine: memory")) {
            tally.count("memory " + memory + ", refreshes from it");
        }
        db.run("REFRESH MATERIALIZED VIEW " + view.name());
        String question =
                "SELECT strategy, reason FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1"
                        .formatted(view.name());
        String entry = db.ask(question);
        String strategy = entry.replaceAll("(?s)\t.*", "");
        tally.count("refreshes " + strategy + (strategy.equals("Full") ? excuse(view) : ""));
        if (strategy.equals("Full") && excuse(view).isEmpty()) {
            fail(step, Failure.Symptom.NOT_INCREMENTAL, entry, question);
        }
        cut.remove(view);
        refreshed.add(view);
    }

    private void rebuild(Named view) {
        db.run("REFRESH MATERIALIZED VIEW " + view.name() + " FULL");

        cut.remove(view);
    }

    /** Why the view may run its query, or nothing.  */
    private String excuse(Named view) {
        return cut.contains(view) ? ", behind a cut" : "";
    }

    private void rewrite(Step step, Relation relation) {
        String query = Named.onTables(relation);
        if (compare(step, Failure.Symptom.WRONG_REWRITE, query, db.plainAnswer(relation), relation)) {
            boolean rewritten = db.ask("EXPLAIN " + query).lines().anyMatch(line -> line.startsWith("View "));
            tally.count(rewritten ? "table queries rewritten" : "table queries not rewritten");
        }
    }

    private boolean compare(Step step, Failure.Symptom symptom, String query, Answer answer, Relation meaning) {
        Answer actual = Answer.of(db.run(query));
        if (!actual.equals(answer)) {
            fail(
                    step,
                    symptom,
                    "the last query is right; the one before has " + actual.differenceFrom(answer),
                    db.plainQuery(meaning));
        }
        return actual.equals(answer);
    }

    private void fail(Step step, Failure.Symptom symptom, String detail, String... evidence) {
        ended.add(step.owner());
        failures.add(new Failure(symptom, step.owner(), detail, db.script(evidence)));
    }
}
