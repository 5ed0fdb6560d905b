package dev.freshet.bench;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps each TPC-H query as a managed view, and times its refresh against Freshet's own rebuild. */
final class TpchRefresh {
    private static final int ROUNDS = 5;

    /** Otherwise the query would be answered from the very view that it is to check. */
    private static final String WITHOUT_REWRITE = " SETTINGS enable_materialized_view_rewrite = 0";

    /** Medians in milliseconds, and the strategies that {@code auto} chose. */
    record Times(String view, double incremental, double auto, double rebuild, String chosen) {}

    private enum Mode {
        INCREMENTAL("incremental", ""),
        AUTO("auto", ""),
        REBUILD("auto", " FULL");

        final String setting;
        final String suffix;

        Mode(String setting, String suffix) {
            this.setting = setting;
            this.suffix = suffix;
        }
    }

    private static final class View {
        final String name;
        final String query;
        final Map<Mode, double[]> times = new EnumMap<>(Mode.class);
        final Set<String> chosen = new LinkedHashSet<>();

        View(String name, String query) {
            this.name = name;
            this.query = query;
        }

        double[] times(Mode mode) {
            return times.computeIfAbsent(mode, absent -> new double[ROUNDS]);
        }

        Times medians() {
            return new Times(
                    name,
                    Timing.median(times(Mode.INCREMENTAL)),
                    Timing.median(times(Mode.AUTO)),
                    Timing.median(times(Mode.REBUILD)),
                    String.join("/", chosen));
        }
    }

    private final Database freshet;
    private final TpchData data;

    TpchRefresh(Database freshet, TpchData data) {
        this.freshet = freshet;
        this.data = data;
    }

    /** The modes take turns, so that a busy moment of the machine slows them all. Round -1 is the warm-up. */
    List<Times> run() {
        System.err.println("bench: loading TPC-H");
        data.load(freshet);
        List<View> views = createViews();

        int changes = 0;
        for (int round = -1; round < ROUNDS; round++) {
            System.err.println(round < 0 ? "bench: warming up" : "bench: round " + (round + 1) + " of " + ROUNDS);
            for (Mode mode : Mode.values()) {
                data.changes(changes++).forEach(freshet::execute);
                for (View view : views) {
                    double millis = refresh(view, mode, freshet.execute(view.query + WITHOUT_REWRITE));
                    if (round >= 0) {
                        note(view, mode, round, millis);
                    }
                }
            }
        }
        return views.stream().map(View::medians).toList();
    }

    private List<View> createViews() {
        List<View> views = new ArrayList<>();
        for (String query : TpchQueries.all(data.scale())) {
            View view = new View("q" + (views.size() + 1), query);
            freshet.execute("CREATE MATERIALIZED VIEW " + view.name + " AS " + query);
            freshet.execute("SYSTEM STOP VIEW " + view.name);
            freshet.execute("REFRESH MATERIALIZED VIEW " + view.name);
            views.add(view);
        }
        return views;
    }

    private double refresh(View view, Mode mode, String expected) {
        String read = "SELECT * FROM " + view.name + " SETTINGS view_read_mode = 'hybrid'";
        Answers.requireSame(view.name + " before its refresh", freshet.execute(read), expected);
        double millis = Timing.millis(
                freshet,
                "REFRESH MATERIALIZED VIEW %s%s SETTINGS view_refresh_mode = '%s'"
                        .formatted(view.name, mode.suffix, mode.setting));
        Answers.requireSame(view.name + " after its refresh", freshet.execute(read), expected);
        return millis;
    }

    private void note(View view, Mode mode, int round, double millis) {
        view.times(mode)[round] = millis;
        if (mode == Mode.AUTO) {
            String last =
                    "SELECT strategy FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1";
            view.chosen.add(freshet.execute(last.formatted(view.name)).strip());
        }
    }
}
