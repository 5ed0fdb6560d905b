package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Replica;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.Cluster;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Privilege;
import java.util.ArrayList;
import java.util.List;

/** Checks the engines that ClickHouse has for clusters, Distributed and the Replicated ones, when a table is created. */
record ClusterEngines(Cluster cluster) {
    /** Turns the first arguments of Distributed, Buffer or Merge into strings: perhaps a cluster, then a database and a name. */
    Expr.Call settle(Expr.Call engine, Analyzer analyzer) {
        int count = engine.name().equals(TableEngine.DISTRIBUTED) ? 3 : 2;
        if (engine.arguments().size() < count) {
            return engine;
        }
        List<Expr> arguments = new ArrayList<>(engine.arguments());
        for (int i = 0; i < count; i++) {
            String given = analyzer.word(arguments.get(i));
            if (i == count - 3) {
                cluster.require(given);
            }
            String text =
                    i == count - 2 && given.isEmpty() ? analyzer.environment().database() : given;
            arguments.set(i, new Expr.Literal(text, text, arguments.get(i).position()));
        }
        return new Expr.Call(engine.name(), List.copyOf(arguments), engine.position());
    }

    /** The views of other definers may read and write a Distributed table, so its creator must be allowed both on the local one. */
    static void requireLocalRights(Schema schema, TableDefinition table, Analyzer analyzer) {
        // This fails on a pattern that is none.
        schema.readBy(table);
        table.forwardsTo().ifPresent(local -> {
            if (local.database().equals(Schema.SYSTEM)) {
                // Each system table checks its reader for itself.
                analyzer.relation(local);
            } else {
                ViewRights rights = new ViewRights(schema);
                rights.requireRows(analyzer.authority(), local);
                rights.require(analyzer.authority(), Privilege.INSERT, local);
            }
        });
    }

    /** Two tables with one path would have to get each other's rows. */
    void requireOnlyReplica(Schema schema, TableDefinition table) {
        if (!table.tableEngine().isReplicated()) {
            return;
        }
        String path = Replica.of(table, cluster).path();
        if (schema.tables().stream()
                .filter(other ->
                        other.tableEngine().isReplicated() && !other.name().equals(table.name()))
                .anyMatch(other -> Replica.of(other, cluster).path().equals(path))) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "Another table has the path " + path + ", and a second replica is not supported");
        }
    }
}
