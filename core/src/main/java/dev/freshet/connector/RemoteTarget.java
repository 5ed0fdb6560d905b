package dev.freshet.connector;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Write;
import java.util.SortedMap;

/**
 * A remote table as the target of one run of a refreshable view. The run commits there first, and then at home. So where
 * the view stands is always read from the target, which is right whichever of the two commits was the last to happen.
 */
public interface RemoteTarget {
    /** The error for a target that has been given rows from beyond the present versions of their sources. */
    static QueryException ahead(TableDefinition target) {
        return new QueryException(
                ABORTED,
                "%s has rows that this database lacks, as after a restore. Nothing was appended. Roll the target back, or create the view anew"
                        .formatted(target.name()));
    }

    /** How far APPEND INCREMENTAL has read each table, by id. */
    SortedMap<Long, TableVersion> cursors();

    /** Whether an earlier attempt at the run appended its rows, though it may never have learnt so. */
    boolean holds(Timing.Run run, SortedMap<Long, TableVersion> cursors);

    /** Readies rows that have the table's columns, and returns their number. Nothing shows before the commit. */
    long stage(Write write, Analyzer analyzer, Plan rows);

    /** Commits the staged rows together with the view's new cursors. */
    void commit(Write write, Timing.Run run, SortedMap<Long, TableVersion> cursors);
}
