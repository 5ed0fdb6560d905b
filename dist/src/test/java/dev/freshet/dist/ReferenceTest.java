package dev.freshet.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.context.AdviceSettings;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Setting;
import dev.freshet.context.SettingGroup;
import dev.freshet.function.Functions;
import dev.freshet.function.aggregate.WindowFunctions;
import dev.freshet.iceberg.client.IcebergSettings;
import dev.freshet.kafka.client.KafkaSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual's lists of functions and settings are what the code declares. With {@code -Dfreshet.write=true}, this writes them. */
class ReferenceTest {
    private static final String NOTE = "\n\n<!-- Written by ReferenceTest. -->\n";

    private static void assertPage(String name, String text) throws IOException {
        Path page = Path.of("../docs", name);
        if (Boolean.getBoolean("freshet.write")) {
            Files.writeString(page, text);
        }
        assertThat(page).content(UTF_8).isEqualTo(text);
    }

    private static String code(Stream<String> names) {
        return names.sorted(String.CASE_INSENSITIVE_ORDER)
                .map(name -> "`" + name + "`")
                .collect(joining(", "));
    }

    @Test
    void functions() throws IOException {
        StringBuilder text = new StringBuilder("# Functions" + NOTE + """
                This page lists every function, with its aliases in brackets. Each takes the arguments that ClickHouse's function of that name takes.
                The few [differences](differences.md) are on one page.

                ```sql
                SELECT toStartOfMonth(toDate('2026-03-15')), upper('tea');
                -- → 2026-03-01, TEA
                ```
                """);
        Map<String, List<String>> byFamily = Functions.names().stream()
                .filter(name -> Functions.declaredName(name).equals(name))
                .sorted(String.CASE_INSENSITIVE_ORDER)
                .collect(Collectors.groupingBy(Functions::family, TreeMap::new, Collectors.toList()));
        byFamily.forEach((family, names) -> text.append(names.stream()
                .map(ReferenceTest::withAliases)
                .collect(joining(", ", "\n## " + family + "\n\n", "\n"))));
        assertPage(
                "functions.md",
                text.append("\n## Windows\n\nAny aggregate, and " + code(WindowFunctions.names().stream()) + "\n")
                        .toString());
    }

    private static String withAliases(String name) {
        String aliases = code(Functions.names().stream()
                .filter(other ->
                        !other.equals(name) && Functions.declaredName(other).equals(name)));
        return "`" + name + "`" + (aliases.isEmpty() ? "" : " (" + aliases + ")");
    }

    @Test
    void settings() throws IOException {
        assertPage(
                "settings.md",
                "# Settings" + NOTE + """
                This page lists every setting, by what it belongs to. The server's own [limits](running.md#limits) can only be flags.

                ```sql
                SELECT number FROM numbers(5) SETTINGS max_result_rows = 1, result_overflow_mode = 'break';
                -- → 0
                        ```

                        ClickHouse has some 2,000 more names for queries and tables, and each is in one of two classes. `system.settings` lists those of a query.

                        - A setting that cannot change a result, such as `max_threads` or `index_granularity`, is accepted and ignored.
                        - Any other is accepted at its default, and refused by name at another value.

                        A name that neither system has is an error.
                """
                        + section(
                                "a query",
                                "Give these in SET, a SETTINGS clause, a URL, a user's definition or a flag.",
                                QuerySettings.GROUP)
                        + section(
                                "the database",
                                "Give these as flags, in the file of `--config`, or in `Freshet.open`.",
                                ObjectSettings.DATABASE)
                        + section(
                                "a table",
                                "Give these in the SETTINGS of [CREATE TABLE](engines.md).",
                                ObjectSettings.TABLE)
                        + section(
                                "a managed view", "Give these before [its AS](managed-views.md).", ObjectSettings.VIEW)
                        + section(
                                "a refreshable view",
                                "Give these in its [REFRESH clause](refreshable-views.md#settings).",
                                ScheduleSettings.REFRESH)
                        + section(
                                "a workload",
                                "Give these in [CREATE WORKLOAD](operating-views.md#workloads).",
                                ScheduleSettings.WORKLOAD)
                        + section(
                                "advice",
                                "These are flags of the server. See [automatic views](advice.md#automatic-views).",
                                AdviceSettings.GROUP)
                        + section("a Kafka table", "See [Kafka](kafka.md#settings).", KafkaSettings.GROUP)
                        + section("an Iceberg table", "See [Iceberg](iceberg.md#tables).", IcebergSettings.GROUP));
    }

    private static String section(String owner, String place, SettingGroup group) {
        Predicate<Setting<?>> isHint = setting -> setting.description().equals("Accepted and ignored.");
        String hints = code(group.declared().stream().filter(isHint).map(Setting::name));
        return group.declared().stream()
                .filter(isHint.negate())
                .sorted(Comparator.comparing(Setting::name))
                .map(setting -> {
                    String value = Setting.shown(setting.defaultValue());
                    return "| `%s` | %s | %s |\n"
                            .formatted(
                                    setting.name(),
                                    value.isEmpty() ? "" : "`" + value + "`",
                                    setting.description().replace("|", "\\|"));
                })
                .collect(joining(
                        "",
                        "\n## Of " + owner + "\n\n" + place + "\n\n| Name | Default | Meaning |\n|---|---|---|\n",
                        hints.isEmpty() ? "" : "\nAccepted and ignored: " + hints + ".\n"));
    }
}
