package dev.freshet.system;

import dev.freshet.access.Authority;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one statement's plans scan. DuckDB does not tell how many rows it skips, so a table counts with all that it holds. The
 * statement's own thread writes to this, and any may read.
 */
public final class Reads {
    private final Map<QualifiedName, Long> rows = new ConcurrentHashMap<>();

    private final Map<Long, TableVersion> versions = new ConcurrentHashMap<>();
    private final Set<Long> views;

    public Reads() {
        this(ConcurrentHashMap.newKeySet());
    }

    private Reads(Set<Long> views) {
        this.views = views;
    }

    /** For one run of a subscription, whose views count as those of the statement. */
    public Reads ofOneRun() {
        return new Reads(views);
    }

    /** Notes a managed view that the statement names, or that answers for its tables. */
    public void addView(long id) {
        views.add(id);
    }

    Set<Long> views() {
        return Set.copyOf(views);
    }

    /** How far each scanned table had come, by its id. */
    Map<Long, TableVersion> versions() {
        return Map.copyOf(versions);
    }

    /** A table's rows count only for a reader who may see them all. */
    public void add(Plan plan, State state, Authority reader) {
        for (Plan.Scan scan : Plans.scans(plan)) {
            versions.put(scan.tableId(), state.version(scan.tableId()));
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
