package dev.freshet.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.freshet.Freshet;
import dev.freshet.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each page's SQL on a database of its own, and follows its links. The connectors' pages run among the integration tests. */
class ManualTest {
    private static final Set<String> CONNECTORS = Set.of("iceberg.md", "kafka.md", "mirrors.md", "spark.md");
    private static final Pattern BLOCK = Pattern.compile("(?s)<!-- given\n(.*?)-->|```sql\n(.*?)```");

    /** Statements, and the rows that the last of them gives. Two dots stand for the rest of them. */
    private static final Pattern STEP = Pattern.compile("(?s)(.+?)(?:\n((?:-- → [^\n]*\n)+)|\\z)");

    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");

    static List<Path> pages() throws IOException {
        try (Stream<Path> pages = Files.list(Path.of("../docs"))) {
            return Stream.concat(
                            Stream.of(Path.of("../README.md")),
                            pages.filter(page -> page.toString().endsWith(".md")))
                    .toList();
        }
    }

    static Stream<Path> pagesWithSql() throws IOException {
        List<Path> pages = new ArrayList<>();
        for (Path page : pages()) {
            if (!CONNECTORS.contains(page.getFileName().toString())
                    && BLOCK.matcher(Files.readString(page)).find()) {
                pages.add(page);
            }
        }
        return pages.stream();
    }

    @ParameterizedTest
    @MethodSource("pagesWithSql")
    void examplesGiveWhatTheyShow(Path page, @TempDir Path files) throws IOException {
        try (Freshet db = Freshet.temporary(Map.of("user_files_path", files.toString()));
                Session session = db.session()) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .flatMap(block -> STEP.matcher(Objects.requireNonNullElse(block.group(1), block.group(2)))
                            .results())
                    .forEach(step -> run(session, step.group(1), step.group(2)));
        }
    }

    private static void run(Session session, String script, @Nullable String shown) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThatCode(() -> session.script(script).forEach(request -> {
                    out.reset();
                    request.writeTo(out);
                }))
                .as(script)
                .doesNotThrowAnyException();
        if (shown != null) {
            String printed = out.toString(UTF_8).replace("\t", ", ");
            String rows = shown.replace("-- → ", "");
            if (rows.endsWith("..\n")) {
                assertThat(printed).as(script).startsWith(rows.substring(0, rows.length() - 3));
            } else {
                assertThat(printed).as(script).isEqualTo(rows);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadSomewhere(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(
                        Files.readString(page).replaceAll("(?s)```.*?```|`[^`\n]*]\\([^`\n]*`", ""))
                .results()
                .toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(line -> line.toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .strip()
                                        .replace(' ', '-')))
                        .as("the headings of %s", target)
                        .contains(link.group(2));
            }
        }
    }
}
