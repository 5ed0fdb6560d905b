package dev.freshet.query;

import static dev.freshet.error.ErrorCode.TOO_MANY_BYTES;
import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.VirtualTables;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.Stability;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.storage.commit.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a plan reads, for max_rows_to_read, max_bytes_to_read and EXPLAIN ESTIMATE. As in ClickHouse, those of a table
 * are the rows that pass the query's conditions on its keys. They are counted before the query runs.
 */
final class ReadRows {
    private record Read(Plan rows, @Nullable TableDefinition table) {}

    private final Snapshot snapshot;
    private final List<Read> reads = new ArrayList<>();

    ReadRows(Snapshot snapshot, Plan bound, StatementSources sources) {
        this.snapshot = snapshot;
        Analyzer reader = sources.analyzer();
        Plan plan = PruneColumns.copy(bound);
        VirtualTables probe = new VirtualTables();
        Map<String, TableDefinition> tables = new HashMap<>();
        snapshot.schema().tables().forEach(table -> tables.put(table.storedName(), table));
        IdentityHashMap<Plan, Long> needed = new IdentityHashMap<>();
        List<Plan> nodes = Plans.nodes(plan);
        nodes.forEach(node -> noteEarlyEnd(node, needed));
        for (Plan node : nodes) {
            if (node instanceof Plan.Scan table) {
                probe.put(table.table(), (scan, conditions) -> {
                    TableDefinition own = tables.get(scan.table());
                    if (own != null
                            && !reader.authority().filters(own.name().place()).isEmpty()) {
                        // A limit that counted hidden rows would tell the reader how many there are.
                        Plan.Scan whole = own.scan();
                        add(
                                Plans.select(
                                        sources.bind(reader.passingPolicies(own, whole)),
                                        whole.columns().stream()
                                                .filter(column -> scan.stored()
                                                        .containsValue(
                                                                whole.stored().get(column)))
                                                .toList()),
                                own,
                                needed.get(scan));
                    } else {
                        add(
                                own == null ? scan : Plans.filter(scan, onKeys(own, scan, conditions)),
                                own,
                                needed.get(scan));
                    }
                    return Plans.empty(scan.columns());
                });
            } else if (node instanceof Plan.Numbers || node instanceof Plan.FileScan) {
                add(node, null, needed.get(node));
            }
        }
        probe.bind(plan);
    }

    private void add(Plan rows, @Nullable TableDefinition table, @Nullable Long needed) {
        reads.add(new Read(needed == null ? rows : new Plan.Limit(rows, needed, 0), table));
    }

    /** A LIMIT straight above a table stops its scan, and a count of all its rows needs none. */
    private static void noteEarlyEnd(Plan node, IdentityHashMap<Plan, Long> needed) {
        boolean onlyCounts = node instanceof Plan.Aggregate totals
                && totals.keys().isEmpty()
                && totals.calls().values().stream().allMatch(AggregateCall.countRows()::equals);
        if (onlyCounts || node instanceof Plan.Limit) {
            Plan source = ((Plan.Unary) node).input();
            while (source instanceof Plan.Project project) {
                source = project.input();
            }
            if (node instanceof Plan.Limit limit) {
                needed.put(source, limit.count() + Math.min(limit.offset(), Plan.Limit.ALL - limit.count()));
            } else if (source instanceof Plan.Scan) {
                needed.put(source, 0L);
            }
        }
    }

    private static Expression onKeys(TableDefinition table, Plan.Scan scan, List<Expression> conditions) {
        Set<String> keys = Identifiers.keyColumns(table).stream()
                .map(ColumnDefinition::storedName)
                .collect(Collectors.toSet());
        return Expressions.and(conditions.stream()
                .filter(condition -> !Expressions.has(condition, Stability.VOLATILE))
                .filter(condition -> Expressions.columns(condition).stream()
                        .allMatch(column -> keys.contains(scan.stored().get(column))))
                .toList());
    }

    Map<QualifiedName, Long> byTable() {
        Map<QualifiedName, Long> rows = new LinkedHashMap<>();
        for (Read read : reads) {
            if (read.table() != null) {
                rows.merge(read.table().name(), count(read.rows()), Long::sum);
            }
        }
        return rows;
    }

    private long count(Plan rows) {
        return (Long) requireNonNull(snapshot.transaction().aggregate(rows, AggregateCall.countRows()));
    }

    static boolean areLimited(Settings settings) {
        return settings.get(QuerySettings.MAX_ROWS_TO_READ) > 0 || settings.get(QuerySettings.MAX_BYTES_TO_READ) > 0;
    }

    /** The counting itself stops at the limit. For bytes too that is a number of rows, as each has at least one. */
    void check(Settings settings) {
        check(settings, QuerySettings.MAX_ROWS_TO_READ, TOO_MANY_ROWS, this::count);
        check(
                settings,
                QuerySettings.MAX_BYTES_TO_READ,
                TOO_MANY_BYTES,
                rows -> snapshot.transaction()
                                        .aggregate(
                                                rows, AggregateCall.of(Accumulator::sum, ResultLimit.bytesOfRow(rows)))
                                instanceof Number sum
                        ? sum.longValue()
                        : 0);
    }

    private void check(Settings settings, Setting<Long> limit, ErrorCode code, ToLongFunction<Plan> measure) {
        long left = settings.get(limit);
        for (Read read : left == 0 ? List.<Read>of() : reads) {
            left -= measure.applyAsLong(new Plan.Limit(read.rows(), left + 1, 0));
            if (left < 0) {
                throw new QueryException(
                        code, "The query would read more than %s, %d".formatted(limit.name(), settings.get(limit)));
            }
        }
    }
}
