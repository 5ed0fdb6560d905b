package dev.freshet.query;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.ViewRights;
import dev.freshet.plan.Plan;
import dev.freshet.query.profile.QueryProfile;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.printer.SyntaxOutline;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rows of each kind of EXPLAIN. They name only the objects that the reader may know of. */
public final class Explanations {
    /** The rows of one of ClickHouse's granules, in which tools expect an estimate. */
    private static final int MARK_ROWS = 8192;

    private Explanations() {}

    public static Plan of(QueryPlanner planner, Snapshot snapshot, Query query, ExplainOptions options) {
        if (options.kind() == ExplainOptions.Kind.AST) {
            return Rows.lines("explain", SyntaxOutline.lines(query).stream());
        }
        if (options.kind() == ExplainOptions.Kind.SYNTAX) {
            StatementSources.describing(planner, snapshot).analyzer().result(query);
            return Rows.lines(
                    "explain",
                    options.has("oneline")
                            ? Stream.of(SqlText.oneLine(query))
                            : SqlText.of(query).lines());
        }
        Predicate<QualifiedName> isShown = name -> planner.authority().has(Privilege.SHOW_TABLES, name.place());
        if (options.kind() == ExplainOptions.Kind.ANALYZE) {
            QueryProfile profile = new ProfiledRun(planner, snapshot, query, isShown).run();
            return Rows.lines("explain", options.has("json") ? Stream.of(profile.json()) : profile.lines().stream());
        }
        SelectPlan plan = SelectPlan.toExplain(planner, snapshot, query);
        // The columns and the rows under a view are not for a reader whom the view shields from them.
        boolean isOpen = !planner.notes().isShielded();
        if (options.kind() == ExplainOptions.Kind.ESTIMATE) {
            ViewRights rights = new ViewRights(snapshot.schema());
            return estimate(
                    isOpen ? plan.readRows().byTable() : Map.of(),
                    isShown.and(name -> !rights.hidesRows(planner.authority(), name)));
        }
        if (options.kind() == ExplainOptions.Kind.PIPELINE) {
            return Rows.lines(
                    "explain", snapshot.transaction().operators(plan.bound().rows()).stream());
        }
        boolean isTree = options.kind() == ExplainOptions.Kind.QUERY_TREE;
        Set<String> details = !isOpen ? Set.of() : isTree ? Set.of("header", "actions") : options.flags();
        PlanOutline outline = new PlanOutline(snapshot.schema(), isShown, details);
        if (options.has("json")) {
            return Rows.lines("explain", Stream.of(outline.json(plan.bound().rows())));
        }
        return Rows.lines(
                "explain", (isTree ? outline.lines(plan.bound().rows()) : plan.explain(isShown, outline)).stream());
    }

    private static Plan estimate(Map<QualifiedName, Long> rows, Predicate<QualifiedName> isShown) {
        return Rows.table(
                "database String, table String, parts UInt64, rows UInt64, marks UInt64",
                rows.entrySet().stream()
                        .filter(table -> isShown.test(table.getKey()))
                        .map(table -> Rows.row(
                                table.getKey().database(),
                                table.getKey().table(),
                                BigInteger.valueOf(Long.signum(table.getValue())),
                                BigInteger.valueOf(table.getValue()),
                                BigInteger.valueOf((table.getValue() + MARK_ROWS - 1) / MARK_ROWS))));
    }
}
