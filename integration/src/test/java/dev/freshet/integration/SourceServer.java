package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A database server on loopback that can be mirrored, killed and started again. Its administrator has no password. */
abstract class SourceServer implements AutoCloseable {
    static final String PASSWORD = "p4ss-w0rd";

    /** These servers refuse to run as root. */
    static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    final int port = Program.freePort();
    final Path folder;
    private Program program;

    /** The folder is not under target, which another account may be unable to reach. */
    SourceServer(String name) {
        try {
            folder = Files.createTempDirectory("freshet-" + name);
            if (IS_ROOT) {
                Files.setOwner(
                        folder,
                        folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    abstract List<String> command();

    abstract String url(String database);

    abstract String engine();

    /** A new database, which the user reader may mirror. */
    abstract void createDatabase(String name);

    static List<String> unprivileged(String... command) {
        return Stream.concat(
                        IS_ROOT
                                ? Stream.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
                                : Stream.empty(),
                        Stream.of(command))
                .toList();
    }

    /** Runs a program to its end, and gives its output. */
    String run(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
            return output;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Makes a certificate for 127.0.0.1, as the files cert and key. */
    void createCertificate() {
        run(unprivileged(
                "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
                        .split(" ")));
    }

    String certificate() {
        return run(List.of("cat", "cert"));
    }

    void start() {
        program = new Program(engine() + "-" + port, command(), Map.of());
        Database.await("the server to take logins", () -> {
            if (!program.isAlive()) {
                // The processes of a server that was killed may still have held its folder.
                program = new Program(engine() + "-" + port, command(), Map.of());
            }
            try (Connection connection = connect("")) {
                return connection.isValid(0);
            } catch (SQLException notYet) {
                return false;
            }
        });
    }

    void kill() {
        if (program != null) {
            program.close();
        }
    }

    String address() {
        return Program.HOST + ":" + port;
    }

    String engineFor(String database) {
        return "%s('%s', '%s', 'reader', '%s')".formatted(engine(), address(), database, PASSWORD);
    }

    Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(url(database));
    }

    /** Runs the statements in one session, and gives the rows of the last, with tabs between their values. */
    List<String> execute(String database, String... statements) {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement()) {
            List<String> rows = new ArrayList<>();
            for (String sql : statements) {
                rows.clear();
                for (ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
                        result != null && result.next(); ) {
                    List<String> values = new ArrayList<>();
                    while (values.size() < result.getMetaData().getColumnCount()) {
                        values.add(result.getString(values.size() + 1));
                    }
                    rows.add(String.join("\t", values));
                }
            }
            return rows;
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    @Override
    public void close() {
        kill();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
