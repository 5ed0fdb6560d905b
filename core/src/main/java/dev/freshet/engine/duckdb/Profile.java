package dev.freshet.engine.duckdb;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What DuckDB's operators did in one query. It has none of the query's values.
 *
 * @param top is missing if the driver could not give the profile
 * @param columns are the plan's, by the names that the SQL made up for them
 */
public record Profile(Plan plan, long rows, @Nullable Operator top, Map<String, Column> columns) {
    /** Starts the made-up names in a profiled query, which elsewhere look like those of stored columns. */
    static final String PREFIX = "n";

    static final String METRICS =
            "['operator.type', 'operator.extra_info', 'operator.intermediate_rows', 'operator.timing']";

    private static final Pattern STRING = Pattern.compile("'[^']*+'");
    private static final Pattern COLUMN = Pattern.compile("\\b[cn]\\d++\\b|#\\d{1,6}");
    private static final List<String> DETAILS = List.of("Filters", "Expression", "Conditions", "Groups", "Order By");

    /**
     * One operator.
     *
     * @param table is the stored name of what it scans, if it does
     * @param columns are the stored or made-up names of those that it reads, tests, or groups or sorts by
     * @param nanos adds up the time of all threads
     */
    public record Operator(
            String type,
            String joinType,
            String table,
            List<String> columns,
            long rows,
            long nanos,
            List<Operator> inputs) {}

    static @Nullable Operator parse(String json) {
        try {
            JsonNode top = new ObjectMapper().readTree(json).path("operator").path(0);
            return top.isMissingNode() ? null : operator(top);
        } catch (JsonProcessingException truncated) {
            // The driver cuts off a profile that has a character beyond 16 bits.
            return null;
        }
    }

    private static Operator operator(JsonNode node) {
        JsonNode details = node.path("extra_info");
        String table = details.path("Table").asText().replaceFirst(".*\\.", "").replace("\"", "");
        List<Operator> inputs = new ArrayList<>();
        node.path("children").forEach(child -> inputs.add(operator(child)));
        return new Operator(
                node.path("type").asText(),
                details.path("Join Type").asText(),
                table,
                Stream.concat(table.isEmpty() ? Stream.empty() : Stream.of("Projections"), DETAILS.stream())
                        .flatMap(detail -> texts(details.path(detail)).stream())
                        .flatMap(text -> namesIn(text, node.path("children").path(0)))
                        .distinct()
                        .toList(),
                node.path("intermediate_rows").asLong(),
                Math.round(node.path("timing").asDouble() * 1e9),
                inputs);
    }

    /** DuckDB writes a list of one as that one. */
    private static List<String> texts(JsonNode value) {
        List<String> texts = new ArrayList<>();
        value.forEach(each -> texts.add(each.asText()));
        return value.isTextual() ? List.of(value.asText()) : texts;
    }

    /** A column that is given by its place is looked up in the input. */
    private static Stream<String> namesIn(String expression, JsonNode input) {
        List<String> offered = texts(input.path("extra_info").path("Projections"));
        return COLUMN.matcher(STRING.matcher(expression).replaceAll(""))
                .results()
                .flatMap(match -> {
                    if (!match.group().startsWith("#")) {
                        return Stream.of(match.group());
                    }
                    int place = Integer.parseInt(match.group().substring(1));
                    return place < offered.size()
                            ? namesIn(offered.get(place), input.path("children").path(0))
                            : Stream.empty();
                });
    }
}
