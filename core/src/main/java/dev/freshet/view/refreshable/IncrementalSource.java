package dev.freshet.view.refreshable;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;

/** Finds the table whose new rows an APPEND INCREMENTAL view reads: the leftmost one. Any others are lookups. */
public final class IncrementalSource {
    private IncrementalSource() {}

    public static TableDefinition of(RefreshableView view, Schema schema) {
        if (!(view.query().syntax() instanceof Query.Select select)) {
            throw refusal("a set operation has several sources. Give each a view of its own, with the same target");
        }
        if (select.limit() != null) {
            throw refusal("LIMIT would pass over rows that no later run reads again");
        }
        From from = select.from();
        while (from instanceof From.Join || from instanceof From.ArrayJoin) {
            if (from instanceof From.Join join && (join.side() == From.Side.RIGHT || join.side() == From.Side.FULL)) {
                throw refusal("a RIGHT or FULL join would give the other table's rows again at each run");
            }
            from = from instanceof From.Join join ? join.left() : ((From.ArrayJoin) from).input();
        }
        if (!(from instanceof From.Table named)
                || select.with().stream()
                        .anyMatch(entry -> entry instanceof Query.NamedQuery with
                                && with.name().equals(named.name().table()))
                || !(schema.find(QualifiedName.of(named.name(), view.query().database()))
                                .orElse(null)
                        instanceof TableDefinition table)) {
            throw refusal("its FROM must start with a table, not a view, a subquery or a table function");
        }
        if (table.isRemote()) {
            throw refusal(
                    "the rows of the %s table %s have no order of arrival that survives a compaction. Use a managed view"
                            .formatted(table.kind().name(), table.name()));
        }
        if (table.tableEngine().merges() || table.tableEngine().keepsNoRows()) {
            throw refusal("the engine %s of %s does not keep rows as they were inserted"
                    .formatted(table.engine(), table.name()));
        }
        return table;
    }

    /** Checks the rest, given the query's plan on the whole tables. */
    public static void check(RefreshableView view, Schema schema, Plan query) {
        TableDefinition source = of(view, schema);
        if (Plans.scans(query).stream()
                        .filter(scan -> scan.tableId() == source.id())
                        .count()
                > 1) {
            throw refusal("it reads %s twice, and a lookup must be in another table".formatted(source.name()));
        }
        if (view.target().equals(source.name())) {
            throw refusal("it would read its own rows");
        }
    }

    private static QueryException refusal(String reason) {
        return new QueryException(NOT_IMPLEMENTED, "This query cannot be APPEND INCREMENTAL: " + reason);
    }
}
