package dev.freshet.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line, and the table of results. */
@Command(
        name = "bench/run",
        description = "Races Freshet against ClickHouse and prints median times. Fails if their answers differ.")
public final class Benchmark implements Callable<Integer> {
    private static final long FEWEST_ROWS = 10_000;
    private static final long MOST_ROWS = 10_000_000_000L;

    @Option(names = "--rows", paramLabel = "N", description = "Rows of sales. Default: ${DEFAULT-VALUE}.")
    private long rows = 20_000_000;

    @Option(names = "--checkout", hidden = true)
    private Path checkout = Path.of("");

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (rows < FEWEST_ROWS || rows > MOST_ROWS) {
            System.err.println("bench: --rows must be from " + FEWEST_ROWS + " to " + MOST_ROWS);
            return CommandLine.ExitCode.USAGE;
        }
        System.err.println("bench: starting the servers");
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet();
                HttpDatabase clickHouse = servers.startClickHouse()) {
            race(freshet, clickHouse);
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

    private void race(Database freshet, Database clickHouse) {
        System.err.println("bench: loading " + rows + " rows into each");
        Sales sales = new Sales(rows);
        sales.load(freshet, clickHouse);
        System.out.printf(
                Locale.ROOT,
                "%,d rows, %d cores, ClickHouse %s%n%-16s %12s %15s %8s %7s%n",
                rows,
                Runtime.getRuntime().availableProcessors(),
                clickHouse.execute("SELECT version()").strip(),
                "Workload",
                "Freshet ms",
                "ClickHouse ms",
                "Ratio",
                "Target");
        Race race = new Race(freshet, clickHouse);
        for (Workload workload : workloads(sales)) {
            Race.Medians medians = race.run(workload);
            System.out.printf(
                    Locale.ROOT,
                    "%-16s %12.2f %15.2f %7.2fx %6dx  %s%n",
                    workload.name(),
                    medians.freshet(),
                    medians.clickHouse(),
                    medians.ratio(),
                    workload.target(),
                    medians.ratio() >= workload.target() ? "met" : "NOT MET");
        }
    }
}
