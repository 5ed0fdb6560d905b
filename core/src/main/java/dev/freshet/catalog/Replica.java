package dev.freshet.catalog;

import dev.freshet.context.Cluster;
import dev.freshet.sql.tree.Expr;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What the ENGINE clause of a Replicated table names. In ClickHouse, tables with the same path are copies of each other. */
public record Replica(String path, String name) {
    private static final Replica UNSTATED = new Replica("/clickhouse/tables/{uuid}/{shard}", "{replica}");

    public static Replica of(TableDefinition table, Cluster cluster) {
        List<Expr> arguments = Objects.requireNonNull(table.layout().engine()).arguments();
        Replica written = isStated(arguments)
                ? new Replica(((Expr.Literal) arguments.get(0)).text(), ((Expr.Literal) arguments.get(1)).text())
                : UNSTATED;
        Map<String, String> own = Map.of(
                "database", table.name().database(),
                "table", table.name().table(),
                "uuid", Definition.uuid(table).toString());
        return new Replica(cluster.expand(written.path, own), cluster.expand(written.name, own));
    }

    /** Whether the arguments start with a path and a replica's name. */
    static boolean isStated(List<Expr> arguments) {
        return arguments.size() >= 2
                && arguments.stream()
                        .limit(2)
                        .allMatch(each -> each instanceof Expr.Literal literal && literal.value() instanceof String);
    }
}
