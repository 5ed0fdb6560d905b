package dev.freshet.query.profile;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.type.Quoting;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What EXPLAIN ANALYZE tells of a query that it has run.
 *
 * @param views are the lines of EXPLAIN on how views were read
 * @param engine is empty for a reader who is not told
 * @param steps has the last step of the rows, and then any of the totals
 * @param note says why there are no steps, or is empty
 * @param planning includes whatever had to be computed first, such as a pending change in DuckDB
 */
public record QueryProfile(
        List<String> views,
        String engine,
        List<Step> steps,
        String note,
        long rows,
        Duration planning,
        Duration running) {
    public List<String> lines() {
        List<String> lines = new ArrayList<>(views);
        if (!engine.isEmpty()) {
            lines.add("Engine: " + engine);
        }
        steps.forEach(step -> add(step, "", lines));
        if (!note.isEmpty()) {
            lines.add("No steps: " + note);
        }
        lines.add("Result: %s, after %s ms of planning"
                .formatted(measures(rows, running.toNanos()), millis(planning.toNanos())));
        return lines;
    }

    private static void add(Step step, String indent, List<String> lines) {
        String columns = step.columns().stream().map(Quoting::identifier).collect(joining(", "));
        lines.add(indent + step.name() + (step.table().isEmpty() ? "" : " " + step.table())
                + (columns.isEmpty() ? "" : " [" + columns + "]") + ": " + measures(step.rows(), step.nanos()));
        step.inputs().forEach(input -> add(input, indent + "  ", lines));
    }

    private static String measures(long rows, long nanos) {
        return rows + (rows == 1 ? " row, " : " rows, ") + millis(nanos) + " ms";
    }

    private static BigDecimal millis(long nanos) {
        return BigDecimal.valueOf(nanos / 1000, 3);
    }

    /** One object, whose steps are laid out as those of {@code EXPLAIN json = 1}. */
    public String json() {
        Map<String, Object> all = new LinkedHashMap<>();
        all.put("Views", views);
        all.put("Engine", engine);
        all.put("Rows", rows);
        all.put("Time", millis(running.toNanos()).doubleValue());
        all.put("Planning Time", millis(planning.toNanos()).doubleValue());
        all.put("Note", note);
        all.put("Plans", steps.stream().map(QueryProfile::node).toList());
        return new ObjectMapper().valueToTree(all).toPrettyString();
    }

    private static Map<String, Object> node(Step step) {
        Map<String, Object> node = new LinkedHashMap<>();
        node.put("Node Type", step.name());
        node.put("Table", step.table());
        node.put("Columns", step.columns());
        node.put("Rows", step.rows());
        node.put("Time", millis(step.nanos()).doubleValue());
        node.put("Plans", step.inputs().stream().map(QueryProfile::node).toList());
        return node;
    }
}
