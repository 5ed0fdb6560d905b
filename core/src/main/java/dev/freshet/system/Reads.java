package dev.freshet.system;

import dev.freshet.access.Authority;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one statement's plans scan. DuckDB does not tell how many rows it skips, so a table counts with all that it holds. The
 * statement's own thread writes to this, and any may read.
 */
public final class Reads {
    private final Map<QualifiedName, Long> rows = new ConcurrentHashMap<>();

    /** A table's rows count only for a reader who may see them all. */
    public void add(Plan plan, State state, Authority reader) {
        for (Plan.Scan scan : Plans.scans(plan)) {
            state.schema()
                    .find(scan.tableId())
                    .ifPresent(read -> rows.put(
                            read.name(),
                            read instanceof TableDefinition
                                            && reader.seesAllOf(read.name().place())
                                    ? state.version(read.id()).rows()
                                    : 0));
        }
    }

    public long rows() {
        return rows.values().stream().mapToLong(Long::longValue).sum();
    }

    List<QualifiedName> tables() {
        return List.copyOf(rows.keySet());
    }
}
