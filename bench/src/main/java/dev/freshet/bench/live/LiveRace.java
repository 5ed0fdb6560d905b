package dev.freshet.bench.live;

import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Servers;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** The workloads on scattered keys. Freshet's server has just started, and its views refresh in the background as usual. */
public final class LiveRace {
    private LiveRace() {}

    public static void run(Servers ours, HttpDatabase freshet, Servers theirs, long rows, Report report)
            throws IOException, InterruptedException {
        Shop shop = new Shop(rows);
        shop.loadFreshet(freshet);
        try (HttpDatabase clickHouse = theirs.startClickHouse()) {
            shop.loadClickHouse(clickHouse);
            Rivals rivals = new Rivals(freshet, clickHouse, shop, new AtomicLong());
            report.heading("Scattered keys, with no warm-up: Freshet, ClickHouse");
            new Dashboards(rivals).run(report);
            new ScatteredChanges(rivals).run(report);
            report.heading("Many clients: Freshet, ClickHouse");
            new ManyClients(rivals, ours.process(), theirs.process()).run(report);
        }
        theirs.close();
        report.heading("Size and number, with "
                + freshet.execute("SELECT formatReadableSize(sum(bytes)) FROM system.arrangements")
                        .strip() + " of arrangements");
        freshet.execute("CREATE DATABASE tenth");
        try (HttpDatabase small = freshet.connectTo("tenth")) {
            Shop tenth = new Shop(rows / 10);
            tenth.loadFreshet(small);
            ScatteredChanges.growth(freshet, shop, small, tenth, report);
        }
        PassedOverViews.run(freshet, report);
    }
}
