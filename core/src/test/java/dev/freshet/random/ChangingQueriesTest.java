package dev.freshet.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.testing.StreamReplica;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries as views that keep expired rows, and as the old and the new query of a view. For a longer search, run with
 * {@code -Dfreshet.histories=100}.
 */
class ChangingQueriesTest {
    private static final int QUERIES = 14;

    static LongStream seeds() {
        long first = Long.getLong("freshet.seed", 1);
        return LongStream.range(first, first + Long.getLong("freshet.histories", 2));
    }

    private static Transcript open(long seed, Writes writes) {
        Transcript db = new Transcript(seed % 2 == 0 ? Scenario.Memory.OFF : Scenario.Memory.ON);
        db.run("SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental'");
        Table.ALL.forEach(table -> db.run(table.create()));
        db.run("SYSTEM STOP MERGES");
        Table.ALL.forEach(table -> db.run(writes.fill(table).sql()));
        return db;
    }

    private static void write(Transcript db, Writes writes) {
        for (Step step : writes.round()) {
            db.run((step.action() == Step.Action.TRUNCATE ? "TRUNCATE TABLE " : "")
                    + step.subject().sql());
        }
    }

    private static Supplier<String> story(Transcript db) {
        return () -> String.join(";\n", db.script());
    }

    private static boolean runs(Transcript db, Relation query) {
        try {
            db.plainAnswer(query);
            return true;
        } catch (QueryException invalid) {
            return false;
        }
    }

    /** The model is a database with views of the tables' names, which also have every row that has expired. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aViewIsRefusedOrEqualsItsQueryOverLiveAndExpiredRows(long seed) {
        Dice dice = new Dice(seed);
        Writes writes = new Writes(dice);
        try (Transcript db = open(seed, writes)) {
            List<Table> expiring = seed % 3 == 2 ? List.of(Table.A, Table.B) : List.of(Table.A);
            db.run("CREATE DATABASE model");
            for (Table table : Table.ALL) {
                db.run("CREATE TABLE model.expired_%1$s AS %1$s".formatted(table.name()));
                db.run("CREATE VIEW model.%1$s AS SELECT * FROM default.%1$s FINAL"
                                .formatted(table.name())
                                .replace(" FINAL", table.merges() ? " FINAL" : "")
                        + " UNION ALL SELECT * FROM model.expired_" + table.name());
            }
            expiring.forEach(table -> expire(db, table, "0"));
            List<Named> views = new ArrayList<>();
            for (int i = 0; views.size() < QUERIES; i++) {
                Named view = new QueryGenerator(dice, "v" + i).generate().view();
                if (view.subtrees().anyMatch(expiring::contains) && runs(db, view.definition()) && keeps(db, view)) {
                    views.add(view);
                }
            }
            for (int round = 0; round < 3; round++) {
                write(db, writes);
                for (Table table : expiring) {
                    expire(db, table, "(n1 + toDayOfMonth(d1)) % 3 = " + dice.below(3));
                    // OPTIMIZE would expire rows too, unknown to the model.
                    expire(db, table, "0");
                }
                if (dice.percent(50)) {
                    write(db, writes);
                }
                for (Named view : views) {
                    db.run("USE model");
                    Answer expected = db.plainAnswer(view.definition());
                    db.run("USE default");
                    for (String step : List.of(
                            "", dice.pick("REFRESH MATERIALIZED VIEW $", "REFRESH MATERIALIZED VIEW $ FULL", ""))) {
                        if (!step.isEmpty()) {
                            db.run(step.replace("$", view.name()));
                        }
                        String query = "SELECT * FROM " + view.name()
                                + (dice.percent(20) ? " SETTINGS view_read_mode = 'live'" : "");
                        assertThat(Answer.of(db.run(query))).as(story(db)).isEqualTo(expected);
                    }
                }
            }
        }
    }

    private static void expire(Transcript db, Table table, String condition) {
        db.run("INSERT INTO model.expired_%1$s SELECT * FROM %1$s WHERE %2$s".formatted(table.name(), condition));
        db.run("ALTER TABLE %s MODIFY TTL d1 + 1 DELETE WHERE %s".formatted(table.name(), condition));
    }

    private static boolean keeps(Transcript db, Named view) {
        try {
            db.run("CREATE MATERIALIZED VIEW %s SETTINGS keep_expired_rows = 1 AS %s"
                    .formatted(view.name(), Named.onTables(view.definition())));
        } catch (QueryException refusal) {
            assertThat(refusal).as(story(db)).hasMessageContaining("cannot keep expired rows");
            return false;
        }
        db.run("SYSTEM STOP VIEW " + view.name());
        db.run("REFRESH MATERIALIZED VIEW " + view.name());
        return true;
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aViewAndItsStreamFollowEachNewQuery(long seed) {
        Dice dice = new Dice(seed);
        Writes writes = new Writes(dice);
        try (Transcript db = open(seed, writes)) {
            for (int i = 0, done = 0; done < QUERIES / 2; i++) {
                QueryGenerator.Generated first = new QueryGenerator(dice, "v" + i).generate();
                List<Relation> queries = new ArrayList<>(List.of(first.view().definition()));
                queries.addAll(first.nearMatches());
                queries.add(new QueryGenerator(dice, "w" + i).generate().view().definition());
                if (!first.nearMatches().isEmpty()
                        && queries.stream()
                                .allMatch(query -> runs(db, query)
                                        && !Named.onTables(query).matches("(?s).*(now|today)\\(.*"))) {
                    modifyInTurn(db, dice, writes, first.view().name(), queries);
                    done++;
                }
            }
        }
    }

    private static void modifyInTurn(Transcript db, Dice dice, Writes writes, String view, List<Relation> queries) {
        db.run("CREATE MATERIALIZED VIEW %s AS %s".formatted(view, Named.onTables(queries.get(0))));
        db.run("SYSTEM STOP VIEW " + view);
        db.run("CREATE STREAM %1$s_changes ON VIEW %1$s APPEND_ONLY = false".formatted(view));
        StreamReplica replica = new StreamReplica(db::run, view + "_changes", view);
        Set<String> lasting = new HashSet<>(db.run("SELECT * FROM " + view).columnNames());
        Relation current = queries.get(0);
        for (Relation query : Lists.concat(queries, List.of(current))) {
            if (dice.percent(60)) {
                write(db, writes);
            }
            try {
                db.run("ALTER MATERIALIZED VIEW %s MODIFY QUERY %s".formatted(view, Named.onTables(query)));
                current = query;
            } catch (QueryException refusal) {
                assertThat(refusal).as(story(db)).hasMessageContaining("would change from");
            }
            if (dice.percent(50)) {
                write(db, writes);
            }
            Result rows = db.run("SELECT * FROM " + view);
            assertThat(Answer.of(rows)).as(story(db)).isEqualTo(db.plainAnswer(current));
            lasting.retainAll(rows.columnNames());
            if (dice.percent(50)) {
                replica.assertFollows(view, lasting, story(db));
            }
        }
        replica.assertFollows(view, lasting, story(db));
    }
}
