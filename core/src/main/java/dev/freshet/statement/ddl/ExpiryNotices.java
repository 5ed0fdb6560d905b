package dev.freshet.statement.ddl;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.Warnings;
import java.util.List;

/** Tells, when a TTL and a view of totals first meet, whether the totals will shrink, and how to get the other behaviour. */
record ExpiryNotices(QueryPlanner planner, Reply reply, Write write) {
    void give(Schema before, ManagedView view) {
        List<TableDefinition> expiring = KeptHistory.expiringUnder(write.schema(), view);
        ManagedView old = before.find(view.id()).orElse(null) instanceof ManagedView earlier ? earlier : null;
        List<TableDefinition> met = old == null ? List.of() : KeptHistory.expiringUnder(before, old);
        // Projections and automatic views only answer queries on their tables, and so must shrink with those.
        if ((expiring.isEmpty() && met.isEmpty())
                || Projections.isView(view.name())
                || Place.isTemporary(view.name().database())) {
            return;
        }
        Warnings.clear(write, view);
        if (!Plans.has(planner.compile(view, write).staged().definition(), Plan.Aggregate.class)) {
            return;
        }
        for (TableDefinition table : expiring) {
            String notice = notice(view, table);
            // Totals that shrink are seldom meant, so that notice stays for those who see no warnings.
            if (!view.keepsExpiredRows()) {
                Warnings.add(write, view, notice);
            }
            boolean isKnown = old != null
                    && old.keepsExpiredRows() == view.keepsExpiredRows()
                    && met.stream().anyMatch(each -> each.id() == table.id());
            if (!isKnown && shows(view) && shows(table) && !reply.warnings().contains(notice)) {
                reply.warnings().add(notice);
            }
        }
    }

    private boolean shows(Definition definition) {
        return planner.authority().has(Privilege.SHOW_TABLES, definition.name().place());
    }

    private static String notice(ManagedView view, TableDefinition table) {
        return (view.keepsExpiredRows()
                        ? "The totals of view %1$s will still count the rows that the TTL of %2$s removes. To count live rows alone, run ALTER MATERIALIZED VIEW %1$s MODIFY SETTING keep_expired_rows = 0"
                        : "The totals of view %1$s will shrink as the TTL of %2$s removes rows. To go on counting those, run ALTER MATERIALIZED VIEW %1$s MODIFY SETTING keep_expired_rows = 1")
                .formatted(view.name(), table.name());
    }
}
