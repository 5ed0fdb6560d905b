package dev.freshet.sql.tree;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.SortedSet;

/**
 * What an EXPLAIN shows.
 *
 * @param flags are the options that are switched on
 */
public record ExplainOptions(Kind kind, SortedSet<String> flags) {
    /** Each kind lists the options that it takes. Those that only tune ClickHouse's own text change nothing. */
    public enum Kind {
        AST("optimize"),
        SYNTAX("oneline run_query_tree_passes query_tree_passes"),
        QUERY_TREE("run_passes passes dump_tree dump_ast"),
        PLAN(
                "header input_headers actions indexes json description optimize sorting projections distributed keep_logical_steps compact pretty"),
        PIPELINE("compact header"),
        ESTIMATE(""),
        ANALYZE("json");

        private final String options;

        Kind(String options) {
            this.options = options;
        }

        public boolean takes(String option) {
            return List.of(options.split(" ")).contains(option);
        }

        public String words() {
            return name().replace('_', ' ');
        }
    }

    /** The table function that stands for {@code FROM (EXPLAIN ..)}. It takes the kind and the options as text, and the query. */
    public static final String FUNCTION = "viewExplain";

    public boolean has(String flag) {
        return flags.contains(flag);
    }

    public String assignments() {
        return flags.stream().map(flag -> flag + " = 1").collect(joining(", "));
    }
}
