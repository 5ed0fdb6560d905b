package dev.freshet.system.tables;

import dev.freshet.catalog.Replica;
import dev.freshet.catalog.Schema;
import dev.freshet.context.Cluster;
import dev.freshet.context.Server;
import dev.freshet.plan.Plan;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.Visibility;
import java.math.BigInteger;
import java.util.Map;
import java.util.stream.Stream;

/** The system tables from which migration tools learn of the cluster, and of work that is still under way in it. */
final class ClusterTables {
    /** A statement is done when it returns, so these queues never have a row. */
    private static final Map<String, String> QUEUES = Map.of(
            "mutations",
            "database String, table String, mutation_id String, command String, create_time DateTime, parts_to_do_names Array(String), parts_to_do Int64, is_done UInt8, is_killed UInt8, latest_failed_part String, latest_fail_time DateTime, latest_fail_reason String",
            "distributed_ddl_queue",
            "entry String, cluster String, query String, query_create_time DateTime, host Nullable(String), port Nullable(UInt16), status Nullable(String), exception_code Nullable(UInt16), exception_text Nullable(String)",
            "distribution_queue",
            "database String, table String, data_path String, is_blocked UInt8, error_count UInt64, data_files UInt64, data_compressed_bytes UInt64, last_exception String",
            "replication_queue",
            "database String, table String, replica_name String, position UInt32, type String, create_time DateTime, num_tries UInt32, last_exception String, last_exception_time DateTime, last_attempt_time DateTime, num_postponed UInt32, postpone_reason String, last_postpone_time DateTime");

    private ClusterTables() {}

    static void addTo(SystemCatalog catalog, Cluster cluster) {
        catalog.add("clusters", Visibility.OPEN, read -> clusters(cluster));
        catalog.add(
                "macros",
                Visibility.OPEN,
                read -> Rows.table(
                        "macro String, substitution String",
                        cluster.macros().entrySet().stream().map(each -> Rows.row(each.getKey(), each.getValue()))));
        catalog.add("replicas", Visibility.ofStates("table"), read -> replicas(read.schema(), cluster));
        QUEUES.forEach(
                (name, columns) -> catalog.add(name, Visibility.OPEN, read -> Rows.table(columns, Stream.empty())));
    }

    private static Plan clusters(Cluster cluster) {
        return Rows.table(
                "cluster String, shard_num UInt32, shard_weight UInt32, replica_num UInt32, host_name String, host_address String, is_local UInt8, errors_count UInt32, port UInt16, slowdowns_count UInt32, estimated_recovery_time UInt32",
                cluster.names().stream()
                        .map(name -> Rows.row(
                                name, 1L, 1L, 1L, "localhost", "127.0.0.1", 1L, 0L, Server.tcpPort(), 0L, 0L)));
    }

    private static Plan replicas(Schema schema, Cluster cluster) {
        return Rows.table(
                "database String, table String, engine String, zookeeper_path String, replica_name String, is_leader UInt8, is_readonly UInt8, is_session_expired UInt8, queue_size UInt32, absolute_delay UInt64, total_replicas UInt32, active_replicas UInt32, inserts_in_queue UInt32, merges_in_queue UInt32",
                schema.tables().stream()
                        .filter(table -> table.tableEngine().isReplicated())
                        .map(table -> {
                            Replica replica = Replica.of(table, cluster);
                            return Rows.row(
                                    table.name().database(),
                                    table.name().table(),
                                    table.engine(),
                                    replica.path(),
                                    replica.name(),
                                    1L,
                                    0L,
                                    0L,
                                    0L,
                                    BigInteger.ZERO,
                                    1L,
                                    1L,
                                    0L,
                                    0L);
                        }));
    }
}
