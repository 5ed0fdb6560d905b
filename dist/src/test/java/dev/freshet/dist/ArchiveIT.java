package dev.freshet.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, used outside the checkout. */
class ArchiveIT {
    @TempDir
    Path folder;

    private String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectError(folder.resolve("errors").toFile())
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor())
                .as(Files.readString(folder.resolve("errors")))
                .isZero();
        return output;
    }

    private static Path only(Path parent, String glob) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(parent, glob)) {
            return files.iterator().next().toAbsolutePath();
        }
    }

    @Test
    void itRunsThroughALinkFromAPathWithSpaces() throws IOException, InterruptedException {
        Path place = Files.createDirectory(folder.resolve("my programs"));
        run("tar", "-xzf", only(Path.of("target"), "freshet-*.tar.gz").toString(), "-C", place.toString());
        Path home = only(place, "freshet-*");
        String freshet = Files.createSymbolicLink(
                        folder.resolve("link"), folder.relativize(home.resolve("bin/freshet")))
                .toString();

        assertThat(run(freshet, "--version"))
                .isEqualTo(home.getFileName().toString().replace("freshet-", "Freshet ") + "\n");
        assertThat(run(freshet, "--help")).contains("local", "server", "client");
        assertThat(run(
                        freshet,
                        "local",
                        "--path",
                        "my data",
                        "--queries-file",
                        home.resolve("examples/dashboard.sql").toString()))
                .contains("Hybrid");
        assertThat(
                        run(
                                freshet,
                                "local",
                                "--allow_insert_into_iceberg",
                                "1",
                                "--query",
                                "CREATE TABLE t (n Int64) ENGINE = IcebergLocal('lake'); INSERT INTO t VALUES (7); SELECT * FROM t"))
                .isEqualTo("7\n");
        assertThat(folder.resolve("errors")).isEmptyFile();
    }
}
