package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.collect.Lists;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;

/** Freshet's packaged server in a process of its own, which can be killed and started again on the same folder. */
final class PackagedServer implements AutoCloseable {
    final int port = Program.freePort();

    private final String name;
    private final List<String> command;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private volatile Program program;

    PackagedServer(String name, String... options) {
        this.name = name;
        command = Lists.concat(
                List.of("server", "--path", Program.newFolder(name).toString(), "--http-port", "" + port),
                List.of(options));
        start();
    }

    void start() {
        program = new Program(
                name,
                Lists.concat(
                        List.of(
                                Program.JAVA,
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-Djava.io.tmpdir=" + Program.newFolder(name + "-tmp"),
                                "-Dfreshet.connectors=../connectors/{}/target/lib",
                                "-jar",
                                "../server/target/freshet.jar"),
                        command),
                Map.of());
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

    /** Kills it. */
    @Override
    public void close() {
        program.close();
    }
}
