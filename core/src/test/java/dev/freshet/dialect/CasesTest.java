package dev.freshet.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each NAME.sql and compares its output with NAME.reference, which ClickHouse printed. A statement ends with a
 * semicolon at the end of a line, and a comment {@code { serverError NAME }} after it expects that error.
 */
class CasesTest {
    private static final Pattern COMMENT_LINE = Pattern.compile("^[ \\t]*--.*\\n?", Pattern.MULTILINE);
    private static final Pattern STATEMENT_END =
            Pattern.compile(";[ \\t]*(?:--\\s*\\{\\s*serverError\\s+(\\w+)\\s*})?[ \\t]*$", Pattern.MULTILINE);
    private static final AtomicInteger DATABASES = new AtomicInteger();

    private static final Map<String, String> FORCED =
            Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental");
    private static Freshet freshet;
    private static Freshet withoutMemory;

    @BeforeAll
    static void open(@TempDir Path folder) throws IOException {
        // Some cases write files.
        freshet = Freshet.open(
                folder.resolve("database"),
                Map.of(
                        "user_files_path",
                        Files.createDirectory(folder.resolve("files")).toString()));
        withoutMemory = Freshet.open(folder.resolve("other"), Map.of("max_view_memory_usage", "0"));
    }

    @AfterAll
    static void close() {
        withoutMemory.close();
        freshet.close();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void atDefaultSettings(String name) throws IOException {
        run(freshet, name, Map.of(), () -> false);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("managedCases")
    void withHybridReadsAndIncrementalRefreshes(String name) throws IOException {
        Random random = new Random(name.hashCode());
        run(freshet, name, FORCED, () -> random.nextInt(8) == 0);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("managedCases")
    void withoutTheMemoryEngine(String name) throws IOException {
        run(withoutMemory, name, FORCED, () -> false);
        try (Session session = withoutMemory.session()) {
            assertThat(session.execute("SELECT value FROM system.events WHERE event = 'MemoryQuery'")
                            .toString())
                    .isEqualTo("0\n");
        }
    }

    private static Path root() {
        try {
            return Path.of(CasesTest.class.getResource("/cases").toURI());
        } catch (URISyntaxException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static List<String> cases() throws IOException {
        try (Stream<Path> files = Files.walk(root())) {
            return files.map(file -> root().relativize(file).toString().replace('\\', '/'))
                    .filter(name -> name.endsWith(".sql"))
                    .map(name -> name.substring(0, name.length() - ".sql".length()))
                    .sorted()
                    .toList();
        }
    }

    static List<String> managedCases() throws IOException {
        return cases().stream()
                .filter(name -> name.startsWith("managed/") || name.startsWith("engines/"))
                .toList();
    }

    /** Forced, a view that has been built never runs its query, unless its history was cut. */
    private static void requireIncremental(Session session, String sql, Map<String, String> settings) {
        String fallbacks = sql.startsWith("REFRESH")
                ? "SELECT reason FROM system.view_refresh_log WHERE database = currentDatabase() AND strategy = 'Full'"
                : sql.startsWith("SELECT") && !sql.startsWith("SELECT '#") ? "EXPLAIN " + sql : "";
        if (!fallbacks.isEmpty()) {
            assertThat(session.request(fallbacks)
                            .settings(settings)
                            .fetch()
                            .toString()
                            .lines())
                    .as(sql)
                    .filteredOn(line -> sql.startsWith("REFRESH") || line.contains(": Live"))
                    .allMatch(line -> line.matches(".*(was cut|not built yet|FULL was asked for).*"));
        }
    }

    /** Before each statement, the supplier says whether to drop what is in memory. */
    private static void run(Freshet db, String name, Map<String, String> settings, BooleanSupplier drops)
            throws IOException {

        String script = COMMENT_LINE
                .matcher(Files.readString(root().resolve(name + ".sql")))
                .replaceAll("");
        String database = "case_" + DATABASES.incrementAndGet();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (Session session = db.session()) {
            session.execute("CREATE DATABASE " + database);
            session.execute("USE " + database);
            Matcher end = STATEMENT_END.matcher(script);
            for (int start = 0; end.find(); start = end.end()) {
                String sql = script.substring(start, end.start()).strip();
                if (drops.getAsBoolean()) {
                    session.execute("SYSTEM DROP ARRANGEMENTS");
                }
                Session.Request request = session.request(sql).settings(settings);
                String error = end.group(1);
                if (error == null) {
                    assertThatCode(() -> request.writeTo(output)).as(sql).doesNotThrowAnyException();
                    if (!settings.isEmpty()) {
                        requireIncremental(session, sql, settings);
                    }
                } else {
                    assertThatThrownBy(request::fetch, "%s", sql).hasMessageEndingWith("(" + error + ")");
                }
            }
            session.execute("DROP DATABASE " + database);
        }
        assertThat(output.toString(UTF_8)).isEqualTo(Files.readString(root().resolve(name + ".reference")));
    }
}
