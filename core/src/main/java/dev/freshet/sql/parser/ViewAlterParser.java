package dev.freshet.sql.parser;

import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** ALTER MATERIALIZED VIEW, in Databend's words and in ClickHouse's. */
final class ViewAlterParser {
    private ViewAlterParser() {}

    /** What follows VIEW. */
    static Statement alter(Tokens in) {
        Name view = StatementParser.localName(in);
        if (in.accept("CLUSTER", "BY")) {
            return new Statement.ClusterView(view, LayoutParser.key(in));
        }
        if (in.accept("DROP", "CLUSTER", "KEY")) {
            return new Statement.ClusterView(view, List.of());
        }
        if (in.accept("RECLUSTER")) {
            in.accept("FINAL");
            in.refuseAny("RECLUSTER with", Set.of("LIMIT", "WHERE"));
            return new Statement.ClusterView(view, null);
        }
        if (in.accept("MODIFY", "SETTING")) {
            return new Statement.ConfigureView(view, SettingsParser.assignments(in), List.of(), null);
        }
        if (in.accept("SET", "OPTIONS", "(")) {
            Map<String, String> changed = in.closed(SettingsParser.assignments(in));
            return new Statement.ConfigureView(view, changed, List.of(), null);
        }
        if (in.accept("RESET", "SETTING") || in.accept("UNSET", "OPTIONS")) {
            return new Statement.ConfigureView(
                    view, Map.of(), in.at("(") ? in.parenthesized(Tokens::name) : in.list(Tokens::name), null);
        }
        if (in.accept("COMMENT", "=") || in.accept("MODIFY", "COMMENT")) {
            return new Statement.ConfigureView(view, Map.of(), List.of(), in.string());
        }
        if (in.accept("DELETE", "EXPIRED")) {
            in.expect("WHERE");
            return new Statement.Alter(view, List.of(new Alteration.DeleteExpired(ExpressionParser.aliased(in))));
        }
        if (in.accept("CONVERT", "TO", "MANAGED")) {
            boolean discards = in.accept("DISCARD");
            Map<String, String> settings = in.accept("SETTINGS") ? SettingsParser.assignments(in) : Map.of();
            return new Statement.Alter(view, List.of(new Alteration.ConvertToManaged(settings, discards)));
        }
        if (in.accept("MODIFY", "QUERY")) {
            in.inlineFunctions();
            return new Statement.Alter(view, List.of(new Alteration.ModifyQuery(QueryParser.query(in))));
        }
        throw in.expected(
                "CLUSTER BY, DROP CLUSTER KEY, RECLUSTER, MODIFY QUERY, MODIFY SETTING, RESET SETTING, DELETE EXPIRED, CONVERT TO MANAGED or COMMENT =");
    }
}
