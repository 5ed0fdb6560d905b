package dev.freshet.random.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import dev.freshet.random.Dice;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares rewritten answers with those of the tables. The properties {@code freshet.dashboards} and {@code freshet.seed} choose the cases. */
class RandomDashboardsTest {
    private static final int QUERIES = 40;

    private final List<String> failures = new ArrayList<>();
    private int rewritten;

    @Test
    void everyAnswerIsThatOfTheTables(@TempDir Path folder) {
        long first = Long.getLong("freshet.seed", 1);
        int dashboards = Integer.getInteger("freshet.dashboards", 6);
        for (long seed = first; seed < first + dashboards; seed++) {
            play(seed, folder.resolve(Long.toString(seed)));
        }
        System.out.println("-- %d of %d queries were rewritten".formatted(rewritten, dashboards * QUERIES));

        assertThat(failures).isEmpty();
        assertThat(rewritten).isGreaterThan(dashboards * QUERIES / 10);
    }

    private void play(long seed, Path folder) {
        Dice dice = new Dice(seed);
        Dashboard dashboard = new Dashboard(dice);
        Map<String, String> flags = dice.percent(30) ? Map.of("max_view_memory_usage", "0") : Map.of();
        try (TestDatabase db = new TestDatabase(
                        folder, flags, new FrozenClock(dashboard.now().toString()));
                Session session = db.newSession()) {
            dashboard.tables().forEach(db::execute);
            List<String> views = dice.several(3, 3, dashboard::view);
            for (int i = 0; i < views.size(); i++) {
                db.stoppedView("v" + i, "AS " + views.get(i));
            }
            session.execute("SET view_read_mode = 'hybrid', " + dashboard.settings());
            for (int i = 0; i < QUERIES; i++) {
                if (i >= QUERIES / 2 && i % 5 == 0) {
                    db.execute(dashboard.write());
                }
                String query = dashboard.query();
                String place = "-- Seed %d, %s, %s"
                        .formatted(seed, db.rows("SELECT toTypeName(t) FROM events LIMIT 1"), dashboard.settings());
                compare(session, query, place, views);
            }
        }
    }

    private void compare(Session session, String query, String place, List<String> views) {
        List<String> plan = answer(session, "EXPLAIN " + query);
        List<String> used = plan.stream()
                .filter(line -> line.contains("in place of its tables"))
                .toList();
        if (used.isEmpty() && !plan.get(0).startsWith("Failed")) {
            return;
        }
        rewritten += used.isEmpty() ? 0 : 1;
        List<String> expected = answer(session, query + " SETTINGS enable_materialized_view_rewrite = 0");
        List<String> actual = answer(session, query);
        if (!actual.equals(expected)) {
            String failure = "%s%n%s%nviews %s%nmissing %s%nextra %s"
                    .formatted(
                            place,
                            query,
                            IntStream.range(0, views.size())
                                    .filter(i -> used.toString().contains(".v" + i + ":"))
                                    .mapToObj(views::get)
                                    .toList(),
                            minus(expected, actual),
                            minus(actual, expected));
            System.out.println(failure);
            failures.add(failure);
        }
    }

    private static List<String> minus(List<String> rows, List<String> others) {
        List<String> rest = new ArrayList<>(rows);
        others.forEach(rest::remove);
        return rest.subList(0, Math.min(rest.size(), 4));
    }

    /** The types and the lines, which include any totals, in a fixed order. */
    private static List<String> answer(Session session, String query) {
        try {
            Result result = session.execute(query);
            List<String> lines =
                    new ArrayList<>(result.toString().lines().sorted().toList());
            lines.add(result.columnTypes().toString());
            return lines;
        } catch (QueryException failure) {
            return List.of("Failed: " + failure.code());
        }
    }
}
