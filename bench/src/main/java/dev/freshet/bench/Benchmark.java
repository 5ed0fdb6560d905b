package dev.freshet.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
        name = "bench/run",
        description =
                "Races Freshet against ClickHouse, and its refreshes against its rebuilds. Fails if answers differ.")
public final class Benchmark implements Callable<Integer> {
    private static final long FEWEST_ROWS = 10_000;
    private static final long MOST_ROWS = 10_000_000_000L;
    private static final double LEAST_SCALE = 0.01;

    /** Beyond this, the keys of orders outgrow Int32. */
    private static final double MOST_SCALE = 300;

    private enum Part {
        READS,
        JOIN,
        TPCH,
        IDLE
    }

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "PART",
            description = "Any of reads, join, tpch and idle. Default: all.")
    private Set<Part> parts = EnumSet.allOf(Part.class);

    @Option(names = "--scale", paramLabel = "X", description = "TPC-H's scale factor. Default: ${DEFAULT-VALUE}.")
    private double scale = 1;

    @Option(
            names = "--deletes",
            paramLabel = "HOW",
            description = "The keys of the TPC-H orders that a round deletes: range (the default) or scattered.")
    private TpchData.Deletes deletes = TpchData.Deletes.RANGE;

    @Option(names = "--rows", paramLabel = "N", description = "Rows of sales. Default: ${DEFAULT-VALUE}.")
    private long rows = 20_000_000;

    @Option(names = "--checkout", hidden = true)
    private Path checkout = Path.of("");

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (rows < FEWEST_ROWS || rows > MOST_ROWS) {
            System.err.println("bench: --rows must be from " + FEWEST_ROWS + " to " + MOST_ROWS);
            return CommandLine.ExitCode.USAGE;
        }
        if (!(scale >= LEAST_SCALE && scale <= MOST_SCALE)) {
            System.err.println("bench: --scale must be from " + LEAST_SCALE + " to " + MOST_SCALE);
            return CommandLine.ExitCode.USAGE;
        }
        try {
            if (parts.contains(Part.READS) || parts.contains(Part.JOIN)) {
                raceClickHouse();
            }
            if (parts.contains(Part.TPCH)) {
                refreshTpch();
            }
            if (parts.contains(Part.IDLE)) {
                idle();
            }
            return CommandLine.ExitCode.OK;
        } catch (BenchmarkException | IOException failure) {
            System.err.println("bench: " + failure.getMessage());
            return CommandLine.ExitCode.SOFTWARE;
        }
    }

    private static List<Workload> workloads(Sales sales) {
        List<Workload> workloads = new ArrayList<>();
        workloads.add(new FreshRead());
        workloads.addAll(LaggingRead.all(sales));
        return workloads;
    }

    private void raceClickHouse() throws IOException, InterruptedException {
        System.err.println("bench: starting the servers");
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet();
                HttpDatabase clickHouse = servers.startClickHouse()) {
            System.err.println("bench: loading " + rows + " rows into each");
            Sales sales = new Sales(rows);
            sales.load(freshet, clickHouse);
            Report.raceHeading(rows, clickHouse.execute("SELECT version()").strip());
            if (parts.contains(Part.READS)) {
                Race race = new Race(freshet, clickHouse);
                for (Workload workload : workloads(sales)) {
                    Report.race(workload.name(), race.run(workload), workload.target());
                }
            }
            if (parts.contains(Part.JOIN)) {
                Report.race(JoinRefresh.NAME, new JoinRefresh(freshet, clickHouse, sales).run(), JoinRefresh.TARGET);
            }
        }
    }

    private void idle() throws IOException, InterruptedException {
        System.err.println("bench: creating " + IdleViews.VIEWS + " views");
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet()) {
            Report.idle(new IdleViews(freshet, servers.latest()).run());
        }
    }

    /** On a server of its own, so that the sales take none of its memory. */
    private void refreshTpch() throws IOException, InterruptedException {
        System.err.println("bench: starting Freshet");
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet()) {
            TpchData data = new TpchData(scale, deletes);
            Report.tpch(data, new TpchRefresh(freshet, data).run());
        }
    }
}
