package dev.freshet.bench.harness;

import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Starts the two servers on free loopback ports and in a temporary folder, and leaves nothing of them behind. */
public final class Servers implements Closeable {
    /** The launcher may have to build Freshet first. */
    private static final Duration MAX_START_TIME = Duration.ofMinutes(15);

    private static final Duration MAX_STOP_TIME = Duration.ofSeconds(20);
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(100);

    private final Path checkout;
    private final Path folder = Files.createTempDirectory("freshet-bench-");
    private final List<Process> processes = new ArrayList<>();

    public Servers(Path checkout) throws IOException {
        this.checkout = checkout.toAbsolutePath();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** The options are those of {@code freshet server}. */
    public HttpDatabase startFreshet(List<String> options) throws IOException, InterruptedException {
        InetSocketAddress address = freeAddress();
        String launcher = checkout.resolve("freshet").toString();
        List<String> command =
                new ArrayList<>(List.of(launcher, "server", "--path", data("freshet"), "--http-port", port(address)));
        command.addAll(options);
        return start("Freshet", address, command.toArray(String[]::new));
    }

    public HttpDatabase startClickHouse() throws IOException, InterruptedException {
        InetSocketAddress address = freeAddress();
        String peer = checkout.resolve("tools/peer-server.js").toString();
        return start("ClickHouse", address, "node", peer, port(address), data("clickhouse"));
    }

    /** The process of the first server that was started. */
    public synchronized ProcessHandle process() {
        return processes.get(0).toHandle();
    }

    /** A measure of Freshet's memory, by its name in Linux's /proc. */
    public double megabytes(String measure) throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(process().pid()), "status")).stream()
                .filter(line -> line.startsWith(measure + ":"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
                .findFirst()
                .orElseThrow();
    }

    /** A name in the temporary folder. */
    public Path file(String name) {
        return folder.resolve(name);
    }

    /** Also runs on Ctrl-C, perhaps while the main thread is in here too. */
    @Override
    public synchronized void close() {
        processes.forEach(Servers::stop);
        processes.clear();
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new BenchmarkException("Cannot remove " + folder, e);
        }
    }

    private HttpDatabase start(String name, InetSocketAddress address, String... command)
            throws IOException, InterruptedException {
        Path log = folder.resolve(name + ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("TZ", "UTC");
        Process process = launch(builder);
        Instant deadline = Instant.now().plus(MAX_START_TIME);
        while (process.isAlive() && Instant.now().isBefore(deadline)) {
            try {
                return new HttpDatabase(name, address, "default");
            } catch (ConnectException notListeningYet) {
                Thread.sleep(BETWEEN_ATTEMPTS.toMillis());
            }
        }
        throw new BenchmarkException(name + " did not start:\n" + Files.readString(log));
    }

    private synchronized Process launch(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    private static void stop(Process process) {
        // A launcher that is still building has Maven under it.
        process.descendants().forEach(ProcessHandle::destroy);
        process.destroy();
        try {
            if (!process.waitFor(MAX_STOP_TIME.toSeconds(), TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
        }
    }

    private String data(String name) {
        return file(name).toString();
    }

    private static String port(InetSocketAddress address) {
        return Integer.toString(address.getPort());
    }

    /** Both servers listen on IPv4's loopback address, whichever the JVM prefers. */
    @SuppressWarnings("AddressSelection")
    private static InetSocketAddress freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress("127.0.0.1", 0));
            return new InetSocketAddress(socket.getInetAddress(), socket.getLocalPort());
        }
    }
}
