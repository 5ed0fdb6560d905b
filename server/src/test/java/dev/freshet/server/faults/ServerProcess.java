package dev.freshet.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.Main;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The real server in a process of its own, on a free loopback port. All its files are under one folder. */
final class ServerProcess implements AutoCloseable {
    /** Only a hang takes this long. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private static final Pattern LISTENING = Pattern.compile("listening on (\\S+)\\R");
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The server answered with an error. */
    static final class Refused extends RuntimeException {
        Refused(String sql, String text) {
            super(sql + "\n" + text.strip());
        }
    }

    /** There was no answer, so the statement may have run. */
    static final class Lost extends RuntimeException {
        Lost(String sql, Object cause) {
            super(sql + "\n" + cause);
        }
    }

    private final Path root;
    private Process process;
    private Path log;
    private volatile URI uri;
    private int starts;

    ServerProcess(Path root) throws IOException {
        this.root = root;
        Files.createDirectories(systemTemp());
    }

    Path database() {
        return root.resolve("database");
    }

    Path systemTemp() {
        return root.resolve("temp");
    }

    /** Returns at once. The log comes through a pipe, which a limit on files does not touch. */
    void launch() throws IOException {
        log = root.resolve("server-" + ++starts + ".log");
        process = ProcessBuilder.startPipeline(List.of(
                        new ProcessBuilder(
                                        Path.of(System.getProperty("java.home"), "bin", "java")
                                                .toString(),
                                        "-ea",
                                        "-Xmx400m",
                                        "-XX:+UseSerialGC",
                                        "-XX:TieredStopAtLevel=1",
                                        "-XX:-UsePerfData",
                                        "-Djava.io.tmpdir=" + systemTemp(),
                                        "-cp",
                                        System.getProperty("java.class.path"),
                                        Main.class.getName(),
                                        "server",
                                        "--path",
                                        database().toString(),
                                        "--http-port",
                                        "0",
                                        "--max_server_memory_usage",
                                        "500000000")
                                .redirectErrorStream(true),
                        new ProcessBuilder("cat").redirectOutput(log.toFile())))
                .get(0);
    }

    void start() throws IOException, InterruptedException {
        launch();
        for (Instant deadline = Instant.now().plus(PATIENCE);
                Instant.now().isBefore(deadline) && process.isAlive();
                Thread.sleep(20)) {
            Matcher listening = LISTENING.matcher(log());
            if (listening.find()) {
                uri = URI.create(listening.group(1));
                return;
            }
        }
        throw new AssertionError("The server did not start:\n" + log());
    }

    String log() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    long pid() {
        return process.pid();
    }

    void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    /** Sends SIGTERM, and returns how long the server took to exit. */
    Duration terminate() throws InterruptedException {
        long start = System.nanoTime();
        process.toHandle().destroy();
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("the exit after SIGTERM")
                .isTrue();
        return Duration.ofNanos(System.nanoTime() - start);
    }

    /** Stands for a full disk, and needs no privilege: a write beyond this size fails. It may be "unlimited". */
    void limitFileSize(String bytes) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("prlimit", "--pid", Long.toString(pid()), "--fsize=" + bytes + ":")
                        .start()
                        .waitFor())
                .isZero();
    }

    String sql(String statement) {
        String shown = statement.lines().findFirst().orElse("");
        try {
            HttpResponse<String> response = CLIENT.send(
                    HttpRequest.newBuilder(uri)
                            .timeout(PATIENCE)
                            .POST(HttpRequest.BodyPublishers.ofString(statement))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() == 200) {
                return response.body().strip();
            }
            throw response.body().startsWith("Code: ")
                    ? new Refused(shown, response.body())
                    : new Lost(shown, response.statusCode());
        } catch (HttpTimeoutException hang) {
            throw new AssertionError("No answer to " + shown, hang);
        } catch (IOException failure) {
            throw new Lost(shown, failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new AssertionError(interrupted);
        }
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
