package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;

import dev.freshet.access.Definer;
import dev.freshet.access.Rights;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.Cluster;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TtlDefiners;
import java.util.List;

/** Checks objects that come back by UNDROP or RESTORE, as CREATE would, and gives their tables their projections. */
public record Reinstatement(Caller caller, QueryPlanner planner) {
    public static void requireFree(Schema schema, QualifiedName name) {
        Creation.requireFree(schema, name);
    }

    public void requireCreating(Definition object) {
        Privilege privilege = object instanceof DictionaryView
                ? Privilege.CREATE_DICTIONARY
                : object instanceof ViewDefinition ? Privilege.CREATE_VIEW : Privilege.CREATE_TABLE;
        caller.authority().require(privilege, object.name().place());
    }

    /**
     * The write must have added all the objects. The code is that of the failure if a managed view would not compile.
     *
     * @param above was made before they were added
     */
    public void complete(Write write, ViewsAbove above, List<Definition> objects, ErrorCode code) {
        write.require(state -> state.schema().requireNoCycle());
        for (Definition object : objects) {
            if (object instanceof TableDefinition table) {
                check(write, table);
            } else if (object instanceof ViewDefinition view) {
                check(write, view);
            }
        }
        above.requireReadable(objects.stream().map(Definition::name).toList(), code);
    }

    private void check(Write write, TableDefinition table) {
        TtlDefiners.find(write.state(), table.id()).ifPresent(definer -> requireDefiner(write, definer));
        if (table.isExternal() || !write.schema().holds(table)) {
            return;
        }
        Analyzer analyzer = planner.describer(write);
        TableChecks.check(table, analyzer);
        new ClusterEngines(write.store().part(Cluster.class)).requireOnlyReplica(write.schema(), table);
        if (!caller.authority().hasAll()) {
            ClusterEngines.requireLocalRights(write.schema(), table, analyzer);
        }
        ProjectionViews.add(planner, write, table);
    }

    private void check(Write write, ViewDefinition view) {
        requireDefiner(write, view.query().definer());
        if (view instanceof DictionaryView && view.innerTable().isPresent()) {
            caller.authority().require(Privilege.URL, Place.EVERYWHERE);
        }
        // A triggered view without its rights would fail every INSERT into its source.
        if ((view instanceof TargetView || view instanceof ManagedView)
                && !caller.authority().hasAll()) {
            new ViewRights(write.schema()).requireRun(caller.authority(), view);
        }
        if (view instanceof RefreshingView refreshing) {
            String workload = refreshing.settings().get(ScheduleSettings.WORKLOAD_NAME);
            if (!workload.isEmpty()) {
                write.require(state -> state.workload(workload));
            }
        }
        if (view instanceof ManagedView managed && write.schema().holds(view)) {
            try {
                planner.compile(new KeptHistory(write).adopt(managed), write);
            } catch (QueryException failure) {
                throw failure.within("while bringing back the view " + view.name());
            }
        }
    }

    /** The user must be one who could have made an object with this definer. */
    private void requireDefiner(Write write, Definer definer) {
        Rights own = caller.definer(write, definer.syntax()).limit();
        if (own != null
                && (definer.limit() == null || !definer.limit().minus(own).equals(Rights.NONE))) {
            throw new QueryException(
                    ACCESS_DENIED, "A limited token cannot bring back an object that has more rights than the token");
        }
    }
}
