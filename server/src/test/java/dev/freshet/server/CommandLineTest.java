package dev.freshet.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.server.shell.LocalBackend;
import dev.freshet.server.shell.Shell;
import dev.freshet.server.shell.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final StringWriter err = new StringWriter();

    @TempDir
    private Path folder;

    @Test
    void aScriptStopsAtItsFirstError() {
        assertThat(run("", "local", "-q", "SELECT 'é'; SELECT * FROM missing; SELECT 2"))
                .isEqualTo(1);

        assertThat(out.toString(UTF_8)).isEqualTo("é\n");
        assertThat(err.toString()).startsWith("Code: 60. DB::Exception:").hasLineCount(1);
    }

    @Test
    void standardInputIsAnInsertsDataAndThePathKeepsIt() {
        String path = folder.resolve("data").toString();
        String load = "CREATE TABLE t (n UInt8, s String) ORDER BY n; INSERT INTO t FORMAT CSV";

        assertThat(run("1,a\n2,b\n", "local", "--path", path, "--query", load))
                .as("%s", err)
                .isZero();
        assertThat(run("SELECT * FROM t\nORDER BY n;", "local", "--path", path)).isZero();

        assertThat(out.toString(UTF_8)).isEqualTo("1\ta\n2\tb\n");
    }

    @Test
    void aQueryLeavesStandardInputAlone() throws IOException {
        InputStream in = input("unread");

        Main.run(streams(in, out, false), "local", "--query", "-- a comment\nSELECT 1");

        assertThat(out.toString(UTF_8)).isEqualTo("1\n");
        assertThat(in).hasContent("unread");
    }

    @Test
    void otherOptionsAreSettings() throws IOException {
        Path file = Files.writeString(folder.resolve("q.sql"), "SELECT 1, 'é'");

        run(
                "",
                "local",
                "--format_csv_delimiter",
                "|",
                "--queries-file",
                file.toString(),
                "--format=CSV",
                "--max_threads=1");

        assertThat(out.toString(UTF_8)).isEqualTo("1|\"é\"\n");
    }

    @Test
    void aFileGivesOptionsAndSettingsWhichFlagsOverride() throws IOException {
        String file = Files.writeString(
                        folder.resolve("freshet.conf"),
                        "\uFEFF# Output\r\n\r\nformat = CSV\r\n  format_csv_delimiter=';'\r\n")
                .toString();

        run("", "local", "--config", file, "-q", "SELECT 1, 2");
        run("", "local", "--format_csv_delimiter", "|", "--config=" + file, "-q", "SELECT 1, 2");

        assertThat(out.toString(UTF_8)).as("%s", err).isEqualTo("1;2\n1|2\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http-port: 80", "path =", "path = ~/data", "path = data # the database", "format = TSV"})
    void aWrongLineOfTheFileIsNamed(String line) throws IOException {
        Path file = Files.writeString(folder.resolve("freshet.conf"), "format = CSV\n" + line);

        assertThat(run("", "local", "--config", file.toString())).isEqualTo(1);
        assertThat(err.toString()).contains("Line 2 of " + file);
    }

    @Test
    void aTerminalGetsATable() {
        Main.run(streams(input(""), out, true), "local", "-q", "SELECT 7 AS n");

        assertThat(out.toString(UTF_8)).contains("┌─n─┐", "│ 7 │");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            local --no_such_setting 1                 | 1 | UNKNOWN_SETTING
            local --format Excel                      | 1 | UNKNOWN_FORMAT
            local --queries-file missing.sql          | 1 | missing.sql does not exist
            local --max_threads                       | 2 | needs a value
            local stray                               | 2 | Unexpected argument
            local -q x --queries-file y               | 2 | not both
            server                                    | 2 | --path
            server --path unused --tls-key k.pem      | 2 | both --tls-cert and --tls-key
            client --url http://ann:hush@localhost    | 2 | without a login
            server --path unused --http-port 70000    | 2 | from 0 to 65535
            """)
    void misuseIsExplained(String arguments, int status, String message) {
        assertThat(run("", arguments.split(" ", -1))).isEqualTo(status);

        assertThat(err.toString()).contains(message).doesNotContain("\tat ");
    }

    @ParameterizedTest
    @CsvSource({"--help, server", "local --help, --queries-file", "--version, Freshet"})
    void describesItself(String arguments, String text) {
        assertThat(run("", arguments.split(" ", -1))).isZero();

        assertThat(out.toString(UTF_8)).contains(text);
    }

    @Test
    void aQueriesFileInAnotherEncodingIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("q.sql"), "SELECT 'é'", StandardCharsets.ISO_8859_1);

        assertThat(run("", "local", "--queries-file", file.toString())).isEqualTo(1);
        assertThat(err.toString()).contains("q.sql is not UTF-8");
    }

    @ParameterizedTest
    @CsvSource({"Broken pipe, 141, 0", "No space left on device, 1, 1"})
    void onlyAClosedPipeEndsQuietly(String cause, int status, int errorLines) {
        OutputStream failing = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException(cause);
            }
        };

        assertThat(Main.run(streams(input(""), failing, false), "local", "-q", "SELECT 1"))
                .isEqualTo(status);
        assertThat(err.toString()).hasLineCount(errorLines);
    }

    @Test
    void aPortInUseIsOneLineAndReleasesTheFolder() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(taken.getLocalPort());

            assertThat(run("", "server", "--path", folder.toString(), "--http-port", port))
                    .isEqualTo(1);
            assertThat(err.toString()).contains("Cannot listen on", port).hasLineCount(1);
        }
        assertThat(run("", "local", "--path", folder.toString(), "-q", "SELECT 1"))
                .isZero();
    }

    @Test
    void withoutAPasswordTheServerStaysOnLoopback() {
        assertThat(run("", "server", "--path", folder.toString(), "--listen", "0.0.0.0"))
                .isEqualTo(1);

        assertThat(err.toString()).contains("the user default needs a password", "ALTER USER default");
    }

    @Test
    void theShellJoinsLinesAndOutlivesAnError() throws IOException {
        Path history = folder.resolve("history");
        InputStream typed = input(
                "SELECT nothing;\nALTER USER nobody IDENTIFIED BY 'hush';\nSELECT 'a;\n!\\\\', \n2;\nexit\nSELECT 3;\n");

        try (Freshet database = Freshet.temporary();
                Session session = database.session();
                Terminal terminal = new DumbTerminal(typed, OutputStream.nullOutputStream())) {
            new Shell(new LocalBackend(session), "CSV", streams(input(""), out, true)).run(terminal, history);
        }

        assertThat(out.toString(UTF_8)).isEqualTo("\"a;\n!\\\",2\n");
        assertThat(err.toString()).contains("UNKNOWN_IDENTIFIER").containsOnlyOnce("Elapsed");
        assertThat(history).content(UTF_8).contains("SELECT nothing;").doesNotContain("hush");
    }

    private int run(String input, String... arguments) {
        return Main.run(streams(input(input), out, false), arguments);
    }

    private Streams streams(InputStream in, OutputStream output, boolean outIsTerminal) {
        return new Streams(in, output, new PrintWriter(err, true), false, outIsTerminal);
    }

    private static InputStream input(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
