package dev.freshet.iceberg.stages;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.access.AllowedHosts;
import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Lists;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.external.spark.IcebergName;
import dev.freshet.external.spark.IcebergSlice;
import dev.freshet.external.spark.SparkClient;
import dev.freshet.external.spark.SparkConnector;
import dev.freshet.external.spark.SparkPlan;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.iceberg.kind.IcebergKind;
import dev.freshet.iceberg.kind.SeenTables;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.Evaluator;
import dev.freshet.incremental.Pending;
import dev.freshet.incremental.PendingStages;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Types;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.TransactionEvaluator;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has Spark write a managed view's stages, by the same plans that DuckDB runs for local stages. Each attempt writes to
 * tables or branches of its own, so a job that outlives its attempt can spoil nothing.
 */
final class SparkWriter implements Evaluator, AutoCloseable {
    private static final Pattern REMOTE = Pattern.compile("(?s)sc://([\\w.:\\[\\]-]+)(/.*)?");
    private static final int DEFAULT_PORT = 15_002;

    private final Write write;
    private final CompiledView view;
    private final List<Stage> stages;
    private final IcebergClient client;
    private final SparkClient cluster;
    private final String attempt = StageTables.randomName();
    private StageTables stored;
    private int tables;
    private long written;

    /** Readers who began before this write may still be at these tables. */
    private final Set<String> inUse = new HashSet<>();

    SparkWriter(Write write, CompiledView view, boolean rebuilds) {
        write.requireExternalWrites();
        write.requireLocked(view.view());
        this.write = write;
        this.view = view;
        this.stages = view.staged().stages();
        this.client = SeenTables.in(write).client();
        IcebergAddress source = IcebergAddress.of(sources(write, view).get(0));
        stored = StageTables.of(write.state(), view.id())
                .filter(old -> !rebuilds || old.home().equals(source))
                .orElseGet(() -> StageTables.beside(source));
        inUse.addAll(stored.tables());
        cluster = connector()
                .connect(allowedRemote(write, view), write.transaction().cancellation());
    }

    /** The address of the view's cluster, once allowed_hosts has passed it. */
    static String allowedRemote(Snapshot snapshot, CompiledView view) {
        String remote = view.view().settings().get(QuerySettings.SPARK_REMOTE);
        Matcher address = REMOTE.matcher(remote);
        if (!address.matches()) {
            throw new QueryException(
                    BAD_ARGUMENTS, "spark_remote has the form sc://host:port, which parameters may follow after /;");
        }
        snapshot.store().part(AllowedHosts.class).requireAuthority(address.group(1), DEFAULT_PORT);
        return remote;
    }

    static SparkConnector connector() {
        return Connectors.within(
                SparkConnector.class,
                Connectors.all(SparkConnector.class).stream()
                        .findFirst()
                        .orElseThrow(() -> Connectors.notInstalled("Spark")));
    }

    static List<TableDefinition> sources(Snapshot snapshot, CompiledView view) {
        List<TableDefinition> sources = snapshot.schema().remoteTables().stream()
                .filter(table ->
                        table.kind() instanceof IcebergKind && view.sources().containsKey(table.id()))
                .toList();
        if (sources.isEmpty() || sources.size() < view.sources().size()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Spark refreshes views that read Iceberg tables and nothing else, but %s reads %s"
                            .formatted(view.view().name(), view.sources().values()));
        }
        return sources;
    }

    long writtenRows() {
        return written;
    }

    void rebuild(Instant start) {
        if (stored.tables().isEmpty()) {
            StageStores.drop(write, view.view());
        }
        List<Table> built = new ArrayList<>();
        for (Stage stage : stages) {
            Table table = fill(Plans.select(stage.build(), stage.scan().columns()));
            SeenTables.in(write).put(stage.scan().table(), table.rows());
            written += table.count();
            built.add(table);
        }
        publish(built, start);
    }

    void applyChange(Checkpoint checkpoint, Instant start) {
        PendingStages pending = new PendingStages(
                view.staged(),
                checkpoint,
                write.state(),
                this,
                scan -> Optional.empty(),
                PendingStages.Purpose.REFRESH);
        List<Table> changed = new ArrayList<>();
        for (int i = 0; i < stages.size(); i++) {
            Pending change = pending.of(stages.get(i).scan().table());
            String name = stored.tables().get(i);
            long snapshot = stored.snapshots().get(i);
            changed.add(
                    change.isEmpty()
                            ? new Table(name, client.open(stored.address(name)), snapshot)
                            : apply(change, name, snapshot));
        }
        publish(changed, start);
    }

    private Table apply(Pending change, String name, long snapshot) {
        IcebergAddress address = stored.address(name);
        String branch = "a" + attempt;
        client.reset(address, snapshot, branch);
        IcebergName target = client.open(address).name().branch(branch);
        List<Column> columns = change.stage().scan().columns();
        if (Plans.isEmpty(change.touched()) || change.touched().equals(Plans.SINGLE_ROW)) {
            cluster.insert(target, remote(change.added()), !Plans.isEmpty(change.touched()));
        } else {
            Column adds = new Column("adds", Types.UINT8);
            Plan keys = Plans.padded(change.touchedKeys(), columns);
            Plan changes = Plans.union(
                    Lists.concat(columns, List.of(adds)),
                    List.of(
                            Plans.extend(keys, Map.of(adds, Expressions.FALSE)),
                            Plans.extend(change.added(), Map.of(adds, Expressions.TRUE))));
            cluster.merge(
                    target,
                    remote(changes),
                    change.keys().stream().map(columns::indexOf).toList());
        }
        IcebergTable iceberg = client.open(address);
        Table table = new Table(name, iceberg, iceberg.head(branch));
        written += table.snapshot == snapshot ? 0 : table.count("added-records");
        return table;
    }

    /** The plan as Spark is to run it. It must scan nothing but Iceberg tables. */
    private SparkPlan remote(Plan plan) {
        Map<IcebergSlice, String> names = new HashMap<>();
        Plan bound = Plans.replaceScans(
                plan,
                scan -> SeenTables.in(write)
                        .rows(scan.table())
                        .remote(scan, slice -> names.computeIfAbsent(slice, key -> "slice" + names.size())));
        return new SparkPlan(
                bound, names.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey)));
    }

    private record Table(String name, IcebergTable iceberg, long snapshot) {
        StageRows rows() {
            return new StageRows(() -> iceberg, snapshot);
        }

        /** A stage has no delete files, so this is exact. */
        long count() {
            return count("total-records");
        }

        long count(String what) {
            return iceberg.snapshots().stream()
                    .filter(each -> each.id() == snapshot)
                    .mapToLong(each -> each.count(what))
                    .sum();
        }
    }

    /** A new table with the rows. */
    private Table fill(Plan rows) {
        SparkPlan plan = remote(rows);
        String name = stored.prefix() + attempt + "_" + tables++;
        cluster.insert(
                client.create(stored.address(name), StageRows.fields(rows.columns()), null, false)
                        .name(),
                plan,
                false);
        IcebergTable iceberg = client.open(stored.address(name));
        if (iceberg.ancestors().isEmpty()) {
            throw new QueryException(
                    ABORTED,
                    "Spark reports that it wrote to %s, which is unchanged here. Freshet and the cluster must see the same files"
                            .formatted(stored.address(name)));
        }
        return new Table(name, iceberg, iceberg.ancestors().get(0).id());
    }

    /** Views above this one rebuild, as the stages keep no removed rows. */
    private void publish(List<Table> results, Instant start) {
        stored = stored.with(
                results.stream().map(Table::name).toList(),
                results.stream().map(Table::snapshot).toList());
        inUse.addAll(stored.tables());
        stored.store(write, view.id());
        StageTables.attach(write, view.id());
        List<Long> rows = results.stream().map(Table::count).toList();
        Checkpoint checkpoint = new Checkpoint(
                view.fingerprint(),
                view.versions(write.state()),
                rows,
                start.toEpochMilli(),
                Collections.nCopies(rows.size(), 0L),
                List.of());
        TableVersion before = write.state().version(view.id());
        TableVersion next = before.next(
                view.exposed().stream()
                        .mapToLong(stage -> rows.get(stages.indexOf(stage)))
                        .sum(),
                before.rows(),
                false,
                write.now());
        write.change(state ->
                state.withCheckpoint(view.id(), checkpoint).withVersion(view.id(), next.forgetting(next.version(), 0)));
        // Only for other engines' sake: Freshet goes by the stored snapshots.
        results.stream()
                .filter(table -> table.iceberg.ancestors().get(0).id() != table.snapshot)
                .forEach(table ->
                        write.afterCommit(() -> client.reset(stored.address(table.name), table.snapshot, null)));
    }

    /** Evaluates the plan into an Iceberg table, as Spark would compute a cached result again, and might then break ties otherwise. */
    @Override
    public Plan materialize(Plan plan) {
        if (Plans.isEmpty(plan) || plan instanceof Plan.Scan) {
            return plan;
        }
        Plan rows = Evaluator.withAColumn(plan);
        Table table = fill(rows);
        return table.count() == 0
                ? Plans.empty(plan.columns())
                : Plans.select(
                        SeenTables.in(write)
                                .scan(table.rows(), Stage.scanOf(Plan.Scan.UNVERSIONED, "", rows.columns())),
                        plan.columns());
    }

    /** Some thousands of keys at most. If they are in a table of this refresh already, DuckDB reads that quicker than Spark starts a job. */
    @Override
    public List<List<@Nullable Object>> probe(Plan plan) {
        boolean isSmall = Plans.scans(plan).stream()
                .allMatch(scan -> SeenTables.in(write).rows(scan.table()) instanceof StageRows
                        && scan.tableId() == Plan.Scan.UNVERSIONED);
        return write.transaction().rows(isSmall ? plan : materialize(plan));
    }

    @Override
    public Change change(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
        return new TransactionEvaluator(write).change(scan, checkpoint, now);
    }

    @Override
    public void close() {
        try {
            cluster.close();
        } finally {
            stored.dropAllBut(client, inUse);
        }
    }
}
