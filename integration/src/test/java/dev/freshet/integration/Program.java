package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.folder.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A server in a process of its own, which logs to a file under target. */
final class Program implements AutoCloseable {
    static final String HOST = "127.0.0.1";
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** Linux hands out the ports from here up, and other systems start higher. */
    private static final int FIRST_SYSTEM_PORT = 32_768;

    /** The start depends on the process, so that two builds on one machine keep apart. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(20_000 + 100 * (int) (ProcessHandle.current().pid() % 100));

    private static final int REPORTED_LINES = 40;

    private final Process process;
    private final Path log;

    Program(String name, List<String> command, Map<String, String> environment) {
        log = Path.of("target", name + ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        try {
            process = builder.start();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /**
     * Returns a port that nothing listens on, and never the same one twice. A port that the system chose would not do: until its
     * server is up, the system may give it out again, and Spark asks for ten ports of its own before it opens ours.
     */
    @SuppressWarnings("AddressSelection")
    static int freePort() {
        for (int port = NEXT_PORT.getAndIncrement(); port < FIRST_SYSTEM_PORT; port = NEXT_PORT.getAndIncrement()) {
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(HOST))) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // Another program has it, so the next one is tried.
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        throw new IllegalStateException("No port is free below " + FIRST_SYSTEM_PORT);
    }

    /** Under target, so that nothing is left elsewhere if the tests are killed. */
    static Path newFolder(String name) {
        try {
            Path folder = Path.of("target", name).toAbsolutePath();
            Folders.delete(folder);
            return Files.createDirectories(folder);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void awaitPort(int port) {
        Database.await("the server that logs to " + log, () -> {
            assertThat(process.isAlive()).as(this::endOfLog).isTrue();
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return socket.isConnected();
            } catch (IOException notYet) {
                return false;
            }
        });
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** A build server keeps only what the tests print, so a failure quotes the log. */
    String endOfLog() {
        try {
            List<String> lines = Files.readAllLines(log, ISO_8859_1);
            return log + " ends:\n"
                    + String.join("\n", lines.subList(Math.max(0, lines.size() - REPORTED_LINES), lines.size()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Asks it to end, and waits for that. */
    void stop() {
        process.destroy();
        Database.await("the end of the program that logs to " + log, () -> !process.isAlive());
    }

    /** Kills it, and what it started. */
    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }
}
