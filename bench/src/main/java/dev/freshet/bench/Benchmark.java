package dev.freshet.bench;

import static java.util.Objects.requireNonNull;

import dev.freshet.bench.advice.Replay;
import dev.freshet.bench.bulk.MemoryUse;
import dev.freshet.bench.bulk.Transfers;
import dev.freshet.bench.harness.BareDuckDb;
import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Duel;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Servers;
import dev.freshet.bench.harness.Timing;
import dev.freshet.bench.live.LiveRace;
import dev.freshet.bench.race.BareWorkloads;
import dev.freshet.bench.race.Race;
import dev.freshet.bench.race.Races;
import dev.freshet.bench.race.Workload;
import dev.freshet.bench.scan.ClickBench;
import dev.freshet.bench.scan.FunctionRace;
import dev.freshet.bench.scan.OrdinaryQueries;
import dev.freshet.bench.scenario.AdHocQueries;
import dev.freshet.bench.scenario.ConcurrentReaders;
import dev.freshet.bench.scenario.Crossover;
import dev.freshet.bench.scenario.Growth;
import dev.freshet.bench.scenario.IdleViews;
import dev.freshet.bench.scenario.LargeInputs;
import dev.freshet.bench.scenario.ManyGroups;
import dev.freshet.bench.scenario.ManyViews;
import dev.freshet.bench.scenario.Plot;
import dev.freshet.bench.scenario.StartUp;
import dev.freshet.bench.scenario.WarmUp;
import dev.freshet.bench.tpch.TpchData;
import dev.freshet.bench.tpch.TpchRefresh;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
        name = "bench/run",
        description =
                "Races Freshet against ClickHouse, and its refreshes against its rebuilds. Fails if answers differ.")
public final class Benchmark implements Callable<Integer> {
    private static final long FEWEST_ROWS = 100_000;
    private static final long MAX_ROWS = 10_000_000_000L;
    private static final Duration IDLING = Duration.ofSeconds(2);
    /** With the default number of rows, the larger insert has 5 GB and the part {@code memory} 20 GB. */
    private static final long INSERTED_BYTES_FOR_A_ROW = 250;

    private static final double MIN_SCALE = 0.01;

    /** Beyond this scale, the keys of orders outgrow Int32. */
    private static final double MAX_SCALE = 300;

    /** READS and JOIN are other names for RACE. */
    private enum Part {
        READS,
        JOIN,
        RACE,
        LIVE,
        DUCKDB,
        GROWTH,
        AUTO,
        GROUPS,
        VIEWS,
        CLIENTS,
        TPCH,
        SIZES,
        START,
        IDLE,
        SCANS,
        FUNCTIONS,
        BULK,
        MEMORY,
        ADVICE,
        ADVICE_CLICKBENCH
    }

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "PART",
            description =
                    "Any of race, live, duckdb, growth, auto, groups, views, clients, tpch, sizes, start, scans, bulk, advice, advice_clickbench, functions, memory and idle. Default: all but the last four.")
    private Set<Part> parts =
            EnumSet.complementOf(EnumSet.of(Part.ADVICE_CLICKBENCH, Part.FUNCTIONS, Part.MEMORY, Part.IDLE));

    @Option(names = "--functions", paramLabel = "REGEX", description = "The functions to time. Default: all.")
    private String functions = ".*";

    @Option(
            names = "--clickbench",
            paramLabel = "DIR",
            description = "A copy of ClickBench's repository. Default: bench/target/ClickBench.")
    private @Nullable Path clickBench;

    @Option(names = "--scale", paramLabel = "X", description = "TPC-H's scale factor. Default: ${DEFAULT-VALUE}.")
    private double scale = 1;

    @Option(
            names = "--deletes",
            paramLabel = "HOW",
            description = "The keys of the TPC-H orders that a round deletes: scattered (the default) or range.")
    private TpchData.Deletes deletes = TpchData.Deletes.SCATTERED;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "Rows of sales and of events. Other tables grow with it. Default: ${DEFAULT-VALUE}.")
    private long rows = 20_000_000;

    @Option(
            names = "--memory",
            paramLabel = "BYTES",
            description =
                    "Freshet's max_server_memory_usage, or 0 for its default. Default: ${DEFAULT-VALUE}. Live, tpch, scans, functions, bulk and advice have the server's own.")
    private long memory = 2_000_000_000;

    @Option(
            names = "--view-memory",
            paramLabel = "BYTES",
            description = "Freshet's max_view_memory_usage. Default: the server's own.")
    private @Nullable Long viewMemory;

    @Option(names = "--plot", paramLabel = "FILE", description = "Where auto draws its times, as SVG.")
    private @Nullable Path plot;

    @Option(names = "--cold", description = "Leave out the ten seconds in which Freshet's JVM warms up.")
    private boolean cold;

    @Option(names = "--checkout", hidden = true)
    private Path checkout = Path.of("");

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private final Report report = new Report();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (rows < FEWEST_ROWS || rows > MAX_ROWS) {
            System.err.println("bench: --rows must be from " + FEWEST_ROWS + " to " + MAX_ROWS);
            return CommandLine.ExitCode.USAGE;
        }
        if (!(scale >= MIN_SCALE && scale <= MAX_SCALE)) {
            System.err.println("bench: --scale must be from " + MIN_SCALE + " to " + MAX_SCALE);
            return CommandLine.ExitCode.USAGE;
        }
        try {
            report.heading(String.format(
                    Locale.ROOT,
                    "%,d sales, %d cores",
                    rows,
                    Runtime.getRuntime().availableProcessors()));
            Set<Part> onOwnServers = EnumSet.of(
                    Part.LIVE,
                    Part.TPCH,
                    Part.START,
                    Part.IDLE,
                    Part.SCANS,
                    Part.FUNCTIONS,
                    Part.BULK,
                    Part.MEMORY,
                    Part.ADVICE,
                    Part.ADVICE_CLICKBENCH);
            if (!onOwnServers.containsAll(parts)) {
                onServer(memory, this::onWarmServer);
            }
            if (parts.contains(Part.LIVE)) {
                onServer(0, (servers, freshet) -> {
                    try (Servers rival = new Servers(checkout)) {
                        LiveRace.run(servers, freshet, rival, rows, report);
                    }
                });
            }
            if (parts.contains(Part.ADVICE)) {
                againstClickHouse(duel -> new Replay(duel, rows).run(report));
            }
            if (parts.contains(Part.ADVICE_CLICKBENCH)) {
                againstClickHouse(duel -> ClickBench.runOnAdvice(duel, clickBenchFolder(), rows / 2, report));
            }
            if (parts.contains(Part.TPCH)) {
                onServer(0, (servers, freshet) -> new TpchRefresh(freshet, new TpchData(scale, deletes)).run(report));
            }
            if (!Collections.disjoint(parts, EnumSet.of(Part.SCANS, Part.FUNCTIONS, Part.BULK))) {
                onServer(0, this::withoutViews);
            }
            if (parts.contains(Part.BULK)) {
                new MemoryUse(checkout, report).inserts(rows * INSERTED_BYTES_FOR_A_ROW);
            }
            if (parts.contains(Part.MEMORY)) {
                new MemoryUse(checkout, report).beyondTheLimit(4 * rows * INSERTED_BYTES_FOR_A_ROW);
            }
            if (parts.contains(Part.IDLE)) {
                onServer(memory, (servers, freshet) -> new IdleViews(freshet, servers.process()).run(report));
            }
            if (parts.contains(Part.START)) {
                StartUp.run(checkout, report);
            }
            report.summary();
            return CommandLine.ExitCode.OK;
        } catch (BenchmarkException | IOException failure) {
            System.err.println("bench: " + failure.getMessage());
            return CommandLine.ExitCode.SOFTWARE;
        }
    }

    private interface Work {
        void run(Servers servers, HttpDatabase freshet) throws IOException, InterruptedException;
    }

    /** Does the work on a new server, with this limit on its memory or with 0 none. */
    private void onServer(long limit, Work work) throws IOException, InterruptedException {
        List<String> options = new ArrayList<>(List.of("--max_server_memory_usage", Long.toString(limit)));
        if (viewMemory != null) {
            options.addAll(List.of("--max_view_memory_usage", viewMemory.toString()));
        }
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet(options)) {
            freshet.execute("SELECT 1");
            Thread.sleep(IDLING.toMillis());
            double idle = servers.megabytes("VmRSS");
            work.run(servers, freshet);
            report.heading("The server's resident memory");
            report.under("Idle after its start", idle, "MB", 300);
            report.under("At its most", servers.megabytes("VmHWM"), "MB", limit == 0 ? 0 : 3000);
        }
    }

    private interface Contest {
        void run(Duel duel) throws IOException;
    }

    /** Both servers are new, so Freshet's log has only the contest's own queries. */
    private void againstClickHouse(Contest contest) throws IOException, InterruptedException {
        onServer(0, (servers, freshet) -> {
            try (Servers rival = new Servers(checkout);
                    HttpDatabase clickHouse = rival.startClickHouse()) {
                contest.run(new Duel(freshet, clickHouse));
            }
        });
    }

    private Path clickBenchFolder() {
        return clickBench == null ? checkout.resolve("bench/target/ClickBench") : clickBench;
    }

    private void withoutViews(Servers servers, HttpDatabase freshet) throws IOException, InterruptedException {
        try (Servers rival = new Servers(checkout);
                HttpDatabase clickHouse = rival.startClickHouse()) {
            Duel duel = new Duel(freshet, clickHouse);
            if (parts.contains(Part.SCANS)) {
                OrdinaryQueries.run(duel, rows, report);
                ClickBench.run(duel, clickBenchFolder(), rows / 2, report);
            }
            if (parts.contains(Part.FUNCTIONS)) {
                new FunctionRace(duel).run(functions, rows / 4, report);
            }
            if (parts.contains(Part.BULK)) {
                new Transfers(duel, servers.file("freshet/user_files"), report).run(rows / 2);
            }
        }
    }

    private void onWarmServer(Servers servers, HttpDatabase freshet) throws IOException, InterruptedException {
        if (!cold) {
            WarmUp.run(freshet);
        }
        Sales sales = new Sales(rows);
        if (!Collections.disjoint(
                parts, EnumSet.of(Part.RACE, Part.READS, Part.JOIN, Part.DUCKDB, Part.GROWTH, Part.CLIENTS))) {
            compare(servers, freshet, sales);
        }
        if (parts.contains(Part.CLIENTS)) {
            ConcurrentReaders.run(freshet, sales, report);
        }
        if (parts.contains(Part.GROWTH) || parts.contains(Part.AUTO)) {
            freshet.execute("CREATE DATABASE tenth");
            try (HttpDatabase small = freshet.connectTo("tenth")) {
                Sales tenth = new Sales(rows / 10);
                tenth.load(small, "");
                if (parts.contains(Part.GROWTH)) {
                    Sales.createViews(small);
                    Growth.run(freshet, small, sales, report);
                }
                if (parts.contains(Part.AUTO)) {
                    List<Crossover.Point> points = new Crossover(small, tenth).run(report);
                    if (plot != null) {
                        Files.writeString(plot, Plot.of(points));
                    }
                }
            }
        }
        if (parts.contains(Part.GROUPS)) {
            ManyGroups.run(freshet, rows / 4, report);
        }
        if (parts.contains(Part.VIEWS)) {
            ManyViews.run(freshet, report);
        }
        if (parts.contains(Part.SIZES)) {
            LargeInputs.run(freshet, report);
        }
    }

    /** Loads the sales. The ad-hoc queries come first, while all three databases have the same rows. */
    private void compare(Servers servers, HttpDatabase freshet, Sales sales) throws IOException, InterruptedException {
        double loading = Timing.millis(() -> sales.load(freshet, ""));
        Sales.createViews(freshet);
        Map<Workload, Double> bare = new EnumMap<>(Workload.class);
        if (parts.contains(Part.DUCKDB)) {
            try (BareDuckDb duckDb = new BareDuckDb(servers.file("bare.duckdb"))) {
                bare.put(Workload.BULK_LOAD, Timing.millis(() -> duckDb.load(rows)));
                report.heading("Queries that no view answers");
                AdHocQueries.run(freshet, duckDb, report);
                bare.putAll(BareWorkloads.run(duckDb, rows, servers.file("bare.txt")));
            }
        }
        if (!Collections.disjoint(parts, EnumSet.of(Part.RACE, Part.READS, Part.JOIN))) {
            try (Servers rival = new Servers(checkout);
                    HttpDatabase clickHouse = rival.startClickHouse()) {
                Map<Workload, Double> ours = new Races(new Race(freshet, clickHouse), sales, report).run(loading);
                if (!bare.isEmpty()) {
                    report.heading("The distance from bare DuckDB: Freshet, DuckDB");
                }
                bare.forEach((workload, millis) -> {
                    double own = requireNonNull(ours.get(workload));
                    report.figure(workload.title, own, millis, own / millis);
                });
            }
        }
    }
}
