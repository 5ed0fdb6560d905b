package dev.freshet.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.context.Server;
import dev.freshet.server.http.TestServer;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.server.serving.Tls;
import dev.freshet.server.shell.Backend;
import dev.freshet.server.shell.Remote;
import dev.freshet.server.shell.RemoteBackend;
import dev.freshet.server.shell.Shell;
import dev.freshet.server.shell.Streams;
import dev.freshet.server.tcp.ClientPackets;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigInteger;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code freshet client}, and TLS. */
class ClientTest {
    @AutoClose
    private static final TestServer SERVER = new TestServer();

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final StringWriter err = new StringWriter();

    @TempDir
    private Path folder;

    @Test
    void aScriptPrintsWhatItDoesLocally() {
        String script = """
                CREATE DATABASE d; USE d;
                CREATE TABLE format (values UInt8, s String) ORDER BY s; -- a comment; with a semicolon
                INSERT INTO format (values, s) FORMAT CSV
                1|it's
                2|a;b

                INSERT INTO format VALUES (3, ';'); INSERT INTO d.format FORMAT Values (4, 'é');
                INSERT INTO format SELECT 5, format FROM (SELECT 'f' AS format);
                SELECT * FROM format ORDER BY 1 FORMAT CSV;
                SET param_n = 7, format_csv_delimiter = ';';
                SELECT {n:UInt8}, 8 FORMAT CSV;
                SELECT * FROM missing; SELECT 9""";
        assertThat(Main.run(streams(script), "local", "--format_csv_delimiter=|"))
                .isEqualTo(1);
        String local = out.toString(UTF_8);
        out.reset();

        assertThat(client(script, "--format_csv_delimiter=|")).isEqualTo(1);

        assertThat(out.toString(UTF_8)).isEqualTo(local).hasLineCount(6).endsWith("5|\"f\"\n7;8\n");
        assertThat(err.toString().lines()).hasSize(2).allMatch(line -> line.endsWith("(UNKNOWN_TABLE)"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            FORMAT JSONEachRow | {"n":1} {"n":2}
            VALUES             | (1), (2)
            """)
    void standardInputIsAnInsertsData(String source, String data) {
        client(
                data,
                "-q",
                "CREATE OR REPLACE TABLE t (n UInt8) ORDER BY n; INSERT INTO t " + source + "; SELECT sum(n) FROM t");

        assertThat(out.toString(UTF_8)).as("%s", err).isEqualTo("3\n");
    }

    @Test
    void aLateErrorGoesToStandardError() {
        assertThat(client("", "-q", TestServer.FAILS_LATE)).isEqualTo(1);

        assertThat(out.toString(UTF_8).contains("exception")).isFalse();
        assertThat(out.size()).isGreaterThan(1 << 20);
        assertThat(err.toString()).startsWith("Code: 395.").hasLineCount(1);
    }

    @Test
    void itEndsItsSession() {
        try (TestServer small =
                new TestServer(Map.of(), new ServerOptions(TestServer.ANY_PORT, null, 0, 0, 1, Set.of()))) {
            Stream.of("SELECT missing", "SELECT 1", "SELECT 2")
                    .forEach(sql -> Main.run(
                            streams(sql), "client", "--url", small.uri().toString()));
        }

        assertThat(out.toString(UTF_8)).isEqualTo("1\n2\n");
    }

    @Test
    void itLogsIn() {
        SERVER.sql("CREATE USER ann IDENTIFIED BY 'pä:ss'");

        assertThat(client("", "--user", "ann", "--password", "pä:ss", "-q", "SELECT currentUser()"))
                .isZero();
        assertThat(client("", "--user", "ann", "--password", "other", "-q", "SELECT 1"))
                .isEqualTo(1);

        assertThat(out.toString(UTF_8)).isEqualTo("ann\n");
        assertThat(err.toString()).contains("(AUTHENTICATION_FAILED)");
    }

    @Test
    void theShellOutlivesACancelledStatement() throws IOException {
        Backend backend = new RemoteBackend(new Remote(SERVER.uri(), "default", "", null), Map.of());
        CompletableFuture<Void> interrupt = CompletableFuture.runAsync(() -> {
            SERVER.awaitEndless();
            backend.cancel();
        });

        try (Terminal terminal =
                new DumbTerminal(input(TestServer.ENDLESS + ";\nSELECT 2;\n"), OutputStream.nullOutputStream())) {
            new Shell(backend, "CSV", streams("")).run(terminal, folder.resolve("history"));
        }

        interrupt.join();
        assertThat(err.toString()).contains("(QUERY_WAS_CANCELLED)");
        assertThat(out.toString(UTF_8)).isEqualTo("2\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void tlsServesThoseWhoTrustTheCertificate(String algorithm) throws Exception {
        KeyPair keys = keys(algorithm);
        Path certificate = certificate(keys);
        // One key in OpenSSL's older layout, and one in PKCS #8.
        Path key = pem(
                "key", algorithm.equals("RSA") ? keys.getPrivate() : new JcaPKCS8Generator(keys.getPrivate(), null));

        try (TestServer secure =
                new TestServer(Map.of(), new ServerOptions(TestServer.ANY_PORT, Tls.serving(certificate, key), 0, 0))) {
            String url = "https://localhost:" + secure.uri().getPort();

            assertThat(Main.run(streams("SELECT 1"), "client", "--url", url, "--tls-ca", certificate.toString()))
                    .as("%s", err)
                    .isZero();
            assertThat(Main.run(streams("SELECT 2"), "client", "--url", url)).isEqualTo(1);
            try (Socket socket =
                    Tls.trusting(certificate).getSocketFactory().createSocket("localhost", secure.nativePort())) {
                socket.getOutputStream()
                        .write(new ClientPackets(null)
                                .hello("", "", "")
                                .query(TestServer.ENDLESS)
                                .end()
                                .bytes());
                assertThat(socket.getInputStream().readNBytes(12)).asString().endsWith("ClickHouse");
                // Each Progress packet follows a look for a Cancel packet, which must leave the TLS session whole.
                assertThat(socket.getInputStream().readNBytes(Server.hostName().length() + 50))
                        .hasSize(Server.hostName().length() + 50);
                secure.awaitEndless();
            }
        }
        assertThat(out.toString(UTF_8)).isEqualTo("1\n");
        assertThat(err.toString()).contains("SSLHandshakeException");
    }

    @Test
    void aKeyMustFitItsCertificate() throws Exception {
        Path certificate = certificate(keys("EC"));
        Path other = pem("key", new JcaPKCS8Generator(keys("EC").getPrivate(), null));

        assertThatThrownBy(() -> Tls.serving(certificate, other))
                .hasMessageContaining("is not that of the first certificate");
        assertThatThrownBy(() -> Tls.serving(certificate, certificate))
                .hasMessageContaining("holds no unencrypted private key");
    }

    private static KeyPair keys(String algorithm) throws GeneralSecurityException {
        return KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    }

    private Path certificate(KeyPair keys) throws Exception {
        X500Name name = new X500Name("CN=localhost");
        Instant now = Instant.now();
        String signature = keys.getPrivate().getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA";
        return pem(
                "certificate",
                new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.ONE,
                                Date.from(now.minusSeconds(3600)),
                                Date.from(now.plusSeconds(3600)),
                                name,
                                keys.getPublic())
                        .build(new JcaContentSignerBuilder(signature).build(keys.getPrivate())));
    }

    private Path pem(String name, Object content) throws IOException {
        Path file = folder.resolve(name + ".pem");
        try (JcaPEMWriter writer = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            writer.writeObject(content);
        }
        return file;
    }

    private int client(String input, String... arguments) {
        return Main.run(
                streams(input),
                Stream.concat(Stream.of("client", "--url", SERVER.uri().toString()), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private Streams streams(String input) {
        return new Streams(input(input), out, new PrintWriter(err, true), false, false);
    }

    private static InputStream input(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
