package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Freshet's packaged server in a process of its own, which can be killed and started again on the same folder. */
final class PackagedServer implements AutoCloseable {
    final int port = Program.freePort();

    private final String name;
    private final List<String> command;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private volatile Program program;

    /** It is started so that it comes up quickly. */
    PackagedServer(String name, String... options) {
        this(
                List.of(
                        Program.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dfreshet.connectors=../connectors/{}/target/lib",
                        "-Djava.io.tmpdir=" + Path.of("target", name + "-tmp").toAbsolutePath(),
                        "-jar",
                        "../server/target/freshet.jar"),
                name,
                options);
    }

    private PackagedServer(List<String> launcher, String name, String... options) {
        this.name = name;
        command = Stream.of(
                        launcher,
                        List.of("server", "--path", Program.newFolder(name).toString(), "--http-port", "" + port),
                        List.of(options))
                .flatMap(List::stream)
                .toList();
        start();
    }

    /** It is started by the launcher that users have, with its options for the JVM. */
    static PackagedServer asInstalled(String name) {
        return new PackagedServer(
                List.of(
                        "env",
                        "FRESHET_PROGRAM=../server/target",
                        "FRESHET_CONNECTORS=../connectors/{}/target/lib",
                        "../dist/bin/freshet"),
                name);
    }

    void start() {
        Program.newFolder(name + "-tmp");
        program = new Program(name, command, Map.of());
        program.awaitPort(port);
    }

    String ask(String statement) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + Program.HOST + ":" + port))
                .POST(HttpRequest.BodyPublishers.ofString(statement))
                .build();
        HttpResponse<String> response =
                client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body().strip();
    }

    void killAndStart() {
        close();
        start();
    }

    /** Kills it. */
    @Override
    public void close() {
        program.close();
    }
}
